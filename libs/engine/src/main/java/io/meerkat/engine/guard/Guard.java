package io.meerkat.engine.guard;

import io.meerkat.engine.context.LastValueTerms;
import io.meerkat.model.event.FieldPath;
import io.meerkat.model.expression.Expr;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A condition that must be true for an event to matter to a rule, in the form that is indexed. Null stands for any event. */
public final class Guard {
    final List<List<Clauses.Atom>> clauses;

    /** An event with none of these top-level fields cannot make it true. Null if any event can. */
    final @Nullable Set<String> fields;

    private Guard(List<List<Clauses.Atom>> clauses, @Nullable Set<String> fields) {
        this.clauses = clauses;
        this.fields = fields;
    }

    /** For a step, which sees one event at a time. */
    public static Guard ofStep(@Nullable Expr where) {
        return new Guard(Clauses.of(where, false, part -> true), where == null ? null : fieldsNeeded(where));
    }

    /** What a filter asks of the key's past is not indexed, since its key is not known yet. */
    public static Guard ofFilter(Expr filter) {
        return new Guard(
                Clauses.of(filter, false, part -> !(part instanceof Expr.Previous || part instanceof Expr.Latest)),
                fieldsNeeded(filter));
    }

    /** An event with any of the fields that the rule {@code reads} has it judged, with last values if it {@code carries} them. */
    public static Guard ofCondition(Expr when, boolean carries, Stream<FieldPath> reads) {
        Set<String> fields = fieldsNeeded(when);
        if (fields != null) {
            reads.forEach(path -> fields.addAll(path.roots()));
        }
        return new Guard(Clauses.of(when, carries, part -> true), fields);
    }

    /** Null if the condition can be true without any field of the event. */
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

    /** Whether no index can rule an event out. */
    public boolean acceptsEverything() {
        return clauses.contains(List.<Clauses.Atom>of());
    }
}
