package io.meerkat.standalone.report;

import io.meerkat.model.Digest;
import io.meerkat.model.definition.RuleDefinition;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.standalone.cli.CompositeRow;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** What one rule gave, in all and by key. */
final class Findings {
    static final int LISTED = 10;

    private static final int LONGEST_KEY = 80;

    /** Counts of composite events. A hit is a match or a raise. */
    static final class Tally {
        long composites;
        long hits;
        long first = Long.MAX_VALUE;
        long last = Long.MIN_VALUE;
        private long open;

        /** The times of the clears less those of the raises. */
        private long balance;

        private void add(CompositeEvent composite) {
            composites++;
            switch (composite.state()) {
                case MATCHED -> hit(composite.time());
                case RAISED -> {
                    hit(composite.time());
                    open++;
                    balance -= composite.time();
                }
                case CLEARED -> {
                    open--;
                    balance += composite.time();
                }
                case REMINDER -> {}
            }
        }

        private void hit(long time) {
            hits++;
            first = Math.min(first, time);
            last = Math.max(last, time);
        }

        long stillActive() {
            return open;
        }

        long millisInAlarm(long end) {
            return balance + open * end;
        }
    }

    final RuleDefinition rule;
    final Tally total = new Tally();

    /** Time, key, state and details of the first composite events. */
    final List<List<String>> listed = new ArrayList<>();

    private final Map<String, Tally> keys = new LinkedHashMap<>();
    private long uncounted;

    Findings(RuleDefinition rule) {
        this.rule = rule;
    }

    /** A key that is short enough to keep, and still differs from the others. */
    static String shorten(String key) {
        return key.length() <= LONGEST_KEY
                ? key
                : Html.cut(key, LONGEST_KEY)
                        + " (%08x)".formatted((int) new Digest().add(key).toLong());
    }

    /** {@code room} is asked before a new key is kept, and once it has refused must always refuse. */
    void add(CompositeEvent composite, String key, BooleanSupplier room) {
        total.add(composite);
        Tally ofKey = keys.computeIfAbsent(key, unused -> keys.isEmpty() || room.getAsBoolean() ? new Tally() : null);
        if (ofKey != null) {
            ofKey.add(composite);
        } else {
            uncounted++;
        }
        if (listed.size() < LISTED) {
            CompositeRow row = CompositeRow.of(composite);
            listed.add(List.of(TimeAxis.format(composite.time()), key, row.state(), Html.cut(row.details(), 200)));
        }
    }

    int keyCount() {
        return keys.size();
    }

    /** The composite events of keys that there was no room to tell apart. */
    long uncounted() {
        return uncounted;
    }

    List<Map.Entry<String, Tally>> busiest(int most) {
        return keys.entrySet().stream()
                .sorted(Comparator.comparingLong(key -> -key.getValue().hits))
                .limit(most)
                .toList();
    }
}
