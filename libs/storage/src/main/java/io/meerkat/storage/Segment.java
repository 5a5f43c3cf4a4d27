package io.meerkat.storage;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One file of a log, named after its first offset. */
final class Segment {
    private static final String NAME_PATTERN = "[0-9]{19}\\.segment";
    private static final int MAGIC = 0x4d4b4c47;
    private static final int FORMAT = 2;
    private static final int CRC_AT = SegmentLog.SEGMENT_HEAD_BYTES - Integer.BYTES;

    final Path file;
    final long firstOffset;

    /** The one that the file's head names. If that is damaged, the records are still readable by trying each. */
    final List<Framing> framings;

    /** Empty if the file's head is damaged. */
    final OptionalLong logCreatedAtMillis;

    /** How much of the file is committed. Readers never look further. */
    volatile long size;

    private Segment(Path file, long size, List<Framing> framings, OptionalLong logCreatedAtMillis) {
        this.file = file;
        this.firstOffset = Long.parseLong(String.valueOf(file.getFileName()), 0, 19, 10);
        this.size = size;
        this.framings = framings;
        this.logCreatedAtMillis = logCreatedAtMillis;
    }

    static Segment create(Path folder, long firstOffset, long logCreatedAtMillis) throws IOException {
        Path file = folder.resolve(String.format(Locale.ROOT, "%019d.segment", firstOffset));
        var head = ByteBuffer.allocate(SegmentLog.SEGMENT_HEAD_BYTES);
        head.putInt(MAGIC).putInt(FORMAT).putLong(logCreatedAtMillis).putInt(Framing.crc(head.array(), 0, CRC_AT));
        AtomicFile.replace(file, out -> out.write(head.array()));
        return new Segment(file, head.capacity(), List.of(Framing.CURRENT), OptionalLong.of(logCreatedAtMillis));
    }

    /** Oldest first. */
    static List<Segment> openAll(Path folder) throws IOException {
        List<Segment> segments = new ArrayList<>();
        if (Files.notExists(folder)) {
            return segments;
        }
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.sorted().toList()) {
                String name = String.valueOf(file.getFileName());
                if (name.matches(NAME_PATTERN)) {
                    segments.add(open(file));
                } else if (name.matches(NAME_PATTERN + Pattern.quote(AtomicFile.DRAFT_SUFFIX))) {
                    Files.delete(file);
                }
            }
        }
        return segments;
    }

    private static Segment open(Path file) throws IOException {
        ByteBuffer head;
        try (InputStream in = Files.newInputStream(file)) {
            head = ByteBuffer.wrap(in.readNBytes(SegmentLog.SEGMENT_HEAD_BYTES));
        }
        if (head.capacity() < SegmentLog.SEGMENT_HEAD_BYTES
                || head.getInt() != MAGIC
                || head.getInt(CRC_AT) != Framing.crc(head.array(), 0, CRC_AT)) {
            return new Segment(file, Files.size(file), List.of(Framing.values()), OptionalLong.empty());
        }
        int format = head.getInt();
        if (format > FORMAT) {
            throw new NewerFormatException(file, format, FORMAT);
        }
        Framing framing = format == 1 ? Framing.FORMAT_1 : Framing.FORMAT_2;
        return new Segment(file, Files.size(file), List.of(framing), OptionalLong.of(head.getLong()));
    }

    /** Records are added only under a head that says how to read them. */
    boolean isAppendable() {
        return framings.size() == 1 && framings.get(0) == Framing.CURRENT;
    }
}
