package io.meerkat.engine.alarm;

import io.meerkat.model.definition.RuleDefinition;
import io.meerkat.model.definition.TableDefinition;
import io.meerkat.model.enrichment.Enrichment;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.FieldPath;
import io.meerkat.model.expression.Expr;
import io.meerkat.model.expression.Lowering;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the keys that a silence rule with {@code expect: {table: NAME}} waits for. */
public final class ExpectedRows {
    private ExpectedRows() {}

    /**
     * Returns the key of each row, once. A row is left out if it lacks a field of the rule's {@code per}, or if its
     * columns show that the rule's filter would hide all its events.
     */
    public static List<String> keys(RuleDefinition rule, TableDefinition table, Enrichment enrichment) {
        if (rule.filter() == null && rule.per().paths().equals(List.of(table.by()))) {
            return table.rows().keys();
        }
        Predicate<FieldPath> isKnown = path -> path.equals(table.by()) || enrichment.isColumn(path);
        Predicate<Event> passes = partOnRows(rule.filter(), isKnown);
        return !rule.per().paths().stream().allMatch(isKnown)
                ? List.of()
                : enrichment
                        .samples(table)
                        .filter(passes)
                        .map(rule.per()::keyOf)
                        .filter(Objects::nonNull)
                        .distinct()
                        .toList();
    }

    /** Returns the part of a filter that a row alone can answer, which is its conjuncts on the known fields. */
    public static Predicate<Event> partOnRows(@Nullable Expr filter, Predicate<FieldPath> isKnown) {
        return Stream.ofNullable(filter)
                .flatMap(whole -> whole.conjuncts().stream())
                .filter(part -> part.fields().allMatch(isKnown)
                        && part.find(Expr.Contextual.class).findAny().isEmpty())
                .map(Lowering::predicate)
                .reduce(event -> true, Predicate::and);
    }
}
