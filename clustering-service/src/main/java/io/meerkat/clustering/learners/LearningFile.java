package io.meerkat.clustering.learners;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import io.meerkat.bus.Bookmark;
import io.meerkat.support.settings.CannotStartException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.Deflater;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * {@link Learning} and its place in the log, in one compressed file that is replaced whole. A crash leaves either this
 * save or the one before, and the log leads from each to the same state.
 */
final class LearningFile {
    private static final int FORMAT = 1;
    private static final int BUFFER_BYTES = 64 * 1024;

    private final Path file;
    private final Path draft;

    LearningFile(Path folder) {
        file = folder.resolve("learning.gz");
        draft = folder.resolve("learning.gz.new");
    }

    /** Fills a new {@code learning}, and says where to read on from. */
    Bookmark load(Learning learning) {
        if (Files.notExists(file)) {
            return Bookmark.START;
        }
        try {
            // The checksum comes last, and damaged lengths must not be believed before it has been seen.
            try (InputStream whole = open()) {
                whole.transferTo(OutputStream.nullOutputStream());
            }
            try (DataInputStream in = open()) {
                int format = in.readInt();
                if (format != FORMAT) {
                    throw new IOException("it has format " + format + ", which only a later release can read");
                }
                Bookmark bookmark = new Bookmark(in.readUTF());
                learning.readFrom(in);
                return bookmark;
            }
        } catch (IOException e) {
            throw new CannotStartException(
                    "The learned models in " + file + " cannot be read: " + e.getMessage(),
                    "Run the release that wrote it, restore it from a backup, or move it away to learn again from"
                            + " what the log still holds.",
                    e);
        }
    }

    void save(Learning learning, Bookmark bookmark) {
        try {
            Files.createDirectories(file.getParent());
            try (var stream = new FileOutputStream(draft.toFile());
                    var zip = new QuickGzip(stream)) {
                var out = new DataOutputStream(new BufferedOutputStream(zip, BUFFER_BYTES));
                out.writeInt(FORMAT);
                out.writeUTF(bookmark.text());
                learning.writeTo(out);
                out.flush();
                zip.finish();
                stream.getFD().sync();
            }
            Files.move(draft, file, ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot write " + file, e);
        }
    }

    private DataInputStream open() throws IOException {
        InputStream stream = Files.newInputStream(file);
        try {
            return new DataInputStream(new BufferedInputStream(new GZIPInputStream(stream, BUFFER_BYTES)));
        } catch (IOException e) {
            stream.close();
            throw e;
        }
    }

    /** The log waits while a save is made, so speed matters more than the last few percent. */
    private static final class QuickGzip extends GZIPOutputStream {
        QuickGzip(OutputStream out) throws IOException {
            super(out, BUFFER_BYTES);
            def.setLevel(Deflater.BEST_SPEED);
        }
    }
}
