package io.meerkat.storage;

import static java.nio.file.StandardOpenOption.READ;

import io.meerkat.storage.SegmentLog.Damage;
import io.meerkat.storage.SegmentLog.Entry;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads a segment's intact records in order, and steps over damage a byte at a time. Not thread-safe. */
final class SegmentScanner implements Closeable {
    private static final int WINDOW_BYTES = 64 << 10;

    final Segment segment;

    private final UninterruptibleFile file;
    private final ByteBuffer window = ByteBuffer.allocate(WINDOW_BYTES);
    private long windowStart;
    private int windowLength;
    private long position = SegmentLog.SEGMENT_HEAD_BYTES;
    private long intactUntil = SegmentLog.SEGMENT_HEAD_BYTES;
    private long nextOffset;
    private boolean endsMidRecord;

    SegmentScanner(Segment segment) {
        this.segment = segment;
        this.file = new UninterruptibleFile(segment.file, READ);
        this.nextOffset = segment.firstOffset;
    }

    /** Returns null at the end of what is committed so far. It first reports the damage on the way there, if any. */
    @Nullable
    Entry next(Consumer<Damage> damage) throws IOException {
        long size = segment.size;
        long start = position;
        long at = start;
        for (; at < size; at++) {
            for (Framing framing : segment.framings) {
                Entry entry = recordAt(at, size, framing);
                if (entry != null) {
                    report(start, at, damage);
                    position = at + SegmentLog.RECORD_HEAD_BYTES + entry.body().length;
                    intactUntil = position;
                    nextOffset = entry.offset() + 1;
                    endsMidRecord = false;
                    return entry;
                }
            }
        }
        report(start, at, damage);
        position = at;
        return null;
    }

    /** The end of the last intact record. */
    long intactUntil() {
        return intactUntil;
    }

    /** Once at the end: whether what follows the last intact record is a write that was cut short or never landed. */
    boolean tailIsTorn() throws IOException {
        if (endsMidRecord || segment.size - intactUntil < segment.framings.get(0).headBytes) {
            return true;
        }
        byte[] last = new byte[1];
        read(segment.size - 1, last, 0, 1);
        return last[0] == 0;
    }

    private void report(long from, long to, Consumer<Damage> damage) {
        if (from < to) {
            damage.accept(new Damage(segment.file, from, to));
        }
    }

    private @Nullable Entry recordAt(long at, long size, Framing framing) throws IOException {
        long bodyAt = at + framing.headBytes;
        if (bodyAt > size) {
            return null;
        }
        if (at < windowStart || bodyAt > windowStart + windowLength) {
            int length = (int) Math.min(WINDOW_BYTES, size - at);
            // If the read fails, the window must not pass for what it held before.
            windowLength = 0;
            read(at, window.array(), 0, length);
            windowStart = at;
            windowLength = length;
        }
        int start = (int) (at - windowStart);
        int end = start + framing.headBytes;
        int length = window.getInt(start);
        long offset = window.getLong(start + Framing.OFFSET_AT);
        if (length < 0
                || length > SegmentLog.MAX_RECORD_BYTES
                || offset < nextOffset
                || window.getInt(end - Integer.BYTES) != framing.headCrc(window.array(), start, at)) {
            return null;
        }
        if (bodyAt + length > size) {
            endsMidRecord |= at == intactUntil;
            return null;
        }
        int inHead = framing.bodyBytesInHead;
        int inWindow = Math.min(length, windowLength - end);
        byte[] body = new byte[inHead + length];
        window.get(start + Framing.OFFSET_END, body, 0, inHead).get(end, body, inHead, inWindow);
        read(bodyAt + inWindow, body, inHead + inWindow, length - inWindow);
        boolean intact = Framing.crc(body, inHead, length) == window.getInt(end - 2 * Integer.BYTES);
        return intact ? new Entry(offset, body) : null;
    }

    /** What the file has lost since it was written reads as zeros, and so as damage. */
    private void read(long at, byte[] target, int start, int length) throws IOException {
        int count;
        try {
            count = file.read(at, target, start, length);
        } catch (NoSuchFileException e) {
            count = 0;
        }
        Arrays.fill(target, start + count, start + length, (byte) 0);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
