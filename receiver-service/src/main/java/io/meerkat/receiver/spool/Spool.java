package io.meerkat.receiver.spool;

import io.meerkat.host.CannotStartException;
import io.meerkat.storage.NewerFormatException;
import io.meerkat.storage.SegmentLog;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Entries in the order of their writing, each at a position that only grows, across restarts too. Not thread-safe.
 *
 * <p>A position is an offset of a {@link SegmentLog}. After each entry as many offsets are skipped as it takes bytes, so
 * the distance between two positions is the size of what lies between them.
 */
public final class Spool implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Spool.class);
    private static final long SEGMENT_BYTES = 4 << 20;

    /** Files are dropped whole, so a slow trickle must not keep one open for hours. */
    private static final long SEGMENT_MILLIS = 30_000;

    /**
     * The entries up to a position.
     *
     * @param damaged how many bytes on the way could not be read as entries
     */
    public record Chunk(List<byte[]> entries, long to, long damaged) {}

    private final SegmentLog log;
    private final boolean flush;
    private long rollAt = Long.MIN_VALUE;

    /**
     * Needs no free space, except to convert a {@link LegacySpool}. New entries come after all that are there, and at
     * {@code earliest} or later.
     */
    public Spool(Path folder, boolean flush, long earliest) {
        this.flush = flush;
        try {
            log = SegmentLog.open(folder, SEGMENT_BYTES);
            LegacySpool.moveEntries(folder, log);
            log.skipTo(Math.max(earliest, endOfLastEntry()));
        } catch (NewerFormatException e) {
            throw fromALaterRelease(e);
        } catch (IOException e) {
            throw new CannotStartException(
                    "the spool in " + folder + " cannot be opened: " + e, "Check the disk and meerkat.data-dir.", e);
        }
    }

    static CannotStartException fromALaterRelease(NewerFormatException cause) {
        return new CannotStartException(
                String.valueOf(cause.getMessage()),
                "Run that later release again. The spool may hold accepted events that are nowhere else.",
                cause);
    }

    /** A log that has just been opened ends one offset after its last intact record, or two if damage follows that. */
    private long endOfLastEntry() throws IOException {
        long end = log.endOffset();
        try (SegmentLog.Reader reader = log.read(end - 2)) {
            for (SegmentLog.Entry entry; (entry = reader.next()) != null; reader.takeDamage()) {
                end = entry.offset() + sizeOf(entry.body());
            }
            return end
                    + reader.takeDamage().stream()
                            .mapToLong(SegmentLog.Damage::bytes)
                            .sum();
        }
    }

    /** The position of the oldest entry that is kept. */
    public long start() {
        return log.startOffset();
    }

    public long end() {
        return log.endOffset();
    }

    /** Adds an entry. If this throws, nothing was added, and it may be tried again. */
    public void append(byte[] entry, long now) throws IOException {
        if (now >= rollAt) {
            log.roll();
            rollAt = now + SEGMENT_MILLIS;
        }
        long position = end();
        if (flush) {
            log.appendAndFlush(List.of(entry));
        } else {
            log.append(List.of(entry));
        }
        log.skipTo(position + sizeOf(entry));
    }

    /** The entries from a position on that fit in so many bytes, or else the first alone. Damage is passed over. */
    public Chunk read(long from, int most) throws IOException {
        List<byte[]> entries = new ArrayList<>();
        if (from >= end()) {
            return new Chunk(entries, end(), 0);
        }
        try (SegmentLog.Reader reader = log.read(from)) {
            long room = most;
            SegmentLog.Entry next;
            while ((next = reader.next()) != null && (entries.isEmpty() || sizeOf(next.body()) <= room)) {
                entries.add(next.body());
                room -= sizeOf(next.body());
            }
            long damaged = 0;
            for (SegmentLog.Damage damage : reader.takeDamage()) {
                LOG.error("{}, and the events there cannot be sent", damage);
                damaged += damage.bytes();
            }
            return new Chunk(entries, next == null ? end() : next.offset(), damaged);
        }
    }

    /** Deletes the files that hold nothing from this position on. One that resists is tried again next time. */
    public void dropBefore(long position) {
        try {
            log.removeBefore(position);
            if (start() < end() && end() <= position) {
                log.roll();
                log.removeBefore(position);
            }
        } catch (IOException e) {
            LOG.debug("Cannot delete a file of the spool", e);
        }
    }

    private static long sizeOf(byte[] entry) {
        return (long) SegmentLog.RECORD_HEAD_BYTES + entry.length;
    }

    @Override
    public void close() {
        try {
            log.close();
        } catch (IOException e) {
            LOG.warn("Cannot flush the spool: {}", e.toString());
        }
    }
}
