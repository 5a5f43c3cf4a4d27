package io.meerkat.receiver.appending;

import io.meerkat.bus.Delivery;
import io.meerkat.replication.cluster.Heartbeat;
import java.util.Comparator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * How the log has grown since this process started, which turns a reader's offset into bytes and a delay. Times are this
 * process's elapsed time, so wrong wall clocks do not matter. Not thread-safe.
 */
final class LogGrowth {
    static final long REMEMBERED_BYTES = 1L << 30;

    private static final long MARK_EVERY_BYTES = 128 << 10;

    private record Position(long epoch, long offset) {
        static Position of(Heartbeat.Reader reader) {
            return new Position(reader.epoch(), reader.offset());
        }
    }

    /** The log had {@code bytes} up to and including a message, which was seen {@code at} that time. */
    private record Mark(long bytes, long at) {}

    private final NavigableMap<Position, Mark> marks =
            new TreeMap<>(Comparator.comparingLong(Position::epoch).thenComparingLong(Position::offset));
    private long bytes;
    private long markedBytes;
    private long forgottenBytes;

    /** Returns whether the log has grown by enough to be worth a mark. */
    boolean add(Delivery delivery, long now) {
        bytes += delivery.body().length;
        if (bytes - markedBytes < MARK_EVERY_BYTES) {
            return false;
        }
        markedBytes = bytes;
        marks.put(new Position(delivery.epoch(), delivery.offset()), new Mark(bytes, now));
        if (marks.size() > REMEMBERED_BYTES / MARK_EVERY_BYTES) {
            forgottenBytes = marks.pollFirstEntry().getValue().bytes();
        }
        return true;
    }

    long bytes() {
        return bytes;
    }

    /** How many of the bytes the reader has surely passed. */
    long bytesUpTo(Heartbeat.Reader reader) {
        Map.Entry<Position, Mark> passed = marks.floorEntry(Position.of(reader));
        return passed == null ? forgottenBytes : passed.getValue().bytes();
    }

    /** For how many milliseconds the next mark has waited for the reader, or 0 if it has passed them all. */
    long waitOf(Heartbeat.Reader reader, long now) {
        Map.Entry<Position, Mark> next = marks.higherEntry(Position.of(reader));
        return next == null ? 0 : now - next.getValue().at();
    }
}
