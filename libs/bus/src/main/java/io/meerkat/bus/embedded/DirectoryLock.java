package io.meerkat.bus.embedded;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps a second writer out of a folder. The operating system releases it when the process dies. */
final class DirectoryLock implements Closeable {
    // On POSIX, closing any descriptor of a file drops the process's lock on it. So a second attempt from this process
    // must be refused without opening the file.
    private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

    private final Path directory;
    private final RandomAccessFile file;

    private DirectoryLock(Path directory, RandomAccessFile file) {
        this.directory = directory;
        this.file = file;
    }

    static DirectoryLock acquire(Path directory) throws IOException {
        Path real = directory.toRealPath();
        if (!HELD.add(real)) {
            throw new IOException("it is already open in this process");
        }
        try {
            return new DirectoryLock(real, lock(real.resolve("lock")));
        } catch (IOException e) {
            HELD.remove(real);
            throw e;
        }
    }

    private static RandomAccessFile lock(Path path) throws IOException {
        var file = new RandomAccessFile(path.toFile(), "rw");
        try {
            if (file.getChannel().tryLock() == null) {
                throw new IOException("another Meerkat is using it. Stop that one, or choose another data folder");
            }
            return file;
        } catch (IOException e) {
            file.close();
            throw e;
        }
    }

    @Override
    public void close() throws IOException {
        try {
            file.close();
        } finally {
            HELD.remove(directory);
        }
    }
}
