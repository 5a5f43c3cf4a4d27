package io.meerkat.storage;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps a second writer out of a folder. The operating system releases it when the process dies. */
public final class FolderLock implements Closeable {
    // On POSIX, closing any descriptor of a file drops the process's lock on it. So a second attempt from this process
    // must be refused without opening the file.
    private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

    /** Somebody else holds the lock. The message is for an operator, and follows the folder's name. */
    public static final class InUseException extends IOException {
        private static final long serialVersionUID = 1;

        private InUseException(String message) {
            super(message);
        }
    }

    private final Path file;
    private final FileChannel channel;

    private FolderLock(Path file, FileChannel channel) {
        this.file = file;
        this.channel = channel;
    }

    /** Locks the folder through a file named {@code lock}. */
    public static FolderLock acquire(Path folder) throws IOException {
        return acquire(folder, "lock");
    }

    /**
     * Locks the folder through the file of this name, and creates both if need be. It never waits.
     *
     * @throws InUseException if this process or another holds the lock
     */
    public static FolderLock acquire(Path folder, String fileName) throws IOException {
        AtomicFile.createFolder(folder);
        Path file = folder.toRealPath().resolve(fileName);
        if (!HELD.add(file)) {
            throw new InUseException("it is already open in this process");
        }
        try {
            return new FolderLock(file, lock(file));
        } catch (IOException | RuntimeException e) {
            HELD.remove(file);
            throw e;
        }
    }

    private static FileChannel lock(Path file) throws IOException {
        FileChannel channel = FileChannel.open(file, CREATE, WRITE);
        try {
            if (channel.tryLock() == null) {
                throw new InUseException("another Meerkat is using it. Stop that one, or choose another data folder");
            }
            return channel;
        } catch (IOException | RuntimeException e) {
            channel.close();
            throw e;
        }
    }

    /** Closing it again does nothing, even if the folder has a new holder by then. */
    @Override
    public synchronized void close() throws IOException {
        if (channel.isOpen()) {
            try {
                channel.close();
            } finally {
                HELD.remove(file);
            }
        }
    }
}
