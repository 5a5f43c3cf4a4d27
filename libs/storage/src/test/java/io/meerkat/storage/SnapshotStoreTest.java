package io.meerkat.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SnapshotStoreTest {
    private final FileSystem disk = Logs.diskOf(1024);
    private final Path folder = disk.getPath("/data/state");
    private final Path newest = folder.resolve("snapshot");
    private final SnapshotStore store = new SnapshotStore(folder);

    @AfterEach
    void closeDisk() throws IOException {
        disk.close();
    }

    private void save(String... texts) throws IOException {
        for (String text : texts) {
            store.save(out -> out.write(text.getBytes(UTF_8)));
        }
    }

    private Optional<String> load() throws IOException {
        return new SnapshotStore(folder).load(in -> new String(in.readAllBytes(), UTF_8));
    }

    @Test
    void theNewestIsLoadedAndTwoAreKept() throws IOException {
        assertThat(load()).isEmpty();
        String large = "c".repeat(200_000);

        save("a", "b", large);

        assertThat(load()).contains(large);
        assertThat(store.sizeBytes()).isEqualTo(200_004);
        assertThat(Logs.files(folder)).containsExactly(newest, folder.resolve("snapshot.previous"));
    }

    @Test
    void aWriterMayCloseItsStream() throws IOException {
        store.save(out -> {
            try (out) {
                out.write('a');
            }
        });

        assertThat(load()).contains("a");
    }

    @Test
    void oneThatIsCutOrDamagedAnywhereIsSetAsideForTheOneBefore() throws IOException {
        save("older", "newer");
        byte[] whole = Files.readAllBytes(newest);
        for (int at = 0; at < whole.length; at++) {
            byte[] flipped = whole.clone();
            flipped[at] ^= 4;
            for (byte[] harmed : new byte[][] {flipped, Arrays.copyOf(whole, at)}) {
                Files.write(newest, harmed);

                assertThat(load()).contains("older");
                assertThat(store.damaged())
                        .singleElement()
                        .satisfies(aside -> assertThat(aside).hasBinaryContent(harmed));
            }
        }
    }

    @Test
    void aLoaderThatRefusesASnapshotLeavesItInPlace() throws IOException {
        save("older", "newer");

        assertThatThrownBy(() -> store.load(in -> {
                    throw new IOException("a later format");
                }))
                .hasMessage("a later format");

        assertThat(load()).contains("newer");
    }

    @Test
    void aFullDiskCostsNeitherSnapshotAndSavingWorksOnceThereIsRoom() throws IOException {
        save("older", "newer");
        Path ballast = Logs.fill(disk);

        assertThatThrownBy(() -> save("refused")).isInstanceOf(IOException.class);
        assertThat(load()).contains("newer");
        assertThat(Logs.files(folder)).hasSize(2);

        Files.delete(ballast);
        save("newest");
        assertThat(load()).contains("newest");
    }
}
