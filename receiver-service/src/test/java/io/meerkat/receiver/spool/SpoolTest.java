package io.meerkat.receiver.spool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.meerkat.host.CannotStartException;
import io.meerkat.storage.SegmentLog;
import io.meerkat.storage.SnapshotStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SpoolTest {
    @TempDir
    Path folder;

    static Stream<Random> dice() {
        return IntStream.range(0, 30).mapToObj(seed -> new Random(seed * 7919L));
    }

    private Spool open() {
        return new Spool(folder, false, 0);
    }

    /** Twenty entries, in three files. */
    private List<String> fill(Random random) throws IOException {
        List<String> entries = new ArrayList<>();
        try (Spool spool = open()) {
            for (int i = 0; i < 20; i++) {
                entries.add(i + "x".repeat(random.nextInt(200)));
                spool.append(entries.get(i).getBytes(UTF_8), i * 4_000L);
            }
        }
        return entries;
    }

    private List<Path> files() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.sorted().toList();
        }
    }

    private static List<String> readAll(Spool spool, Random random) throws IOException {
        List<String> entries = new ArrayList<>();
        for (long at = spool.start(); at < spool.end(); ) {
            Spool.Chunk chunk = spool.read(at, 1 + random.nextInt(1_000));
            assertThat(chunk.to()).isGreaterThan(at);
            chunk.entries().forEach(entry -> entries.add(new String(entry, UTF_8)));
            at = chunk.to();
        }
        return entries;
    }

    @ParameterizedTest
    @MethodSource("dice")
    void aTornTailIsCutAndAllBeforeItIsKept(Random random) throws IOException {
        List<String> entries = fill(random);
        Path last = files().get(2);
        byte[] whole = Files.readAllBytes(last);
        int cut = random.nextInt(whole.length);
        // A power cut can leave the file short, or at full length with zeros.
        Files.write(last, Arrays.copyOf(Arrays.copyOf(whole, cut), random.nextBoolean() ? cut : whole.length));
        for (int end = whole.length; end > cut && entries.size() > 16; ) {
            end -= SegmentLog.RECORD_HEAD_BYTES
                    + entries.remove(entries.size() - 1).length();
        }
        entries.add("next life");

        try (Spool spool = open()) {
            spool.append("next life".getBytes(UTF_8), 0);
            assertThat(readAll(spool, random)).isEqualTo(entries);
            assertThat(spool.read(0, 1 << 20).damaged()).isZero();
        }
    }

    @ParameterizedTest
    @MethodSource("dice")
    void aFlippedBitCostsAtMostItsOwnEntry(Random random) throws IOException {
        List<String> entries = fill(random);
        Path file = files().get(random.nextInt(3));
        byte[] bytes = Files.readAllBytes(file);
        int at = random.nextInt(bytes.length);
        bytes[at] ^= (byte) (1 << random.nextInt(8));
        Files.write(file, bytes);

        try (Spool spool = open()) {
            List<String> read = readAll(spool, random);
            assertThat(read).hasSize(at < SegmentLog.SEGMENT_HEAD_BYTES ? 20 : 19);
            assertThat(entries).containsSubsequence(read);
        }
    }

    @Test
    void damageIsCounted() throws IOException {
        try (Spool spool = open()) {
            spool.append("lost".getBytes(UTF_8), 0);
            Files.write(files().get(0), new byte[3]);

            assertThat(spool.read(0, 100)).isEqualTo(new Spool.Chunk(List.of(), 24, 24));
        }
    }

    @Test
    void onlyWholeFilesAreDroppedAndPositionsAreNotUsedAgain() throws IOException {
        List<String> entries = fill(new Random(1));
        long end;
        try (Spool spool = open()) {
            end = spool.end();
            spool.dropBefore(end - 1);
            assertThat(readAll(spool, new Random(1))).isEqualTo(entries.subList(16, 20));
            spool.dropBefore(end);
        }

        assertThat(files()).singleElement().satisfies(file -> assertThat(file).hasSize(SegmentLog.SEGMENT_HEAD_BYTES));
        try (Spool spool = open()) {
            spool.append(new byte[] {1}, 0);
            assertThat(spool.start()).isEqualTo(end);
        }
    }

    @Test
    void positionsCountBytesAcrossRestartsEvenIfTheLastEntryIsDamaged() throws IOException {
        long bytes = fill(new Random(1)).stream()
                .mapToLong(entry -> SegmentLog.RECORD_HEAD_BYTES + entry.length())
                .sum();
        try (Spool spool = open()) {
            assertThat(spool.end()).isEqualTo(bytes);
        }
        byte[] last = Files.readAllBytes(files().get(2));
        last[last.length - 1] ^= 1;
        Files.write(files().get(2), last);

        try (Spool spool = open()) {
            assertThat(spool.end()).isEqualTo(bytes);
            assertThat(spool.read(0, 1 << 20).damaged()).isPositive();
        }
    }

    @Test
    void aSpoolThatHasLostItsEndGoesOnAfterWhatTheLogIsKnownToHave() throws IOException {
        fill(new Random(1));

        try (Spool spool = new Spool(folder, true, 1_000_000)) {
            spool.append(new byte[] {1}, 0);

            Spool.Chunk chunk = spool.read(1_000_000, 100);
            assertThat(chunk.entries()).containsExactly(new byte[] {1});
            assertThat(chunk.damaged()).isZero();
        }
    }

    @Test
    void aNewerFormatIsRefusedAndLeftAsItIs() throws IOException {
        fill(new Random(1));
        Path segment = files().get(0);
        ByteBuffer header = ByteBuffer.wrap(Files.readAllBytes(segment)).putInt(4, 3);
        var crc = new CRC32C();
        crc.update(header.array(), 0, 16);
        byte[] newer = header.putInt(16, (int) crc.getValue()).array();
        Files.write(segment, newer);
        new SnapshotStore(folder, "place").save(out -> out.write(LegacySpool.header(3)));

        assertThatThrownBy(this::open).isInstanceOf(CannotStartException.class).hasMessageContaining("format 3");
        assertThatThrownBy(() -> SpoolPosition.load(folder))
                .isInstanceOf(CannotStartException.class)
                .hasMessageContaining("newer Meerkat");
        assertThat(segment).hasBinaryContent(newer);
    }

    @Test
    void aPlaceThatIsCutShortMeansStartingOver() throws IOException {
        var place = new SpoolPosition("somewhere", 7, List.of("a"));
        place.save(folder);
        assertThat(SpoolPosition.load(folder)).isEqualTo(place);

        byte[] whole = Files.readAllBytes(folder.resolve("place"));
        for (int length = 0; length < whole.length; length++) {
            Files.write(folder.resolve("place"), Arrays.copyOf(whole, length));
            assertThat(SpoolPosition.load(folder)).isEqualTo(new SpoolPosition("", 0, List.of()));
        }
    }
}
