package io.meerkat.storage;

import static io.meerkat.storage.Logs.readFrom;
import static io.meerkat.storage.Logs.records;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On a segment that release 0.1.0 wrote. */
class FirstFormatTest {
    private static final String NAME = "0000000000000000000.segment";
    private static final int RECORDS = 119;

    @TempDir
    Path folder;

    private byte[] written;

    @BeforeEach
    void unpack() throws IOException {
        Path zip =
                Path.of(System.getProperty("meerkat.root"), "verification/system-tests/src/test/releases/0.1.0/up.zip");
        try (FileSystem release = FileSystems.newFileSystem(zip)) {
            written = Files.readAllBytes(release.getPath("data/bus/log", NAME));
        }
    }

    /** Opens a log of these bytes, adds a record, and reads all of it after a restart. */
    private List<String> continued(byte[] segment) throws IOException {
        Files.write(folder.resolve(NAME), segment);
        try (SegmentLog log = SegmentLog.open(folder, 1 << 20)) {
            log.append(records("new"));
        }
        try (SegmentLog log = SegmentLog.open(folder, 1 << 20)) {
            return readFrom(log, 0);
        }
    }

    @Test
    void itIsReadWholeAndLeftAsItIsAndTheLogGoesOnInANewFile() throws IOException {
        List<String> read = continued(written);

        assertThat(read).hasSize(RECORDS + 1).endsWith(RECORDS + ":new");
        assertThat(read.get(RECORDS - 1)).endsWith("{\"id\":\"172fd72b4231d95a\"}}");
        assertThat(folder.resolve(NAME)).hasBinaryContent(written);
        try (SegmentLog log = SegmentLog.open(folder, 1 << 20)) {
            assertThat(log.createdAtMillis()).isEqualTo(1_798_228_525_945L);
        }
    }

    @Test
    void itsRecordsOutliveTheHeadThatNamesTheirFormat() throws IOException {
        written[7] = 2;

        assertThat(continued(written)).hasSize(RECORDS + 1);
    }

    @Test
    void itsTornTailIsCut() throws IOException {
        assertThat(continued(Arrays.copyOf(written, written.length - 5)))
                .hasSize(RECORDS)
                .endsWith((RECORDS - 1) + ":new");
    }

    @Test
    void oneWithNoRecordsIsReplaced() throws IOException {
        assertThat(continued(Arrays.copyOf(written, SegmentLog.SEGMENT_HEAD_BYTES)))
                .containsExactly("0:new");
    }
}
