package io.meerkat.system.faults;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * What the sensors know that they sent, beside what came out.
 *
 * @param histories of each forwarder that is left
 * @param faultAt when the first fault came, by {@link System#nanoTime}
 * @param downtime when every replica of a service was stopped on purpose, which is no part of a pause
 */
record Outcome(
        List<Sensors.Accepted> accepted,
        double rate,
        Map<Match, List<Sensors.Accepted>> expected,
        List<List<Match>> histories,
        Map<Match, List<Calls.Call>> actions,
        Map<Match, List<Calls.Call>> deliveries,
        long faultAt,
        Downtime downtime) {
    record Downtime(long from, long to) {
        static final Downtime NONE = new Downtime(0, 0);

        long within(long start, long end) {
            return Math.max(0, Math.min(end, to) - Math.max(start, from));
        }
    }

    /** Enough for a failure's message. */
    private static final int SHOWN = 10;

    int seen() {
        return histories.get(0).size();
    }

    List<Match> missedBy(Collection<Match> got) {
        Set<Match> found = Set.copyOf(got);
        return expected.keySet().stream()
                .filter(match -> !found.contains(match))
                .toList();
    }

    static int repeats(Map<Match, List<Calls.Call>> calls) {
        return calls.values().stream().mapToInt(each -> each.size() - 1).sum();
    }

    /** The longest time, from the fault on, in which there was no 202, or no new action, or no new delivery. */
    Duration pause() {
        return Duration.ofNanos(Stream.of(
                        accepted.stream().mapToLong(Sensors.Accepted::at), firstCalls(actions), firstCalls(deliveries))
                .mapToLong(times -> longestGap(times.sorted().toArray()))
                .max()
                .orElseThrow());
    }

    void checkPause(Duration promise) {
        assertThat(pause()).as("the longest pause").isLessThanOrEqualTo(promise);
    }

    /** The longest that an action came after the 202 for its last event. It shows a backlog, which a pause does not. */
    Duration slowestAction() {
        return Duration.ofNanos(actions.entrySet().stream()
                .filter(action -> expected.containsKey(action.getKey()))
                .mapToLong(action -> {
                    long completed = expected.get(action.getKey())
                            .get(Match.STEPS.size() - 1)
                            .at();
                    long called = action.getValue().get(0).at();
                    return called >= faultAt ? called - completed : 0;
                })
                .reduce(0, Math::max));
    }

    private static LongStream firstCalls(Map<Match, List<Calls.Call>> calls) {
        return calls.values().stream().mapToLong(each -> each.get(0).at());
    }

    private long longestGap(long[] times) {
        return IntStream.range(1, times.length)
                .filter(i -> times[i] >= faultAt)
                .mapToLong(i -> times[i] - times[i - 1] - downtime.within(times[i - 1], times[i]))
                .reduce(0, Math::max);
    }

    /**
     * @param actingProducersLost how often one was killed or frozen, which may cut off one call for each key
     * @param sinkMayRepeat whether a forwarder's progress may have been lost
     */
    void check(int actingProducersLost, boolean sinkMayRepeat) {
        assertThat(expected).as("expected composite events").isNotEmpty();
        for (List<Match> history : histories) {
            checkExactly("composite events", history);
            assertThat(history.size()).as("composite events, repeats included").isEqualTo(expected.size());
            assertThat(history.equals(histories.get(0)))
                    .as("the forwarders' histories are equal")
                    .isTrue();
        }
        checkCalls("actions", actions);
        checkCalls("deliveries", deliveries);
        assertThat(List.copyOf(deliveries.keySet()).equals(histories.get(0)))
                .as("the sink was fed in the order of history")
                .isTrue();
        assertThat(orderByKey(actions.keySet()).equals(orderByKey(expected.keySet())))
                .as("the actions of each key kept their order")
                .isTrue();
        Map<String, Long> repeatsByKey = actions.entrySet().stream()
                .flatMap(action -> action.getValue().stream()
                        .skip(1)
                        .map(call -> action.getKey().sensor()))
                .collect(groupingBy(sensor -> sensor, counting()));
        checkNone(
                "keys with more repeated actions than " + actingProducersLost,
                repeatsByKey.entrySet().stream().filter(key -> key.getValue() > actingProducersLost));
        if (!sinkMayRepeat) {
            assertThat(repeats(deliveries)).as("repeated deliveries").isZero();
        }
    }

    private void checkCalls(String what, Map<Match, List<Calls.Call>> calls) {
        checkExactly(what, calls.keySet());
        checkNone(
                what + " repeated under another Idempotency-Key",
                calls.entrySet().stream()
                        .filter(each -> each.getValue().stream()
                                        .map(Calls.Call::key)
                                        .distinct()
                                        .count()
                                > 1)
                        .map(Map.Entry::getKey));
        assertThat(calls.values().stream()
                        .map(each -> each.get(0).key())
                        .distinct()
                        .count())
                .as("Idempotency-Keys of the " + what)
                .isEqualTo(calls.size());
    }

    private void checkExactly(String what, Collection<Match> got) {
        checkNone("missed " + what, missedBy(got).stream());
        checkNone("unexpected " + what, got.stream().filter(match -> !expected.containsKey(match)));
    }

    private static void checkNone(String what, Stream<?> items) {
        List<?> all = items.toList();
        if (!all.isEmpty()) {
            throw new AssertionError(all.size() + " " + what + ": " + all.subList(0, Math.min(SHOWN, all.size())));
        }
    }

    private static Map<String, List<Match>> orderByKey(Collection<Match> matches) {
        return matches.stream().collect(groupingBy(Match::sensor));
    }
}
