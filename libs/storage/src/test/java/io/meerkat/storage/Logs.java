package io.meerkat.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What the tests of this module share. A record that is read is written as {@code offset:text}. */
final class Logs {
    private Logs() {}

    static FileSystem diskOf(int kibibytes) {
        return Jimfs.newFileSystem(Configuration.unix().toBuilder()
                .setBlockSize(1024)
                .setMaxSize(kibibytes * 1024L)
                .build());
    }

    /** Takes all the room that is left, until the file that it returns is deleted. */
    static Path fill(FileSystem disk) throws IOException {
        long room = Files.getFileStore(disk.getPath("/")).getUsableSpace();
        return Files.write(disk.getPath("/ballast"), new byte[(int) room]);
    }

    static List<byte[]> records(String... texts) {
        return Stream.of(texts).map(text -> text.getBytes(UTF_8)).toList();
    }

    static List<String> rest(SegmentLog.Reader reader) throws IOException {
        List<String> read = new ArrayList<>();
        for (SegmentLog.Entry entry; (entry = reader.next()) != null; ) {
            read.add(entry.offset() + ":" + new String(entry.body(), UTF_8));
        }
        return read;
    }

    static List<String> readFrom(SegmentLog log, long offset) throws IOException {
        try (SegmentLog.Reader reader = log.read(offset)) {
            return rest(reader);
        }
    }

    static List<Path> files(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.sorted().toList();
        }
    }
}
