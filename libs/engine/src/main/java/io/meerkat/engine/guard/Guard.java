package io.meerkat.engine.guard;

import io.meerkat.engine.context.ContextTerms;
import io.meerkat.engine.context.LastValueTerms;
import io.meerkat.model.event.FieldPath;
import io.meerkat.model.expression.Expr;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A condition that must be true for an event to matter to a rule, in the form that {@link GuardIndex} takes. */
public final class Guard {
    final List<List<Clauses.Atom>> clauses;

    /** An event needs one of these top-level fields to make the guard true. It is null if any event can. */
    final @Nullable Set<String> fields;

    private Guard(List<List<Clauses.Atom>> clauses, @Nullable Set<String> fields) {
        this.clauses = clauses;
        this.fields = fields;
    }

    /** Returns the guard of a pattern's step, which uses no last values. A null condition accepts every event. */
    public static Guard ofStep(@Nullable Expr where) {
        return new Guard(Clauses.of(where, false, part -> true), where == null ? null : fieldsNeeded(where));
    }

    /**
     * Returns the guard of a filter. It leaves out {@code prev} and {@code latest}, because the event's key is not
     * known yet.
     */
    public static Guard ofFilter(Expr filter) {
        return new Guard(
                Clauses.of(filter, false, part -> !ContextTerms.readsEarlierEvent(part)), fieldsNeeded(filter));
    }

    /**
     * Returns the guard of a condition rule. The rule is evaluated on an event that has any of the fields that it
     * {@code reads}, and uses last values for the others if {@code carries} is set.
     */
    public static Guard ofCondition(Expr when, boolean carries, Stream<FieldPath> reads) {
        Set<String> fields = fieldsNeeded(when);
        if (fields != null) {
            reads.forEach(path -> fields.addAll(path.roots()));
        }
        return new Guard(Clauses.of(when, carries, part -> true), fields);
    }

    /** Returns the fields of which an event needs one, or null if the condition can be true without any. */
    private static @Nullable Set<String> fieldsNeeded(Expr condition) {
        Set<String> fields = new HashSet<>();
        for (Expr part : condition.walk().toList()) {
            if (part instanceof Expr.Field field && !field.path().isBuiltIn()) {
                fields.addAll(field.path().roots());
            } else if (part instanceof Expr.Field
                    || part instanceof Expr.Contextual
                    || LastValueTerms.testsPresence(part)) {
                return null;
            }
        }
        return Boolean.TRUE.equals(Clauses.valueOf(condition)) ? null : fields;
    }

    /** Returns whether the guard holds for every event, so that indexing it gains nothing. */
    public boolean acceptsEverything() {
        return clauses.contains(List.<Clauses.Atom>of());
    }
}
