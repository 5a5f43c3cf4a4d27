package io.meerkat.system.load;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.system.deployment.Release;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** {@code meerkat backtest} on simulated CSV files in time order, from the start of the process to its end. */
final class BacktestSpeed {
    private static final int ROWS = 5_000_000;
    private static final int ROADS = 1000;
    private static final int ROUNDS = 3;
    private static final String NOISE = "noise.csv";
    private static final String JAMS = "jams.csv";
    private static final String INPUT = """
            {kind: input, name: roads, type: traffic, source: "{road}", time: "{time}"}
            ---
            """;
    private static final String PATTERN = """
            kind: rule
            name: slow
            pattern: [{name: slow, type: traffic, where: speed < %s && intensity < 130, times: 3, repeatContiguity: strict}]
            """;
    private static final String TABLE = """
            {kind: table, name: limits, rows: limits.csv}
            ---
            """;
    private static final String THRESHOLDS = """
            {kind: model, name: road, type: traffic, features: [speed, intensity]}
            ---
            {kind: rule, name: jam, type: traffic, when: 'speed < threshold("road").speed', for: 5m}
            """;
    private static final String NORMAL = """
            {kind: model, name: road, type: traffic, features: [speed, intensity], method: normal}
            ---
            {kind: rule, name: odd, type: traffic, when: 'unusual("road") > 1'}
            """;

    private final Path folder;

    /** One row of the table, with the seconds and the count of composite events of each round. */
    private record Case(
            Release release, String name, String definitions, String file, List<Double> seconds, List<Long> results) {
        Case(Release release, String name, String definitions, String file) {
            this(release, name, definitions, file, new ArrayList<>(), new ArrayList<>());
        }

        double median() {
            return seconds.stream().sorted().toList().get(seconds.size() / 2);
        }
    }

    private BacktestSpeed(Path folder) {
        this.folder = folder;
    }

    static void run() {
        try {
            new BacktestSpeed(Files.createDirectories(Report.FOLDER.resolve("backtest"))).measure();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void measure() throws IOException {
        long matches = writeNoise();
        writeJams();
        Files.writeString(
                folder.resolve("limits.csv"),
                IntStream.range(0, ROADS)
                        .mapToObj(road -> "k" + road + ",43\n")
                        .collect(Collectors.joining("", "source,limit\n", "")));
        List<Case> cases = new ArrayList<>();
        Release.measured().forEach(release -> cases.add(new Case(release, "W1's rule", PATTERN.formatted(43), NOISE)));
        Case reference = cases.get(cases.size() - 1);
        cases.add(new Case(
                Release.THIS, "The same, with its limit from a table", TABLE + PATTERN.formatted("limit"), NOISE));
        cases.add(new Case(Release.THIS, "A model of normal", NORMAL, JAMS));
        cases.add(new Case(Release.THIS, "Learned thresholds", THRESHOLDS, JAMS));
        // The cases take turns, so that a slow minute does not fall on one of them.
        for (int round = 0; round < ROUNDS; round++) {
            for (Case each : cases) {
                time(each);
            }
        }

        Report.table("Release", "Definitions", "Composite events", "Seconds, median of 3", "Rows a second", "Ratio");
        for (Case each : cases) {
            long results = each.results().get(0);
            assertThat(each.results()).containsOnly(each.file().equals(NOISE) ? matches : results);
            assertThat(results).isPositive();
            Report.row(
                    each.release().name(),
                    each.name(),
                    results,
                    each.median(),
                    ROWS / each.median(),
                    reference.median() / each.median());
        }
        Files.delete(folder.resolve(NOISE));
        Files.delete(folder.resolve(JAMS));
    }

    /** Returns how many matches the file holds. */
    private long writeNoise() throws IOException {
        var random = new Random(1);
        int[] slowInARow = new int[ROADS];
        long matches = 0;
        try (Writer out = open(NOISE)) {
            for (int row = 0; row < ROWS; row++) {
                int tenths = random.nextInt(860);
                int intensity = random.nextInt(325);
                int road = row % ROADS;
                write(out, row, tenths, intensity);
                slowInARow[road] = tenths < 430 && intensity < 130 ? slowInARow[road] + 1 : 0;
                matches += slowInARow[road] > 0 && slowInARow[road] % 3 == 0 ? 1 : 0;
            }
        }
        return matches;
    }

    /** Gives models something to learn: a road jams about every three hours, for about twenty minutes. */
    private void writeJams() throws IOException {
        var random = new Random(1);
        boolean[] jammed = new boolean[ROADS];
        try (Writer out = open(JAMS)) {
            for (int row = 0; row < ROWS; row++) {
                int road = row % ROADS;
                jammed[road] ^= random.nextDouble() < (jammed[road] ? 0.05 : 0.005);
                double tenths = jammed[road] ? random.nextGaussian(250, 80) : random.nextGaussian(800, 60);
                double intensity = jammed[road] ? random.nextGaussian(100, 25) : random.nextGaussian(250, 30);
                write(out, row, (int) Math.max(0, tenths), (int) Math.max(0, intensity));
            }
        }
    }

    private Writer open(String file) throws IOException {
        Writer out = Files.newBufferedWriter(folder.resolve(file));
        out.write("time,road,speed,intensity\n");
        return out;
    }

    private static void write(Writer out, int row, int tenths, int intensity) throws IOException {
        out.write(Instant.ofEpochSecond(1_600_000_000L + row / ROADS * 60L) + ",k" + row % ROADS + "," + tenths / 10
                + "." + tenths % 10 + "," + intensity + "\n");
    }

    private void time(Case each) throws IOException {
        Files.writeString(folder.resolve("rules.yaml"), INPUT + each.definitions());
        Path output = folder.resolve("results.jsonl");
        Path errors = folder.resolve("errors");
        long start = System.nanoTime();
        Process process = new ProcessBuilder(
                        each.release().launcher().toString(), "backtest", "--json", "-f", "rules.yaml", each.file())
                .directory(folder.toFile())
                .redirectOutput(output.toFile())
                .redirectError(errors.toFile())
                .start();
        int exit = process.onExit().join().exitValue();
        each.seconds().add((System.nanoTime() - start) / 1e9);
        assertThat(Files.readString(errors)).contains(ROWS + " events from");
        assertThat(exit).isZero();
        try (Stream<String> lines = Files.lines(output)) {
            each.results().add(lines.count());
        }
    }
}
