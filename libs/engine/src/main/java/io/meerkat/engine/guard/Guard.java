package io.meerkat.engine.guard;

import io.meerkat.engine.context.Carrying;
import io.meerkat.model.expression.Expr;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A condition that must be true for an event to matter to a rule.
 *
 * @param condition null if every event does
 * @param carries whether a field that the event lacks may have a last value
 * @param fields an event with none of these top-level fields cannot make it true; null if any event can
 */
public record Guard(
        @Nullable Expr condition, boolean carries, @Nullable Set<String> fields) {
    /** For a condition that sees one event at a time. */
    public static Guard of(@Nullable Expr condition) {
        return new Guard(condition, false, condition == null ? null : fieldsNeeded(condition));
    }

    /** Null if the condition has a part that can be known without any field of the event. */
    public static @Nullable Set<String> fieldsNeeded(Expr condition) {
        Set<String> fields = new HashSet<>();
        for (Expr part : condition.walk().toList()) {
            if (part instanceof Expr.Field field && !field.path().isBuiltIn()) {
                fields.addAll(field.path().roots());
            } else if (part instanceof Expr.Field || part instanceof Expr.Contextual || Carrying.asksForAbsence(part)) {
                return null;
            }
        }
        return condition.walk().anyMatch(Guard::isConstantTest) ? null : fields;
    }

    /** Whether no index can rule an event out. */
    public boolean isOpen() {
        return Clauses.of(this, part -> true).contains(List.<Clauses.Atom>of());
    }

    private static boolean isConstantTest(Expr part) {
        boolean joins = part instanceof Expr.And || part instanceof Expr.Or;
        return joins && part.operands().stream().anyMatch(Clauses::isConstant);
    }
}
