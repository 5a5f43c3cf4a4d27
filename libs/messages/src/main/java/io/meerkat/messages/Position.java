package io.meerkat.messages;

import java.util.Comparator;

/** Where a conclusion was reached: the log record, and its place among that record's FINALs. The same at every replica. */
public record Position(long epoch, long offset, int index) implements Comparable<Position> {
    private static final Comparator<Position> ORDER = Comparator.comparingLong(Position::epoch)
            .thenComparingLong(Position::offset)
            .thenComparingInt(Position::index);

    @Override
    public int compareTo(Position other) {
        return ORDER.compare(this, other);
    }
}
