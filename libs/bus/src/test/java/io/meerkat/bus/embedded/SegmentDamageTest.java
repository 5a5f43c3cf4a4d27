package io.meerkat.bus.embedded;

import static io.meerkat.bus.Recorder.publish;
import static io.meerkat.bus.Recorder.reading;
import static io.meerkat.storage.SegmentLog.SEGMENT_HEAD_BYTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.bus.Bookmark;
import io.meerkat.bus.Bus;
import io.meerkat.bus.Recorder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.lifecycle.AfterTry;
import net.jqwik.api.lifecycle.BeforeTry;

class SegmentDamageTest {
    private static final String END = "the end";

    private Path folder;
    private Path segment;

    @BeforeTry
    void makeFolder() throws IOException {
        folder = Files.createTempDirectory("meerkat-log");
        segment = folder.resolve("log/0000000000000000000.segment");
    }

    @AfterTry
    void deleteFolder() throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }

    @Provide
    Arbitrary<List<String>> messages() {
        return Arbitraries.strings()
                .alpha()
                .ofMinLength(1)
                .ofMaxLength(200)
                .list()
                .ofMinSize(1)
                .ofMaxSize(8);
    }

    @Property(tries = 60, seed = "1")
    void aTornWriteCostsOnlyTheRecordsThatItReached(
            @ForAll("messages") List<String> messages,
            @ForAll @IntRange(max = 100_000) int place,
            @ForAll boolean zeroFilled)
            throws IOException {
        byte[] whole = store(messages);
        int cut = SEGMENT_HEAD_BYTES + place % (whole.length - SEGMENT_HEAD_BYTES);
        Files.write(segment, Arrays.copyOf(Arrays.copyOf(whole, cut), zeroFilled ? whole.length + 100 : cut));

        Recorder reader = reopenAndReadToTheEnd();

        assertThat(reader.texts()).isEqualTo(withEnd(messages.subList(0, recordAt(cut, messages))));
        assertThat(reader.gaps()).isEmpty();
    }

    @Property(tries = 60, seed = "2")
    void aFlippedBitCostsOneRecordAndIsReported(
            @ForAll("messages") List<String> messages,
            @ForAll @IntRange(max = 100_000) int place,
            @ForAll @IntRange(max = 7) int bit)
            throws IOException {
        byte[] bytes = store(messages);
        int position = SEGMENT_HEAD_BYTES + place % (bytes.length - SEGMENT_HEAD_BYTES);
        bytes[position] ^= (byte) (1 << bit);
        Files.write(segment, bytes);

        Recorder reader = reopenAndReadToTheEnd();

        var spared = new ArrayList<>(messages);
        spared.remove(recordAt(position, messages));
        assertThat(reader.texts()).isEqualTo(withEnd(spared));
        assertThat(reader.gaps()).singleElement().asString().contains(segment + " is damaged from byte");
    }

    private byte[] store(List<String> messages) throws IOException {
        try (Bus bus = EmbeddedBus.open(folder)) {
            publish(bus, messages);
        }
        return Files.readAllBytes(segment);
    }

    private Recorder reopenAndReadToTheEnd() {
        try (Bus bus = EmbeddedBus.open(folder)) {
            publish(bus, END);
            Recorder reader = reading(bus, Bookmark.START);
            reader.awaits(END);
            return reader;
        }
    }

    private static int recordAt(int position, List<String> messages) {
        int index = -1;
        for (int start = SEGMENT_HEAD_BYTES; start <= position; ) {
            start += TopicLog.OVERHEAD_BYTES + messages.get(++index).length();
        }
        return index;
    }

    private static List<String> withEnd(List<String> messages) {
        return Stream.concat(messages.stream(), Stream.of(END)).toList();
    }
}
