package io.meerkat.bus.embedded;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;

/** Where the log's writes go, so that a test can make them fail. */
interface Disk {
    Disk REAL = file -> new RandomAccessFile(file.toFile(), "rw");

    RandomAccessFile openForWriting(Path file) throws IOException;
}
