package io.meerkat.clustering.learners;

import io.meerkat.bus.Bookmark;
import io.meerkat.storage.SegmentLog;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/**
 * The log's messages since a snapshot, in compressed batches that are only ever appended. A batch names the bookmarks
 * between which it lies, so one that does not continue the snapshot, or that follows a damaged one, is never applied.
 * The snapshot's format number covers it. Not thread-safe.
 */
final class LearningJournal implements Closeable {
    private static final long SEGMENT_BYTES = 16 << 20;

    private final SegmentLog batches;

    LearningJournal(Path folder) throws IOException {
        this.batches = SegmentLog.open(folder, SEGMENT_BYTES);
    }

    /** Hands over the messages that follow a bookmark without a break, and gives the bookmark reached. */
    Bookmark replay(Bookmark from, Consumer<byte[]> messages) throws IOException {
        Bookmark reached = from;
        try (SegmentLog.Reader reader = batches.read(0)) {
            for (SegmentLog.Entry batch; (batch = reader.next()) != null; ) {
                reached = replayBatch(batch.body(), reached, messages);
            }
        }
        return reached;
    }

    /** Does nothing unless the batch begins at the bookmark. */
    static Bookmark replayBatch(byte[] batch, Bookmark from, Consumer<byte[]> messages) throws IOException {
        try (var in = new DataInputStream(
                new BufferedInputStream(new InflaterInputStream(new ByteArrayInputStream(batch))))) {
            if (!in.readUTF().equals(from.text())) {
                return from;
            }
            var reached = new Bookmark(in.readUTF());
            for (int left = in.readInt(); left > 0; left--) {
                messages.accept(in.readNBytes(in.readInt()));
            }
            return reached;
        }
    }

    /** If it throws, the next batch takes this one's place. */
    void append(Bookmark from, Bookmark to, List<byte[]> messages) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var out = new DataOutputStream(new BufferedOutputStream(new DeflaterOutputStream(bytes)))) {
            out.writeUTF(from.text());
            out.writeUTF(to.text());
            out.writeInt(messages.size());
            for (byte[] message : messages) {
                out.writeInt(message.length);
                out.write(message);
            }
        }
        batches.appendAndFlush(List.of(bytes.toByteArray()));
    }

    void clear() throws IOException {
        batches.roll();
        batches.removeBefore(batches.endOffset());
    }

    @Override
    public void close() throws IOException {
        batches.close();
    }
}
