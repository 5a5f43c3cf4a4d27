package io.meerkat.storage;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Replaces a file so that a crash or a power cut leaves either all of the old content or all of the new. Once a method
 * has returned, the new content is on the disk. If it throws, the file is as it was.
 */
public final class AtomicFile {
    static final String DRAFT_SUFFIX = ".draft";

    private static final int BUFFER_BYTES = 64 << 10;

    /** Writes what a file is to hold. The stream is buffered, and may be closed or left open. */
    public interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    private AtomicFile() {}

    /** Creates the folder if need be. A failure leaves no draft behind to take up room. */
    public static void replace(Path file, Content content) throws IOException {
        replace(file, content, null);
    }

    /** Also gives the old content the name {@code previous}. A crash can then leave it under that name alone. */
    static void replace(Path file, Content content, @Nullable Path previous) throws IOException {
        Path draft = file.resolveSibling(file.getFileName() + DRAFT_SUFFIX);
        createFolder(folderOf(file));
        try {
            try (var out = new BufferedOutputStream(Files.newOutputStream(draft), BUFFER_BYTES)) {
                content.writeTo(out);
            }
            if (previous != null && Files.exists(file)) {
                Files.move(file, previous, ATOMIC_MOVE, REPLACE_EXISTING);
            }
            commit(draft, file);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    /** Puts a finished draft in the file's place. Both must be in the same folder. */
    public static void commit(Path draft, Path file) throws IOException {
        try (var written = new UninterruptibleFile(draft, WRITE)) {
            written.flush();
        }
        Files.move(draft, file, ATOMIC_MOVE, REPLACE_EXISTING);
        flushFolder(folderOf(file));
    }

    /** A new folder is an entry in its parent, which a power cut can lose like any other. */
    static void createFolder(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            Path parent = folderOf(folder);
            createFolder(parent);
            Files.createDirectories(folder);
            flushFolder(parent);
        }
    }

    private static Path folderOf(Path file) {
        return requireNonNull(file.toAbsolutePath().getParent());
    }

    private static void flushFolder(Path folder) {
        try (var entries = new UninterruptibleFile(folder, READ)) {
            entries.flush();
        } catch (IOException e) {
            // Asked for only here, so that a command which saves a file need not set logging up.
            LoggerFactory.getLogger(AtomicFile.class).debug("This file system cannot flush the folder {}", folder, e);
        }
    }
}
