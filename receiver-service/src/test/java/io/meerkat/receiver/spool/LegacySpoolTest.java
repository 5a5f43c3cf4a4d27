package io.meerkat.receiver.spool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import io.meerkat.host.CannotStartException;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** On the spool that release 0.1.0 left: 19 entries that the log was known to have, and a file of 5 more. */
class LegacySpoolTest {
    private static final String FIRST = "000000000000000000.spool";
    private static final String SECOND = "000000000000004475.spool";

    private final FileSystem disk = Jimfs.newFileSystem(Configuration.unix().toBuilder()
            .setBlockSize(100)
            .setMaxSize(100_000)
            .build());
    private final Path folder = disk.getPath("/spool");

    @BeforeEach
    void unpack() throws IOException {
        Path releases = Path.of(System.getProperty("meerkat.root"), "verification/system-tests/src/test/releases");
        Files.createDirectory(folder);
        try (FileSystem zip = FileSystems.newFileSystem(releases.resolve("0.1.0/services.zip"))) {
            for (String name : List.of(FIRST, SECOND, "place")) {
                Files.copy(zip.getPath("receiver/receiver/spool", name), folder.resolve(name));
            }
        }
    }

    @AfterEach
    void closeDisk() throws IOException {
        disk.close();
    }

    private Spool open() {
        return new Spool(folder, true, SpoolPosition.load(folder).logged());
    }

    private List<String> entriesFrom(long position) throws IOException {
        try (Spool spool = open()) {
            Spool.Chunk chunk = spool.read(position, 1 << 20);
            assertThat(chunk.damaged()).isZero();
            return chunk.entries().stream()
                    .map(entry -> new String(entry, UTF_8))
                    .toList();
        }
    }

    @Test
    void everyEntryIsKeptAndThePlaceStillSaysWhichTheLogLacks() throws IOException {
        SpoolPosition place = SpoolPosition.load(folder);
        try (Spool spool = open()) {
            spool.append("new".getBytes(UTF_8), 0);
        }
        place.save(folder);

        assertThat(place.lives()).containsExactly("0d54059658aadef3", "f0acf6eea534b1a8");
        assertThat(SpoolPosition.load(folder)).isEqualTo(place);
        assertThat(entriesFrom(0)).hasSize(25);
        List<String> lacking = entriesFrom(place.logged());
        assertThat(lacking).hasSize(6).endsWith("new");
        assertThat(lacking.get(4)).contains("\"source\":\"spooled\"");
        assertThat(folder).isDirectoryNotContaining("glob:**.spool");
    }

    @Test
    void theEntriesCanBeReadOneAtATime() throws IOException {
        int count = 0;
        try (Spool spool = open()) {
            for (long at = spool.start(); at < spool.end(); count++) {
                Spool.Chunk chunk = spool.read(at, 1);
                assertThat(chunk.entries()).hasSize(1);
                at = chunk.to();
            }
        }
        assertThat(count).isEqualTo(24);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 100, 1_000, 4_000})
    void aConversionThatRanOutOfRoomIsTakenUpAgainAndRepeatsNothing(int room) throws IOException {
        long free = Files.getFileStore(folder).getUsableSpace();
        Path ballast = Files.write(disk.getPath("/ballast"), new byte[(int) free - room]);
        assertThatThrownBy(this::open).isInstanceOf(CannotStartException.class);

        Files.delete(ballast);

        assertThat(entriesFrom(0)).hasSize(24).doesNotHaveDuplicates();
        assertThat(entriesFrom(SpoolPosition.load(folder).logged())).hasSize(5);
    }

    @Test
    void damageCostsOnlyItsOwnEntry() throws IOException {
        byte[] bytes = Files.readAllBytes(folder.resolve(FIRST));
        bytes[1_000] ^= 1;
        Files.write(folder.resolve(FIRST), bytes);

        assertThat(entriesFrom(0)).hasSize(23);
    }
}
