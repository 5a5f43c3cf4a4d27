package io.meerkat.storage;

import static io.meerkat.storage.Logs.files;
import static io.meerkat.storage.Logs.readFrom;
import static io.meerkat.storage.Logs.records;
import static io.meerkat.storage.Logs.rest;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(180)
class SegmentLogTest {
    private static final long ONE_APPEND_A_FILE = 1;
    private static final long ONE_FILE = 1L << 30;

    @TempDir
    Path folder;

    private SegmentLog oneToAFile(String... texts) throws IOException {
        SegmentLog log = SegmentLog.open(folder, ONE_APPEND_A_FILE);
        for (String text : texts) {
            log.append(records(text));
        }
        return log;
    }

    @Test
    void offsetsCountRecordsAcrossFilesAndRestarts() throws IOException {
        try (SegmentLog log = oneToAFile("a")) {
            log.append(records("b", "", "d"));
        }

        try (SegmentLog log = oneToAFile("e")) {
            assertThat(log.endOffset()).isEqualTo(5);
            assertThat(readFrom(log, 0)).containsExactly("0:a", "1:b", "2:", "3:d", "4:e");
            assertThat(readFrom(log, 3)).containsExactly("3:d", "4:e");
            assertThat(files(folder)).hasSize(3);
        }
    }

    @Test
    void aReaderAtTheEndGetsWhatComesLater() throws IOException {
        try (SegmentLog log = oneToAFile();
                SegmentLog.Reader reader = log.read(0);
                SegmentLog.Reader ahead = log.read(2)) {
            assertThat(reader.next()).isNull();
            log.append(records("a"));
            assertThat(rest(reader)).containsExactly("0:a");
            assertThat(ahead.next()).isNull();

            log.append(records("b", "c"));

            assertThat(rest(reader)).containsExactly("1:b", "2:c");
            assertThat(rest(ahead)).containsExactly("2:c");
        }
    }

    @Test
    void theLargestRecordIsKeptAndALargerOneRefusesItsWholeBatch() throws IOException {
        byte[] largest = new byte[SegmentLog.MAX_RECORD_BYTES];
        new Random(1).nextBytes(largest);
        try (SegmentLog log = SegmentLog.open(folder, ONE_FILE);
                SegmentLog.Reader reader = log.read(0)) {
            assertThatThrownBy(() -> log.append(List.of(new byte[1], new byte[largest.length + 1])))
                    .isInstanceOf(IllegalArgumentException.class);
            log.append(List.of(largest));

            assertThat(ByteBuffer.wrap(reader.next().body())).isEqualTo(ByteBuffer.wrap(largest));
            assertThat(log.endOffset()).isOne();
        }
    }

    @Test
    void onlyWholeSegmentsAreRemovedAndNeverTheNewest() throws IOException {
        try (SegmentLog log = oneToAFile("a")) {
            log.append(records("b", "c"));
            log.append(records("d"));

            log.removeBefore(2);
            assertThat(readFrom(log, 0)).containsExactly("1:b", "2:c", "3:d");
            log.removeBefore(Long.MAX_VALUE);
            assertThat(readFrom(log, 0)).containsExactly("3:d");
            assertThat(log.startOffset()).isEqualTo(3);
        }
    }

    @Test
    void aLogThatWasEmptiedKeepsItsEndAndItsAge() throws IOException {
        long createdAt;
        try (SegmentLog log = oneToAFile("a", "b")) {
            createdAt = log.createdAtMillis();
            log.roll();
            log.roll();
            log.removeBefore(2);
        }

        try (SegmentLog log = oneToAFile("c")) {
            assertThat(readFrom(log, 0)).containsExactly("2:c");
            assertThat(log.createdAtMillis()).isEqualTo(createdAt);
        }
    }

    @Test
    void retentionLeavesRoomForTheNextSegment() throws IOException {
        try (SegmentLog log = SegmentLog.open(folder, 100)) {
            for (int i = 0; i < 20; i++) {
                log.retain(300);
                log.append(List.of(new byte[20]));
                assertThat(log.sizeBytes()).isLessThanOrEqualTo(300);
            }
            assertThat(log.startOffset()).isEqualTo(14);
        }
    }

    @Test
    void whatIsRemovedUnderAReaderIsAJumpAndNoDamage() throws IOException {
        try (SegmentLog log = oneToAFile("a", "b", "c");
                SegmentLog.Reader reader = log.read(0)) {
            assertThat(reader.next().offset()).isZero();

            log.removeBefore(2);

            assertThat(rest(reader)).containsExactly("2:c");
            assertThat(reader.takeDamage()).isEmpty();
        }
    }

    @Test
    void aFileThatVanishesIsDamage() throws IOException {
        try (SegmentLog log = oneToAFile("a", "b", "c");
                SegmentLog.Reader reader = log.read(0)) {
            Path lost = files(folder).get(1);
            Files.delete(lost);

            assertThat(rest(reader)).containsExactly("0:a", "2:c");
            assertThat(reader.takeDamage()).containsExactly(new SegmentLog.Damage(lost, 20, 41));
        }
    }

    @Test
    void offsetsCanBeSkippedButNeverUsedAgain() throws IOException {
        try (SegmentLog log = SegmentLog.open(folder, ONE_FILE)) {
            log.append(records("a"));
            log.skipTo(10);
            log.skipTo(5);
            log.append(records("b"));
        }

        try (SegmentLog log = oneToAFile("c")) {
            assertThat(readFrom(log, 1)).containsExactly("10:b", "11:c");
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {ONE_APPEND_A_FILE, ONE_FILE})
    void aFullDiskRefusesTheWholeBatchAndTheLogGoesOnOnceThereIsRoom(long segmentBytes) throws IOException {
        try (FileSystem disk = Logs.diskOf(1024)) {
            Path home = disk.getPath("/data/log");
            try (SegmentLog log = SegmentLog.open(home, segmentBytes)) {
                log.append(records("before"));
                // The first of these reaches the file before the disk is full.
                assertThatThrownBy(() -> log.append(List.of(new byte[400 << 10], new byte[800 << 10])))
                        .isInstanceOf(IOException.class);
                try (SegmentLog afterACrash = SegmentLog.open(home, segmentBytes)) {
                    assertThat(readFrom(afterACrash, 0)).containsExactly("0:before");
                }
                log.append(records("between"));
                Path ballast = Logs.fill(disk);
                assertThatThrownBy(() -> log.appendAndFlush(List.of(new byte[2048])))
                        .isInstanceOf(IOException.class);

                Files.delete(ballast);
                log.appendAndFlush(records("after"));
            }

            Logs.fill(disk);
            try (SegmentLog log = SegmentLog.open(home, segmentBytes);
                    SegmentLog.Reader reader = log.read(0)) {
                assertThat(rest(reader)).containsExactly("0:before", "1:between", "2:after");
                assertThat(reader.takeDamage()).isEmpty();
            }
        }
    }

    @Test
    void anInterruptedThreadIsServedAndStaysInterrupted() throws IOException {
        Thread.currentThread().interrupt();
        try (SegmentLog log = oneToAFile("a", "b")) {
            log.flush();
            assertThat(readFrom(log, 0)).containsExactly("0:a", "1:b");
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
    }

    @Test
    void aReaderBesideAWriterThatKeepsBeingInterruptedGetsEachRecordOnce() throws Exception {
        int count = 500;
        try (SegmentLog log = SegmentLog.open(folder, 2_000);
                SegmentLog.Reader reader = log.read(0)) {
            var writing = new FutureTask<>(() -> {
                for (int i = 0; i < count; i++) {
                    log.append(records("r" + i));
                }
                return log.endOffset();
            });
            var writer = new Thread(writing);
            writer.start();
            List<String> read = new ArrayList<>();
            for (int interrupts = 0; !writing.isDone(); interrupts++) {
                if (interrupts < 5_000) {
                    writer.interrupt();
                }
                read.addAll(rest(reader));
            }
            read.addAll(rest(reader));

            assertThat(writing.get()).isEqualTo(count);
            assertThat(read)
                    .isEqualTo(IntStream.range(0, count)
                            .mapToObj(i -> i + ":r" + i)
                            .toList());
        }
    }

    @Test
    void aNewerFormatIsRefusedAndLeftAlone() throws IOException {
        oneToAFile("a").close();
        Path file = files(folder).get(0);
        ByteBuffer newer = ByteBuffer.wrap(Files.readAllBytes(file)).putInt(4, 3);
        Files.write(file, newer.putInt(16, Framing.crc(newer.array(), 0, 16)).array());

        assertThatThrownBy(this::oneToAFile)
                .isInstanceOf(NewerFormatException.class)
                .hasMessageContaining("format 3");
        assertThat(file).hasBinaryContent(newer.array());
    }

    @Test
    void aClosedLogTakesNothing() throws IOException {
        SegmentLog log = oneToAFile("a");
        log.close();

        assertThatThrownBy(() -> log.append(records("b"))).hasMessageContaining("closed");
    }
}
