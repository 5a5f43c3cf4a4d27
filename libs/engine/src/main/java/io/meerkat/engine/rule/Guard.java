package io.meerkat.engine.rule;

import io.meerkat.model.definition.Form;
import io.meerkat.model.event.FieldPath;
import io.meerkat.model.expression.Comparison;
import io.meerkat.model.expression.Expr;
import io.meerkat.model.value.Values;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A comparison of one field with a constant, which must be true for a whole condition to be. Guards can be indexed. */
public record Guard(FieldPath field, Comparison comparison, Object constant) {
    /** Those of each condition that an event of the type is tested by. */
    public static List<List<Guard>> of(Form.Pattern pattern, String type) {
        List<List<Guard>> guards = new ArrayList<>();
        pattern.steps().stream().filter(step -> step.type().equals(type)).forEach(step -> guards.add(of(step.where())));
        pattern.steps().stream().filter(step -> step.until() != null).forEach(step -> guards.add(of(step.until())));
        pattern.haltOn().stream()
                .filter(halt -> halt.type().equals(type))
                .forEach(halt -> guards.add(of(halt.where())));
        return guards;
    }

    /** All that a condition has, with the equalities first, since those let fewer events through. */
    private static List<Guard> of(@Nullable Expr condition) {
        return Stream.ofNullable(condition)
                .flatMap(expr -> expr.conjuncts().stream())
                .flatMap(expr -> expr instanceof Expr.Compare compare
                        ? Stream.concat(
                                of(compare.left(), compare.comparison(), compare.right()),
                                of(compare.right(), compare.comparison().mirrored(), compare.left()))
                        : Stream.empty())
                .sorted(Comparator.comparing(guard -> guard.comparison().isOrdering()))
                .toList();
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
