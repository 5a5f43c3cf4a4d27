package io.meerkat.decider.deciding;

import io.meerkat.engine.Inspector;
import io.meerkat.engine.rule.RuleCounts;
import java.util.HashMap;
import java.util.Map;

/**
 * Every rule's numbers, copied so that they can be worked on while the engine goes on.
 *
 * @param restores how often the engine has been replaced, by a snapshot's or a peer's
 */
record RuleFigures(int restores, Map<String, Rule> rules) {
    private static final RuleCounts.Of[] COUNTED = RuleCounts.Of.values();

    @SuppressWarnings("ArrayRecordComponent") // Never compared, and the engine waits while ten thousand are made.
    record Rule(String name, int keys, int openRuns, int activeAlarms, boolean suspended, long[] counts) {
        long count(RuleCounts.Of what) {
            return counts[indexOf(what)];
        }
    }

    static RuleFigures of(int restores, Inspector engine) {
        Map<String, Rule> rules = new HashMap<>();
        for (Inspector.Status status : engine.allStatuses()) {
            long[] counts = new long[COUNTED.length];
            for (RuleCounts.Of what : COUNTED) {
                counts[indexOf(what)] = status.counts().get(what);
            }
            rules.put(
                    status.rule(),
                    new Rule(
                            status.rule(),
                            status.keys(),
                            status.openRuns(),
                            status.activeAlarms(),
                            status.suspended() != null,
                            counts));
        }
        return new RuleFigures(restores, rules);
    }

    /**
     * How much a rule's count has grown since the earlier figures. It is 0 if the engine has been replaced in between.
     */
    long growth(Rule rule, RuleCounts.Of what, RuleFigures earlier) {
        if (restores != earlier.restores) {
            return 0;
        }
        Rule before = earlier.rules.get(rule.name());
        long now = rule.count(what);
        // A count that has fallen belongs to a new rule of the same name.
        return before == null || now < before.count(what) ? now : now - before.count(what);
    }

    @SuppressWarnings("EnumOrdinal") // Never stored.
    private static int indexOf(RuleCounts.Of what) {
        return what.ordinal();
    }
}
