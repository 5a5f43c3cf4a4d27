package io.meerkat.benchmarks;

import io.meerkat.model.event.Event;

/** A result that two implementations can be compared by: the matches, and the sums of their first and last events' times. */
record Tally(long matches, long firstTimes, long lastTimes) {
    static final Tally NONE = new Tally(0, 0, 0);

    Tally plus(Event first, Event last) {
        return new Tally(
                matches + 1, firstTimes + first.time() - Workload.EPOCH, lastTimes + last.time() - Workload.EPOCH);
    }
}
