package io.meerkat.bus;

/**
 * Measures how complete a reader's history of a topic is, so that replicas can tell whose state to copy. It is part of
 * the bookmark, so it goes with the state when that is copied. The lesser of two is the more complete, wherever in the
 * stream each reader stands. It depends on no clock.
 *
 * @param shortfall the number of offsets that were gone before it could read them, less those that it read and the
 *     stream later lost
 */
public record Lineage(long shortfall) implements Comparable<Lineage> {
    public boolean isMoreCompleteThan(Lineage other) {
        return compareTo(other) < 0;
    }

    @Override
    public int compareTo(Lineage other) {
        return Long.compare(shortfall, other.shortfall);
    }
}
