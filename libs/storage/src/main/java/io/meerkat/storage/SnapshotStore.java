package io.meerkat.storage;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The last two snapshots of some state, as the files {@code NAME} and {@code NAME.previous}. Each is its content and a
 * checksum. The content, and so its format number, is the caller's. Not thread-safe.
 */
public final class SnapshotStore {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotStore.class);
    private static final int BUFFER_BYTES = 64 << 10;

    /** Reads a snapshot whose checksum has been verified. The stream is buffered, and ends where the content does. */
    public interface Loader<T> {
        T readFrom(InputStream in) throws IOException;
    }

    private final Path newest;
    private final Path previous;

    /** Names its files {@code snapshot}. */
    public SnapshotStore(Path folder) {
        this(folder, "snapshot");
    }

    /** The folder is created by the first save. */
    public SnapshotStore(Path folder, String name) {
        this.newest = folder.resolve(name);
        this.previous = folder.resolve(name + ".previous");
    }

    /** Returns once the snapshot is on the disk. After a crash or a failure, the one before it is still there. */
    public void save(AtomicFile.Content content) throws IOException {
        AtomicFile.replace(newest, file -> writeWithChecksum(content, file), previous);
    }

    /**
     * Reads the newest intact snapshot, if there is one. A damaged one is renamed to end in {@code .damaged}. What the
     * loader throws is passed on, and leaves the file as it is.
     */
    public <T> Optional<T> load(Loader<T> loader) throws IOException {
        for (Path file : List.of(newest, previous)) {
            if (!Files.exists(file)) {
                continue;
            }
            long contentBytes = Files.size(file) - Integer.BYTES;
            if (isIntact(file, contentBytes)) {
                try (InputStream in = Files.newInputStream(file)) {
                    return Optional.of(loader.readFrom(new BufferedInputStream(new Limited(in, contentBytes))));
                }
            }
            Path aside = asideOf(file);
            LOG.error("The snapshot {} is damaged. It is kept as {}, and not used", file, aside);
            Files.move(file, aside, REPLACE_EXISTING);
        }
        return Optional.empty();
    }

    public void delete() throws IOException {
        Files.deleteIfExists(previous);
        Files.deleteIfExists(newest);
    }

    /** The snapshots that {@link #load} has ever set aside, and that nobody has removed since. */
    public List<Path> damaged() {
        return Stream.of(newest, previous)
                .map(SnapshotStore::asideOf)
                .filter(Files::exists)
                .toList();
    }

    /** The size of the snapshot that was last saved or loaded. */
    public long sizeBytes() throws IOException {
        return Files.size(Files.exists(newest) ? newest : previous);
    }

    private static Path asideOf(Path file) {
        return file.resolveSibling(file.getFileName() + ".damaged");
    }

    private static void writeWithChecksum(AtomicFile.Content content, OutputStream file) throws IOException {
        var checksum = new CRC32C();
        var out = new BufferedOutputStream(new CheckedOutputStream(file, checksum), BUFFER_BYTES) {
            /** The checksum is still to come. */
            @Override
            public void close() {}
        };
        content.writeTo(out);
        out.flush();
        file.write(ByteBuffer.allocate(Integer.BYTES)
                .putInt((int) checksum.getValue())
                .array());
    }

    private static boolean isIntact(Path file, long contentBytes) throws IOException {
        if (contentBytes < 0) {
            return false;
        }
        var checksum = new CRC32C();
        try (var in = new DataInputStream(Files.newInputStream(file))) {
            new CheckedInputStream(new Limited(in, contentBytes), checksum).transferTo(OutputStream.nullOutputStream());
            return in.readInt() == (int) checksum.getValue();
        }
    }

    /** The first so many bytes of a stream. */
    private static final class Limited extends InputStream {
        private final InputStream in;
        private long left;

        Limited(InputStream in, long bytes) {
            this.in = in;
            this.left = bytes;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
        }

        @Override
        public int read(byte[] target, int start, int length) throws IOException {
            int count = left == 0 ? -1 : in.read(target, start, (int) Math.min(length, left));
            left -= Math.max(0, count);
            return count;
        }
    }
}
