package io.meerkat.backtest;

import io.meerkat.engine.Inspector;
import io.meerkat.engine.rule.RuleCounts;
import io.meerkat.learning.Fit;
import io.meerkat.model.Times;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a backtest went through, and what looked mistaken.
 *
 * @param from the first event's time, and null if there was none
 * @param fits how many fits had each status
 * @param refits the first of those fits, in the order in which they were made
 */
public record BacktestSummary(
        long events,
        @Nullable Long from,
        @Nullable Long to,
        List<Inspector.Status> rules,
        Map<String, Long> fits,
        List<Fit> refits,
        List<String> warnings) {
    public long composites() {
        return rules.stream()
                .mapToLong(rule -> rule.counts().get(RuleCounts.Of.FIRED))
                .sum();
    }

    public Map<String, @Nullable Object> toDocument() {
        Map<String, Object> byRule = new LinkedHashMap<>();
        rules.forEach(rule -> byRule.put(rule.rule(), rule.toDocument()));
        Map<String, @Nullable Object> document = new LinkedHashMap<>();
        document.put("events", events);
        document.put("from", from == null ? null : Times.format(from));
        document.put("to", to == null ? null : Times.format(to));
        document.put("composites", composites());
        document.put("rules", byRule);
        document.put("fits", fits);
        document.put("refits", refits.stream().map(Fit::toDocument).toList());
        document.put("warnings", warnings);
        return document;
    }
}
