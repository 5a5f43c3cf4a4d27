package io.meerkat.model.definition;

import io.meerkat.model.expression.Expr;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One step of a pattern.
 *
 * @param min the fewest events it binds, unless it is optional and binds none
 * @param max the most, or {@link #UNBOUNDED}
 * @param negated whether it is a not-step, which binds nothing and forbids events
 */
public record Step(
        String name,
        String type,
        @Nullable Expr where,
        Contiguity contiguity,
        int min,
        int max,
        Contiguity repeatContiguity,
        boolean optional,
        boolean greedy,
        @Nullable Expr until,
        boolean negated) {
    public static final int UNBOUNDED = Integer.MAX_VALUE;

    /** What may lie between two neighbouring events of a match: nothing, nothing that fits, or anything. */
    public enum Contiguity {
        STRICT,
        RELAXED,
        ANY
    }

    public boolean isRequired() {
        return !negated && !optional;
    }

    /** The step without its conditions: what must stay the same for open runs to keep their meaning. */
    List<Object> shape() {
        return List.of(name, type, contiguity, min, max, repeatContiguity, optional, greedy, negated);
    }
}
