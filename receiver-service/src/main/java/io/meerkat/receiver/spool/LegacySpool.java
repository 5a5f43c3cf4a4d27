package io.meerkat.receiver.spool;

import io.meerkat.storage.SegmentLog;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the spool of release 0.1.0. A file of entries is named after the position of its first, and the file of the
 * {@link SpoolPosition} has one entry.
 *
 * <pre>
 * file  = magic:4 format:4 crc:4 entry*
 * entry = length:4 bodyCrc:4 headCrc:4 body
 * </pre>
 */
final class LegacySpool {
    static final int HEADER_BYTES = 12;

    private static final Logger LOG = LoggerFactory.getLogger(LegacySpool.class);
    private static final int MAGIC = 0x4d4b5350;
    private static final int ENTRY_HEAD_BYTES = 12;

    private LegacySpool() {}

    /** What 0.1.0 looks at to tell whether it can read a file. */
    static byte[] header(int format) {
        ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES).putInt(MAGIC).putInt(format);
        return header.putInt(checksum(header.array(), 0, 8)).array();
    }

    /** Null unless the file is a place in the old format, and sound. */
    static byte @Nullable [] placeIn(Path file) throws IOException {
        return Files.exists(file) ? entryAt(Files.readAllBytes(file), HEADER_BYTES) : null;
    }

    /**
     * Each entry keeps its position, so the place stays true, and what a crash has interrupted is simply taken up again.
     * A file is deleted once the log has it, so the disk needs room for only one.
     */
    static void moveEntries(Path folder, SegmentLog log) throws IOException {
        if (Files.notExists(folder)) {
            return;
        }
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.sorted().toList()) {
                String name = String.valueOf(file.getFileName());
                if (name.matches("\\d{18}\\.spool")) {
                    copy(file, Long.parseLong(name, 0, 18, 10), log);
                    log.flush();
                    Files.delete(file);
                }
            }
        }
    }

    private static void copy(Path file, long firstPosition, SegmentLog log) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        log.skipTo(firstPosition);
        log.roll();
        int unreadable = 0;
        for (int at = HEADER_BYTES; at < bytes.length; ) {
            byte[] entry = entryAt(bytes, at);
            long position = firstPosition + at - HEADER_BYTES;
            if (entry == null) {
                unreadable++;
            } else if (position >= log.endOffset()) {
                log.skipTo(position);
                log.append(List.of(entry));
            }
            at += entry == null ? 1 : ENTRY_HEAD_BYTES + entry.length;
        }
        if (unreadable > 0) {
            LOG.warn("{} has {} bytes of damage or of an unfinished write, which are dropped", file, unreadable);
        }
    }

    private static byte @Nullable [] entryAt(byte[] bytes, int at) {
        int start = at + ENTRY_HEAD_BYTES;
        if (start > bytes.length) {
            return null;
        }
        ByteBuffer head = ByteBuffer.wrap(bytes);
        int length = head.getInt(at);
        boolean sound = length > 0
                && length <= bytes.length - start
                && head.getInt(at + 8) == checksum(bytes, at, 8)
                && head.getInt(at + 4) == checksum(bytes, start, length);
        return sound ? Arrays.copyOfRange(bytes, start, start + length) : null;
    }

    private static int checksum(byte[] bytes, int from, int length) {
        var crc = new CRC32C();
        crc.update(bytes, from, length);
        return (int) crc.getValue();
    }
}
