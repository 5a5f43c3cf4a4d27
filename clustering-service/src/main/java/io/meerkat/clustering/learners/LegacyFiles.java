package io.meerkat.clustering.learners;

import io.meerkat.bus.Bookmark;
import io.meerkat.storage.SnapshotStore;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import java.util.zip.GZIPInputStream;

/**
 * Reads what release 0.1.0 left: a snapshot whose only checksum is gzip's, and a journal in one file, where each batch
 * follows its length and its checksum. What they hold is the same as today.
 */
record LegacyFiles(Path snapshot, Path journal) {
    static LegacyFiles in(Path folder) {
        return new LegacyFiles(folder.resolve("learning.gz"), folder.resolve("learning.journal"));
    }

    boolean exist() {
        return Files.exists(snapshot);
    }

    /** Loads the snapshot, hands over the journal up to any torn or damaged batch, and gives the bookmark reached. */
    Bookmark load(SnapshotStore.Loader<Bookmark> loader, Consumer<byte[]> messages) throws IOException {
        // The checksum comes last, and damaged lengths must not be believed before it has been seen.
        try (InputStream bytes = Files.newInputStream(snapshot);
                InputStream whole = new GZIPInputStream(new BufferedInputStream(bytes))) {
            whole.transferTo(OutputStream.nullOutputStream());
        }
        try (InputStream bytes = Files.newInputStream(snapshot)) {
            Bookmark saved = loader.readFrom(bytes);
            return Files.exists(journal) ? replay(saved, messages) : saved;
        }
    }

    private Bookmark replay(Bookmark from, Consumer<byte[]> messages) throws IOException {
        Bookmark reached = from;
        try (var in = new DataInputStream(new BufferedInputStream(Files.newInputStream(journal)))) {
            for (long left = Files.size(journal); left >= 2 * Integer.BYTES; ) {
                int length = in.readInt();
                int expected = in.readInt();
                byte[] batch = in.readNBytes(Math.max(0, length));
                var checksum = new CRC32C();
                checksum.update(batch);
                if (length <= 0 || batch.length < length || (int) checksum.getValue() != expected) {
                    break;
                }
                reached = LearningJournal.replayBatch(batch, reached, messages);
                left -= 2 * Integer.BYTES + length;
            }
        }
        return reached;
    }

    void delete() throws IOException {
        for (Path file : List.of(snapshot, journal, snapshot.resolveSibling("learning.gz.new"))) {
            Files.deleteIfExists(file);
        }
    }
}
