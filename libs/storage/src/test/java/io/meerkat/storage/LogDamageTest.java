package io.meerkat.storage;

import static io.meerkat.storage.Logs.readFrom;
import static io.meerkat.storage.Logs.records;
import static io.meerkat.storage.Logs.rest;
import static io.meerkat.storage.SegmentLog.RECORD_HEAD_BYTES;
import static io.meerkat.storage.SegmentLog.SEGMENT_HEAD_BYTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.lifecycle.AfterTry;
import net.jqwik.api.lifecycle.BeforeTry;

/** Each try draws a log of a few files, and the harm that is done to it, from its own seed. */
class LogDamageTest {
    private static final long SEGMENT_BYTES = 600;

    /** A record, as {@link Logs#rest} gives it, and where it lies. */
    private record Stored(String line, long offset, Path file, long from, long to) {
        boolean overlaps(Path harmed, long start, long end) {
            return file.equals(harmed) && from < end && start < to;
        }
    }

    private FileSystem disk;
    private Path folder;
    private List<Stored> stored;

    @BeforeTry
    void makeDisk() {
        disk = Logs.diskOf(8 << 10);
        folder = disk.getPath("/log");
        stored = new ArrayList<>();
    }

    @AfterTry
    void closeDisk() throws IOException {
        disk.close();
    }

    @Property(tries = 300, seed = "1")
    void aTornTailCostsOnlyTheRecordsThatItReachedAndIsNoDamage(@ForAll long seed) throws IOException {
        Random random = write(seed);
        Path newest = newestFile();
        byte[] whole = Files.readAllBytes(newest);
        int cut = random.nextInt(whole.length);
        // A power cut can leave the file short, or at full length and beyond with zeros.
        int length = random.nextBoolean() ? cut : whole.length + random.nextInt(100);
        Files.write(newest, Arrays.copyOf(Arrays.copyOf(whole, cut), length));
        List<String> expected = linesExcept(each -> each.overlaps(newest, cut, whole.length));

        try (SegmentLog log = SegmentLog.open(folder, SEGMENT_BYTES);
                SegmentLog.Reader reader = log.read(0)) {
            assertThat(rest(reader)).isEqualTo(expected);
            log.append(records("next"));
            assertThat(rest(reader)).containsExactly(expected.size() + ":next");
            assertThat(reader.takeDamage()).isEmpty();
        }
    }

    @Property(tries = 300, seed = "2")
    void aFlippedBitCostsAtMostItsOwnRecordWhoseOffsetIsNotUsedAgain(@ForAll long seed) throws IOException {
        Random random = write(seed);
        Path file = stored.get(random.nextInt(stored.size())).file();
        byte[] bytes = Files.readAllBytes(file);
        int at = random.nextInt(bytes.length);
        bytes[at] ^= (byte) (1 << random.nextInt(8));
        Files.write(file, bytes);
        Predicate<Stored> hit = each -> each.overlaps(file, at, at + 1L);
        List<String> expected = linesExcept(hit);
        expected.add(stored.size() + ":next");

        try (SegmentLog log = SegmentLog.open(folder, SEGMENT_BYTES);
                SegmentLog.Reader reader = log.read(0)) {
            log.append(records("next"));

            assertThat(rest(reader)).isEqualTo(expected);
            assertThat(reader.takeDamage())
                    .isEqualTo(stored.stream()
                            .filter(hit)
                            .map(each -> new SegmentLog.Damage(file, each.from(), each.to()))
                            .toList());
        }
    }

    @Property(tries = 300, seed = "3")
    void aReaderFromAnyOffsetGetsWhatAnOverwrittenStretchSparedAndHearsOnlyOfItsOwnLoss(@ForAll long seed)
            throws IOException {
        Random random = write(seed);
        Path file = stored.get(random.nextInt(stored.size())).file();
        try (SegmentLog log = SegmentLog.open(folder, SEGMENT_BYTES)) {
            log.roll();
            log.append(records("last"));
        }
        byte[] bytes = Files.readAllBytes(file);
        int start = random.nextInt(bytes.length);
        int end = Math.min(bytes.length, start + 1 + random.nextInt(300));
        for (int at = start; at < end; at++) {
            bytes[at] ^= (byte) (1 + random.nextInt(255));
        }
        Files.write(file, bytes);
        long from = random.nextInt(stored.size() + 1);
        List<String> expected = linesExcept(each -> each.offset() < from || each.overlaps(file, start, end));
        boolean losesSome = expected.size() < stored.size() - from;
        expected.add(stored.size() + ":last");

        try (SegmentLog log = SegmentLog.open(folder, SEGMENT_BYTES);
                SegmentLog.Reader reader = log.read(from)) {
            assertThat(rest(reader)).isEqualTo(expected);
            assertThat(reader.takeDamage()).hasSize(losesSome ? 1 : 0);
        }
    }

    @Property(tries = 20, seed = "4")
    void recordsInsideADamagedRecordAreNotTakenForTheLogsOwn(@ForAll long seed) throws IOException {
        write(seed);
        byte[] recordsOfAnotherLog = Files.readAllBytes(newestFile());
        folder = disk.getPath("/outer");
        try (SegmentLog log = SegmentLog.open(folder, SEGMENT_BYTES)) {
            log.append(List.of(recordsOfAnotherLog, records("after").get(0)));
        }
        byte[] bytes = Files.readAllBytes(newestFile());
        bytes[SEGMENT_HEAD_BYTES] ^= 1;
        Files.write(newestFile(), bytes);

        try (SegmentLog log = SegmentLog.open(folder, SEGMENT_BYTES)) {
            assertThat(readFrom(log, 0)).containsExactly("1:after");
        }
    }

    /** One record in fifty is larger than what a reader buffers. */
    private Random write(long seed) throws IOException {
        var random = new Random(seed);
        try (SegmentLog log = SegmentLog.open(folder, SEGMENT_BYTES)) {
            for (int offset = 0, count = 1 + random.nextInt(25); offset < count; offset++) {
                String text = "z".repeat(1 + random.nextInt(random.nextInt(50) == 0 ? 150_000 : 150));
                log.append(records(text));
                long end = Files.size(newestFile());
                stored.add(new Stored(
                        offset + ":" + text, offset, newestFile(), end - RECORD_HEAD_BYTES - text.length(), end));
            }
        }
        return random;
    }

    private Path newestFile() throws IOException {
        List<Path> files = Logs.files(folder);
        return files.get(files.size() - 1);
    }

    private List<String> linesExcept(Predicate<Stored> lost) {
        return new ArrayList<>(
                stored.stream().filter(lost.negate()).map(Stored::line).toList());
    }
}
