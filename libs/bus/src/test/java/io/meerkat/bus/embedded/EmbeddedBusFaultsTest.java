package io.meerkat.bus.embedded;

import static io.meerkat.bus.Recorder.eventually;
import static io.meerkat.bus.Recorder.numbered;
import static io.meerkat.bus.Recorder.publish;
import static io.meerkat.bus.Recorder.reading;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import io.meerkat.bus.Bookmark;
import io.meerkat.bus.Bus;
import io.meerkat.bus.BusUnavailableException;
import io.meerkat.bus.Delivery;
import io.meerkat.bus.Topic;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(180)
class EmbeddedBusFaultsTest {
    private static final EmbeddedBus.Options ONE_MESSAGE_A_FILE = new EmbeddedBus.Options(1, 1 << 20, true);

    @TempDir
    Path folder;

    @Test
    void aFullDiskFailsThePublishAndIsAnOutageUntilThereIsRoom() throws IOException {
        try (FileSystem disk = Jimfs.newFileSystem(
                Configuration.unix().toBuilder().setMaxSize(4 << 20).build())) {
            Path home = disk.getPath("/bus");
            try (Bus bus = EmbeddedBus.open(home)) {
                var reader = reading(bus, Bookmark.START);
                publish(bus, "before");

                // There is room for a part of the message.
                Path ballast = Files.write(disk.getPath("/ballast"), new byte[3 << 20]);
                assertThatThrownBy(() -> publish(bus, "refused".repeat(200_000)))
                        .hasCauseInstanceOf(BusUnavailableException.class);
                assertThat(bus.outage()).get().asString().contains("out of disk space", home.toString());

                Files.delete(ballast);
                eventually().until(() -> bus.outage().isEmpty());
                publish(bus, "after");
                assertThat(reader.textsOnceItHas("after")).containsExactly("before", "after");
            }
            try (Bus bus = EmbeddedBus.open(home)) {
                var reader = reading(bus, Bookmark.START);
                assertThat(reader.textsOnceItHas("after")).containsExactly("before", "after");
                assertThat(reader.gaps()).isEmpty();
            }
        }
    }

    @Test
    void theLogOfTheFirstReleaseIsReadWholeAndContinuedInTheSameEpoch() throws IOException {
        Path releases = Path.of(System.getProperty("meerkat.root"), "verification/system-tests/src/test/releases");
        try (FileSystem zip = FileSystems.newFileSystem(releases.resolve("0.1.0/up.zip"))) {
            Files.createDirectory(segment(0).getParent());
            Files.copy(zip.getPath("data/bus/log/0000000000000000000.segment"), segment(0));
        }

        try (Bus bus = EmbeddedBus.open(folder)) {
            publish(bus, "new");
            var reader = reading(bus, Bookmark.START);

            assertThat(reader.textsOnceItHas("new").subList(0, 119)).allMatch(text -> text.startsWith("{\"format\":1"));
            assertThat(reader.deliveries()).hasSize(120).allMatch(each -> each.epoch() == 1_798_228_525_945L);
            assertThat(reader.gaps()).isEmpty();
        }
    }

    @Test
    void aMissingFileIsAGap() throws IOException {
        storeOneToAFile("one", "two", "three");

        Files.delete(segment(1));

        try (Bus bus = EmbeddedBus.open(folder)) {
            var reader = reading(bus, Bookmark.START);
            assertThat(reader.textsOnceItHas("three")).containsExactly("one", "three");
            assertThat(reader.gaps()).singleElement().asString().contains("Offsets 1 to 1", "missing or damaged");
        }
    }

    @Test
    void aDamagedLastRecordIsAGapEvenIfTheNextGoesIntoANewFile() throws IOException {
        storeOneToAFile("one", "two");
        overwrite(segment(1), Files.size(segment(1)) - 1, '?');

        storeOneToAFile("three");

        try (Bus bus = EmbeddedBus.open(folder)) {
            var reader = reading(bus, Bookmark.START);
            assertThat(reader.textsOnceItHas("three")).containsExactly("one", "three");
            assertThat(reader.gaps()).singleElement().asString().contains("damaged");
        }
    }

    @Test
    void aReaderAheadOfAShortenedLogGetsOnlyWhatIsNew() throws IOException {
        storeOneToAFile("one", "two", "three", "four");
        Delivery four;
        try (Bus bus = EmbeddedBus.open(folder)) {
            four = reading(bus, Bookmark.START).awaits("four");
        }
        Files.delete(segment(3));
        Files.delete(segment(2));

        try (Bus bus = EmbeddedBus.open(folder)) {
            var reader = reading(bus, four.bookmark());
            publish(bus, "five");

            assertThat(reader.textsOnceItHas("five")).containsExactly("five");
            assertThat(reader.awaits("five").epoch()).isGreaterThan(four.epoch());
            assertThat(reader.gaps()).singleElement().asString().contains("shortened");
        }
    }

    @Test
    void theEpochOutlivesTheFirstMessage() {
        try (Bus bus = EmbeddedBus.open(folder, new EmbeddedBus.Options(100, 200, false))) {
            publish(bus, "first");
            Delivery first = reading(bus, Bookmark.START).awaits("first");
            numbered("m", 50).forEach(text -> publish(bus, text));

            var late = reading(bus, Bookmark.START);

            assertThat(late.awaits("m49").epoch()).isEqualTo(first.epoch());
            assertThat(late.texts()).hasSizeLessThan(10);
            assertThat(late.gaps()).singleElement().asString().contains("Retention");
        }
    }

    @Test
    void aFileFromANewerReleaseIsRefusedAndLeftAlone() throws IOException {
        storeOneToAFile("one");
        byte[] current = Files.readAllBytes(segment(0));
        ByteBuffer newer = ByteBuffer.wrap(current.clone()).putInt(4, 3);
        var crc = new CRC32C();
        crc.update(newer.array(), 0, 16);
        Files.write(segment(0), newer.putInt(16, (int) crc.getValue()).array());

        assertThatThrownBy(() -> EmbeddedBus.open(folder)).hasMessageContainingAll("format 3", "newer Meerkat");

        assertThat(segment(0)).hasBinaryContent(newer.array());
        Files.write(segment(0), current);
        EmbeddedBus.open(folder).close();
    }

    @Test
    void aFolderInUseIsRefusedToThisProcessAndStillToAnother() throws Exception {
        try (Bus bus = EmbeddedBus.open(folder)) {
            assertThatThrownBy(() -> EmbeddedBus.open(folder.resolve("."))).hasMessageContaining("already open");

            Process other = new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "java")
                                    .toString(),
                            "-cp",
                            System.getProperty("java.class.path"),
                            SecondProcess.class.getName(),
                            folder.toString())
                    .redirectErrorStream(true)
                    .start();

            assertThat(new String(other.getInputStream().readAllBytes(), UTF_8)).contains("another Meerkat is using");
            assertThat(other.waitFor()).isNotZero();
            assertThat(bus.outage()).isEmpty();
        }
    }

    @Test
    void anInterruptedPublisherHarmsNobody() {
        try (Bus bus = EmbeddedBus.open(folder, ONE_MESSAGE_A_FILE)) {
            Thread.currentThread().interrupt();
            bus.publish(Topic.LOG, "one".getBytes(UTF_8)).join();
            assertThat(Thread.interrupted()).isTrue();

            publish(bus, "two");

            assertThat(reading(bus, Bookmark.START).textsOnceItHas("two")).containsExactly("one", "two");
        }
    }

    private void storeOneToAFile(String... texts) {
        try (Bus bus = EmbeddedBus.open(folder, ONE_MESSAGE_A_FILE)) {
            publish(bus, List.of(texts));
        }
    }

    private Path segment(long firstOffset) {
        return folder.resolve("log").resolve(String.format(Locale.ROOT, "%019d.segment", firstOffset));
    }

    private static void overwrite(Path path, long position, int value) throws IOException {
        try (var file = new RandomAccessFile(path.toFile(), "rw")) {
            file.seek(position);
            file.write(value);
        }
    }

    static final class SecondProcess {
        private SecondProcess() {}

        public static void main(String[] arguments) {
            EmbeddedBus.open(Path.of(arguments[0])).close();
        }
    }
}
