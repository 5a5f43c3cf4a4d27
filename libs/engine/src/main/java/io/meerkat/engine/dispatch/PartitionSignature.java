package io.meerkat.engine.dispatch;

import io.meerkat.model.definition.RuleDefinition;
import io.meerkat.model.event.FieldPath;
import io.meerkat.model.event.KeyFields;
import io.meerkat.model.value.Json;
import java.util.List;

/**
 * What rules of any form must have in common to share a partition: that they see the same events under the same keys.
 *
 * @param matched the types that they match
 * @param seen those, and the types that only {@code latest} names
 * @param form set only under {@code maxKeys}, so that the keys which silences keep do not fill the limit of other rules
 */
public record PartitionSignature(
        List<String> matched,
        List<String> seen,
        KeyFields per,
        String filter,
        int maxKeys,
        long lateness,
        String form) {
    /** A backtest has sorted its events already, so it need not hold them for {@code lateness}. */
    public static PartitionSignature of(RuleDefinition rule, boolean live) {
        return new PartitionSignature(
                rule.form().types().stream().sorted().toList(),
                List.copyOf(rule.types()),
                rule.per(),
                rule.filter() == null ? "" : rule.filter().text(),
                rule.maxKeys(),
                live ? rule.lateness().toMillis() : 0,
                rule.maxKeys() == Integer.MAX_VALUE
                        ? ""
                        : rule.form().getClass().getSimpleName());
    }

    /** Of the rules that see every event of one type. */
    static PartitionSignature unfiltered(String type, KeyFields per) {
        return new PartitionSignature(List.of(type), List.of(type), per, "", Integer.MAX_VALUE, 0, "");
    }

    /** Unique, and the same in every process, so partitions are kept in its order. */
    public String name() {
        return Json.write(List.of(
                matched,
                seen,
                per.paths().stream().map(FieldPath::text).toList(),
                filter,
                maxKeys + " " + lateness + form));
    }
}
