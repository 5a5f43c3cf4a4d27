package io.meerkat.benchmarks.engines;

/**
 * A result that two engines can be compared by: the matches, with the sums of their first and last samples' times, and the
 * raises and clears of alarms, with the sums of their times.
 */
public record Tally(
        long matches, long firstTimes, long lastTimes, long raises, long clears, long raiseTimes, long clearTimes) {
    public static final Tally NONE = new Tally(0, 0, 0);

    Tally(long matches, long firstTimes, long lastTimes) {
        this(matches, firstTimes, lastTimes, 0, 0, 0, 0);
    }

    public Tally plusMatch(long first, long last) {
        return new Tally(matches + 1, firstTimes + first, lastTimes + last, raises, clears, raiseTimes, clearTimes);
    }

    public Tally plusRaise(long time) {
        return new Tally(matches, firstTimes, lastTimes, raises + 1, clears, raiseTimes + time, clearTimes);
    }

    public Tally plusClear(long time) {
        return new Tally(matches, firstTimes, lastTimes, raises, clears + 1, raiseTimes, clearTimes + time);
    }
}
