package io.meerkat.standalone.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.meerkat.model.definition.SiteCalendar;
import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Reading;
import io.meerkat.standalone.cli.Terminal;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MergedReadingsTest {
    private static final DataFiles READER = new DataFiles(
            null,
            SiteCalendar.NONE,
            false,
            new Terminal(OutputStream.nullOutputStream(), OutputStream.nullOutputStream()));

    @TempDir
    Path dir;

    private record Row(String source, int second) {
        String json() {
            return "{\"type\": \"t\", \"source\": \"%s\", \"time\": %d}".formatted(source, 1_700_000_000 + second);
        }
    }

    @Test
    void givesWhatAStableSortOfAllTheRowsWouldWhetherFilesAreKeptStreamedOrSorted() throws IOException {
        var random = new Random(7);
        for (int round = 0; round < 40; round++) {
            List<Path> files = new ArrayList<>();
            List<Row> all = new ArrayList<>();
            for (int file = random.nextInt(4); file >= 0; file--) {
                IntStream seconds = random.ints(List.of(1, 30, 256, 512, 900).get(random.nextInt(5)), 0, 200);
                List<Row> rows = new ArrayList<>();
                (random.nextBoolean() ? seconds.sorted() : seconds)
                        .forEachOrdered(second -> rows.add(new Row("r" + (all.size() + rows.size()), second)));
                all.addAll(rows);
                files.add(write(file + ".jsonl", rows));
            }
            all.sort(Comparator.comparingInt(Row::second));

            assertThat(sources(new MergedReadings(
                            files, READER, random.nextInt(100_000), 1 + random.nextInt(50_000), each -> {})))
                    .as("round " + round)
                    .isEqualTo(all.stream().map(Row::source).toList());
        }
    }

    @Test
    void whatIsAppendedAfterTheFirstPassIsLeftAlone() throws IOException {
        Path file = write("log.jsonl", List.of(new Row("a", 1), new Row("b", 2)));
        var order = new MergedReadings(List.of(file), READER, 0, 1, each -> {});

        Files.writeString(file, new Row("c", 0).json() + "\n{\"half", StandardOpenOption.APPEND);

        assertThat(sources(order)).containsExactly("a", "b");
    }

    @Test
    void aFileThatIsReplacedMeanwhileIsReported() throws IOException {
        var order = new MergedReadings(
                List.of(write("log.jsonl", List.of(new Row("a", 1), new Row("b", 2)))), READER, 0, 1, each -> {});

        write("log.jsonl", List.of(new Row("a", 1)));

        assertThatThrownBy(() -> sources(order)).hasMessageContaining("log.jsonl: the file changed");
    }

    @Test
    void aFewLargeReadingsAreNotKeptInMemory() throws IOException {
        String large = "{\"type\": \"t\", \"source\": \"a\", \"time\": 1700000000, \"samples\": [" + "1,".repeat(4_000)
                + "1]}\n";
        Path file = Files.writeString(dir.resolve("log.jsonl"), large.repeat(400));
        var order = new MergedReadings(List.of(file), READER, MergedReadings.KEPT_BYTES, 1, each -> {});

        Files.writeString(file, large);

        assertThatThrownBy(() -> sources(order)).hasMessageContaining("the file changed");
    }

    @Test
    void onlyAFewLargeReadingsAreReadAhead() {
        var large = new Reading(null, "t", "a", 0L, Fields.of(Map.of("text", "x".repeat(100_000))));
        var made = new AtomicInteger();
        try (var readings = new ReadAhead(consumer -> IntStream.range(0, 5_000).forEach(unused -> {
            made.incrementAndGet();
            consumer.accept(large);
        }))) {
            readings.next();

            assertThat(made).hasValueLessThan(50);
        }
    }

    private Path write(String name, List<Row> rows) throws IOException {
        return Files.write(dir.resolve(name), rows.stream().map(Row::json).toList());
    }

    private static List<String> sources(MergedReadings order) {
        List<String> sources = new ArrayList<>();
        try (order) {
            order.forEachWhile(reading -> sources.add(reading.source()));
        }
        return sources;
    }
}
