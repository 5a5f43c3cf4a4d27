package io.meerkat.replication.backup;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import io.meerkat.model.BadInputException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

class BackupFileTest implements AutoCloseable {
    private static final List<byte[]> SAMPLE = List.of("rules\n".getBytes(UTF_8), new byte[0], new byte[300]);

    private final FileSystem disk = Jimfs.newFileSystem(Configuration.unix());
    private final Path file = disk.getPath("/farm.backup");

    private byte[] write(List<byte[]> states) throws IOException {
        try (var writer = new BackupWriter(file, "granja-ñ", 1234)) {
            for (int i = 0; i < states.size(); i++) {
                writer.add("barn." + i, Files.write(disk.getPath("/state"), states.get(i)));
            }
            writer.finish();
        }
        return Files.readAllBytes(file);
    }

    private void assertRefused(byte[] content, String why) throws IOException {
        Files.write(file, content);
        assertThatThrownBy(() -> BackupFile.open(file))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("farm.backup", why);
    }

    @Property(tries = 50, seed = "1")
    void everyPartComesBackAsItWas(@ForAll @Size(min = 1, max = 5) List<byte[]> states) throws IOException {
        write(states);

        BackupFile archive = BackupFile.open(file);

        assertThat(archive.site()).isEqualTo("granja-ñ");
        assertThat(archive.takenAt()).isEqualTo(1234);
        assertThat(archive.services()).containsExactly("barn");
        for (int i = 0; i < states.size(); i++) {
            try (InputStream in = archive.read("barn." + i)) {
                assertThat(in.readAllBytes()).isEqualTo(states.get(i));
            }
        }
    }

    @Example
    void aCutOrAFlippedBitAnywhereIsRefused() throws IOException {
        byte[] whole = write(SAMPLE);
        for (int place = 1; place < whole.length; place++) {
            assertRefused(Arrays.copyOf(whole, place), "cut short");
            byte[] flipped = whole.clone();
            flipped[place] ^= (byte) (1 << (place % 8));
            assertRefused(flipped, place > BackupFile.TITLE.length() + 1 ? "damaged" : "");
        }
        assertRefused(Arrays.copyOf(whole, whole.length + 1), "damaged");
    }

    @Property(tries = 300, seed = "2")
    void nonsenseUnderARightChecksumIsRefusedOrReadAndNeverCrashes(
            @ForAll @IntRange(min = 17, max = 10_000) int place, @ForAll byte value) throws IOException {
        byte[] bytes = write(SAMPLE);
        int end = bytes.length - 32;
        bytes[place % end] = value;
        System.arraycopy(BackupFile.newDigest().digest(Arrays.copyOf(bytes, end)), 0, bytes, end, 32);
        Files.write(file, bytes);

        try {
            assertThat(BackupFile.open(file).services()).isNotEmpty();
        } catch (BadInputException e) {
            assertThat(e).hasMessageContaining("farm.backup");
        }
    }

    @Example
    void otherFilesAreNamedForWhatTheyAre() throws IOException {
        String text = new String(write(SAMPLE), ISO_8859_1);

        assertRefused(text.replace("backup 1\n", "backup 2\nnew").getBytes(ISO_8859_1), "format 2, which only a later");
        assertRefused(text.replace("\n", "\r\n").getBytes(ISO_8859_1), "damaged");
        assertRefused(text.getBytes(UTF_16), "took it for text");
        assertRefused(new byte[0], "is empty");
        assertRefused(new byte[] {0x1f, (byte) 0x8b, 8, 0}, "unpack it first");
        assertRefused("{\"status\": 401}".getBytes(UTF_8), "an error that was saved");
        assertRefused("kind: rule".getBytes(UTF_8), "is not a Meerkat backup");
        assertThatThrownBy(() -> BackupFile.open(disk.getPath("/"))).hasMessageContaining("is not a file");
        assertThatThrownBy(() -> BackupFile.open(disk.getPath("/gone"))).hasMessageContaining("no such file");
    }

    @Override
    public void close() throws IOException {
        disk.close();
    }
}
