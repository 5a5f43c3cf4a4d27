package io.meerkat.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AtomicFileTest {
    @TempDir
    Path folder;

    @Test
    void theOldContentStaysUntilAllOfTheNewIsWritten() throws IOException {
        Path file = folder.resolve("not/there/yet");
        AtomicFile.replace(file, out -> out.write('a'));

        AtomicFile.replace(file, out -> {
            out.write('b');
            out.flush();
            assertThat(file).hasContent("a");
        });

        assertThat(file).hasContent("b");
    }

    @Test
    void aWriterThatFailsLeavesTheFileAndNoDraft() throws IOException {
        Path file = Files.writeString(folder.resolve("file"), "old");

        assertThatThrownBy(() -> AtomicFile.replace(file, out -> {
                    out.write(new byte[100_000]);
                    throw new IllegalStateException("halfway");
                }))
                .hasMessage("halfway");

        assertThat(Logs.files(folder)).containsExactly(file);
        assertThat(file).hasContent("old");
    }

    @Test
    void aDraftThatWasWrittenElsewhereTakesTheFilesPlace() throws IOException {
        Path file = Files.writeString(folder.resolve("file"), "old");

        AtomicFile.commit(Files.writeString(folder.resolve("download"), "new"), file);

        assertThat(Logs.files(folder)).containsExactly(file);
        assertThat(file).hasContent("new");
    }
}
