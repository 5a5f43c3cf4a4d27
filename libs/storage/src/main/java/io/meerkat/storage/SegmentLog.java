package io.meerkat.storage;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An append-only log of checksummed records, in a folder of segment files. Offsets count records from 0.
 *
 * <p>It is thread-safe, and readers never wait for a writer. An interrupt neither fails a call nor closes the log, and
 * after any failure the same call may be made again. It starts no thread and takes no {@link FolderLock}.
 */
public final class SegmentLog implements Closeable {
    public static final int MAX_RECORD_BYTES = 64 << 20;

    /** What each record takes on the disk beside its body. */
    public static final int RECORD_HEAD_BYTES = 20;

    /** What each file takes beside its records. */
    public static final int SEGMENT_HEAD_BYTES = 20;

    private static final Logger LOG = LoggerFactory.getLogger(SegmentLog.class);

    /** A record as it is read. */
    @SuppressWarnings("ArrayRecordComponent") // Bodies are large and never compared.
    public record Entry(long offset, byte[] body) {}

    /** A stretch of a file that holds no intact record. */
    public record Damage(Path file, long fromByte, long toByte) {
        public long bytes() {
            return toByte - fromByte;
        }

        @Override
        public String toString() {
            return file + " is damaged from byte " + fromByte + " to " + toByte;
        }
    }

    /** Records in order. What is damaged or removed is stepped over, and shows as a jump in offsets. Not thread-safe. */
    public interface Reader extends Closeable {
        /** Returns null at the present end of the log, and later records when it is called again. */
        @Nullable
        Entry next() throws IOException;

        /** The damage that has been stepped over since this was last called. */
        List<Damage> takeDamage();
    }

    private final Path folder;
    private final long segmentBytes;
    private final NavigableMap<Long, Segment> segments = new ConcurrentSkipListMap<>();
    private final long createdAtMillis;
    private volatile long endOffset;

    /** Of the newest segment, if there is one. */
    private @Nullable SegmentWriter writer;

    private boolean closed;

    private SegmentLog(Path folder, long segmentBytes, List<Segment> found) {
        this.folder = folder;
        this.segmentBytes = segmentBytes;
        found.forEach(segment -> segments.put(segment.firstOffset, segment));
        this.createdAtMillis = found.stream()
                .flatMapToLong(segment -> segment.logCreatedAtMillis.stream())
                .findFirst()
                .orElseGet(System::currentTimeMillis);
    }

    /**
     * Opens the log, and cuts off a write that a crash left unfinished. It reads only the newest segment's records, and
     * needs no free space: the folder and the first file are created by the first append.
     *
     * @param segmentBytes the size at which a new file is begun; one append never spans two
     * @throws NewerFormatException if a later release has written there
     */
    public static SegmentLog open(Path folder, long segmentBytes) throws IOException {
        var log = new SegmentLog(folder, segmentBytes, Segment.openAll(folder));
        if (!log.segments.isEmpty()) {
            log.recover(log.segments.lastEntry().getValue());
        }
        return log;
    }

    private void recover(Segment newest) throws IOException {
        endOffset = newest.firstOffset;
        try (var scanner = new SegmentScanner(newest)) {
            for (Entry entry; (entry = scanner.next(damage -> {})) != null; ) {
                endOffset = entry.offset() + 1;
            }
            if (newest.size > scanner.intactUntil() && scanner.tailIsTorn()) {
                LOG.warn("{} ends in an unfinished write, which is cut at byte {}", newest.file, scanner.intactUntil());
                newest.size = scanner.intactUntil();
            } else if (newest.size > scanner.intactUntil()) {
                // This was once a whole record. It keeps its bytes and its offset, so that readers report the loss.
                LOG.warn("{} is damaged from byte {} to its end", newest.file, scanner.intactUntil());
                skipTo(endOffset + 1);
            }
        }
        // A killed process may have left records that it never flushed, and readers are about to see them.
        try (var tail = new SegmentWriter(newest)) {
            tail.flush();
        }
        if (newest.isAppendable()) {
            writer = new SegmentWriter(newest);
        } else if (endOffset == newest.firstOffset) {
            // It is empty, and the next segment will take its name. No reader may be left holding this one.
            segments.remove(newest.firstOffset);
        }
    }

    /**
     * Adds all of the records or, if it throws, none. Readers see them at once, and {@link #flush} makes them durable. A
     * crash before that may keep only the first few, so what must not be parted belongs in one record.
     */
    public void append(List<byte[]> records) throws IOException {
        append(records, false);
    }

    /** Like {@link #append}, but the records are durable before a reader sees them, and a failed flush adds none. */
    public void appendAndFlush(List<byte[]> records) throws IOException {
        append(records, true);
    }

    private synchronized void append(List<byte[]> records, boolean flush) throws IOException {
        checkOpen();
        for (byte[] body : records) {
            if (body.length > MAX_RECORD_BYTES) {
                throw new IllegalArgumentException(
                        "A record has at most " + MAX_RECORD_BYTES + " bytes, not " + body.length);
            }
        }
        if (!records.isEmpty()) {
            SegmentWriter target = writer == null || isFull(writer.segment) ? startSegment() : writer;
            target.append(endOffset, records, flush);
            endOffset += records.size();
        } else if (flush) {
            flush();
        }
    }

    /**
     * Returns once all that was appended is on the disk. If it throws, those records stay in the log but a power cut
     * may lose them, even after a later flush: an operating system need not try a failed write twice.
     */
    public synchronized void flush() throws IOException {
        checkOpen();
        if (writer != null) {
            writer.flush();
        }
    }

    /** Begins a new segment at the end, so that {@link #removeBefore} can remove all that is there now. */
    public synchronized void roll() throws IOException {
        checkOpen();
        if (writer == null || writer.segment.firstOffset < endOffset) {
            startSegment();
        }
    }

    /** Gives the next record this offset, if it is beyond the end. That outlasts a restart once a record has it. */
    public synchronized void skipTo(long offset) {
        endOffset = Math.max(endOffset, offset);
    }

    private boolean isFull(Segment segment) {
        return segment.size >= segmentBytes && segment.firstOffset < endOffset;
    }

    private SegmentWriter startSegment() throws IOException {
        // Flushed first, so that a power cut can only shorten the log and never leave a hole in it.
        flush();
        var next = new SegmentWriter(Segment.create(folder, endOffset, createdAtMillis));
        try (SegmentWriter finished = writer) {
            writer = next;
            segments.put(endOffset, next.segment);
        }
        return next;
    }

    /** Reads from the first record that has at least this offset. */
    public Reader read(long fromOffset) {
        return new LogReader(segments, fromOffset);
    }

    /** Deletes the segments that hold nothing from this offset on, but never the newest. */
    public synchronized void removeBefore(long offset) throws IOException {
        while (segments.headMap(offset, true).higherKey(startOffset()) != null) {
            removeOldest();
        }
    }

    /** Deletes the oldest segments until the log will hold at most about this much when the next one to fill is full. */
    public synchronized void retain(long bytes) throws IOException {
        long filling = writer == null || isFull(writer.segment) ? 0 : writer.segment.size;
        while (segments.size() > 1 && sizeBytes() - filling + segmentBytes > bytes) {
            removeOldest();
        }
    }

    private void removeOldest() throws IOException {
        checkOpen();
        Segment oldest = segments.pollFirstEntry().getValue();
        try {
            Files.deleteIfExists(oldest.file);
        } catch (IOException e) {
            segments.put(oldest.firstOffset, oldest);
            throw e;
        }
    }

    /** No record before this offset is kept. */
    public long startOffset() {
        long end = endOffset;
        Map.Entry<Long, Segment> oldest = segments.firstEntry();
        return oldest == null ? end : oldest.getKey();
    }

    /** The offset that the next record will get. */
    public long endOffset() {
        return endOffset;
    }

    /** What the log's files hold. */
    public long sizeBytes() {
        return segments.values().stream().mapToLong(segment -> segment.size).sum();
    }

    /** By the wall clock. It outlives the first segment, and so tells this log from one that has replaced it. */
    public long createdAtMillis() {
        return createdAtMillis;
    }

    private void checkOpen() throws IOException {
        if (closed) {
            throw new IOException("the log in " + folder + " is closed");
        }
    }

    /** Flushes first. Readers are closed on their own. */
    @Override
    public synchronized void close() throws IOException {
        closed = true;
        try (SegmentWriter last = writer) {
            writer = null;
            if (last != null) {
                last.flush();
            }
        }
    }
}
