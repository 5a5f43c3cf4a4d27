package io.meerkat.producer.backlog;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** The open executions of one rule and key, in order. */
final class Lane {
    /** For how long runs of one action have been under way in the lane, in served time. */
    static final class Stopwatch {
        private long total;
        private long since;
        private int running;

        long read(long served) {
            return total + (running > 0 ? served - since : 0);
        }

        void raiseTo(long millis) {
            total = Math.max(total, millis);
        }

        void count(int runs, long served) {
            total = read(served);
            since = served;
            running += runs;
        }
    }

    final String id;
    final NavigableSet<Task> tasks = new TreeSet<>(Task.LANE_ORDER);
    final List<Task> begun = new ArrayList<>(1);
    private final Map<String, Stopwatch> stopwatches = new TreeMap<>();

    Lane(String id) {
        this.id = id;
    }

    Stopwatch stopwatch(String action) {
        return stopwatches.computeIfAbsent(action, unused -> new Stopwatch());
    }

    boolean hasRunForLong() {
        return stopwatches.values().stream().anyMatch(stopwatch -> stopwatch.total >= 1_000);
    }
}
