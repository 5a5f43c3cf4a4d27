package io.meerkat.storage;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/** Adds records to the end of a segment. Not thread-safe. */
final class SegmentWriter implements Closeable {
    final Segment segment;

    private final UninterruptibleFile file;

    /** Whether the file may hold bytes past the segment's size, from a write that did not finish. */
    private boolean overhangs = true;

    SegmentWriter(Segment segment) {
        this.segment = segment;
        this.file = new UninterruptibleFile(segment.file, CREATE, WRITE);
    }

    /** Readers see the records only once all are written and, if that is asked for, flushed. */
    void append(long firstOffset, List<byte[]> records, boolean flush) throws IOException {
        cutBack();
        overhangs = true;
        try {
            long end = write(firstOffset, records);
            if (flush) {
                file.flush();
            }
            segment.size = end;
            overhangs = false;
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            // At once, so that a crash does not bring back what was refused. If this fails too, the next call does it.
            try {
                flush();
            } catch (IOException alsoFailed) {
                e.addSuppressed(alsoFailed);
            }
            throw e;
        }
    }

    private long write(long firstOffset, List<byte[]> records) throws IOException {
        long bytes = 0;
        for (byte[] body : records) {
            bytes += SegmentLog.RECORD_HEAD_BYTES + body.length;
        }
        long position = segment.size;
        long offset = firstOffset;
        var out = new BufferedOutputStream(
                file.writingAt(position), (int) Math.min(bytes, UninterruptibleFile.MAX_TRANSFER_BYTES));
        for (byte[] body : records) {
            out.write(Framing.recordHead(position, offset++, body));
            out.write(body);
            position += SegmentLog.RECORD_HEAD_BYTES + body.length;
        }
        out.flush();
        return position;
    }

    void flush() throws IOException {
        cutBack();
        file.flush();
    }

    private void cutBack() throws IOException {
        if (overhangs) {
            file.truncate(segment.size);
            overhangs = false;
        }
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
