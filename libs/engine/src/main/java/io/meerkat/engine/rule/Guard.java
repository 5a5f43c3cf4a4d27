package io.meerkat.engine.rule;

import io.meerkat.model.event.FieldPath;
import io.meerkat.model.expression.Comparison;
import io.meerkat.model.expression.Expr;
import io.meerkat.model.value.Values;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A comparison of one field with a constant, which must be true for a whole condition to be. Guards can be indexed. */
public record Guard(FieldPath field, Comparison comparison, Object constant) {
    /** Prefers an equality, which lets fewer events through. */
    public static Optional<Guard> of(@Nullable Expr condition) {
        return Stream.ofNullable(condition)
                .flatMap(expr -> expr.conjuncts().stream())
                .flatMap(expr -> expr instanceof Expr.Compare compare
                        ? Stream.concat(
                                of(compare.left(), compare.comparison(), compare.right()),
                                of(compare.right(), compare.comparison().mirrored(), compare.left()))
                        : Stream.empty())
                .min(Comparator.comparing(guard -> guard.comparison().isOrdering()));
    }

    private static Stream<Guard> of(Expr left, Comparison comparison, Expr right) {
        if (comparison == Comparison.NOT_EQUAL
                || !(left instanceof Expr.Field field
                        && field.type() == Expr.Type.ANY
                        && right instanceof Expr.Literal literal)) {
            return Stream.empty();
        }
        double number = Values.toNumber(literal.value());
        return Stream.of(new Guard(field.path(), comparison, Double.isNaN(number) ? literal.value() : number));
    }
}
