package io.meerkat.system.load;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.system.deployment.Installed;
import io.meerkat.system.deployment.Release;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** What it takes to start {@code up} and two short commands, through each release's own launcher. The releases take turns. */
final class StartCost {
    private static final int ROUNDS = 2;
    private static final String READY = "Meerkat is ready at ";
    private static final Path EXAMPLE = Release.THIS.checkout().resolve("examples/cold-room");

    private final List<Release> releases = Release.measured();

    /** By measure, and then by release, the figure of each round. */
    private final Map<String, Map<Release, List<Double>>> figures = new LinkedHashMap<>();

    void run() {
        Map<Release, Installed> copies = new LinkedHashMap<>();
        releases.forEach(release -> copies.put(release, new Installed(release, "bench/" + release.folder("start"))));
        copies.forEach((release, copy) -> {
            start("First start", release, copy, List.of(), false);
            long stopped = System.nanoTime();
            copy.awaitRehearsal();
            System.err.printf(
                    Locale.ROOT,
                    "%s: work in the background went on for %.0f s more.%n",
                    release.name(),
                    since(stopped));
        });
        for (int round = 0; round < ROUNDS; round++) {
            copies.forEach((release, copy) -> start("Later start", release, copy, List.of(), true));
        }
        copies.forEach(
                (release, copy) -> start("Later start with the unit's flags", release, copy, copy.unitFlags(), false));
        report();
    }

    private void start(String name, Release release, Installed copy, List<String> flags, boolean withCommands) {
        try {
            long begun = System.nanoTime();
            Process up = launch(copy, flags, "up", "--port", "0", "--data-dir", "data")
                    .start();
            try {
                String url = up.inputReader()
                        .lines()
                        .filter(line -> line.startsWith(READY))
                        .findFirst()
                        .orElseThrow(() -> new IllegalStateException("it has not started: see " + errorsOf(copy)))
                        .substring(READY.length());
                add(name + ": CPU until ready", release, cpuSeconds(up.pid(), 0));
                add(name + ": time until ready", release, since(begun));
                // Hibernate starts after the port has opened, and this waits for it.
                try (var answer = URI.create(url + "/api/v1/executions").toURL().openStream()) {
                    answer.readAllBytes();
                }
                add(name + ": CPU until history answers", release, cpuSeconds(up.pid(), 0));
                if (withCommands) {
                    command(release, copy, "get", "rules", "--url", url);
                    command(release, copy, "backtest", "-f", EXAMPLE.toString(), EXAMPLE + "/simulated.csv");
                }
            } finally {
                up.destroy();
                up.onExit().join();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void command(Release release, Installed copy, String... arguments) throws IOException {
        long self = ProcessHandle.current().pid();
        double before = cpuSeconds(self, 2);
        Process command = launch(copy, List.of(), arguments)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
        assertThat(command.onExit().join().exitValue())
                .as("see " + errorsOf(copy))
                .isZero();
        add("`" + arguments[0] + "`: CPU", release, cpuSeconds(self, 2) - before);
    }

    private static ProcessBuilder launch(Installed copy, List<String> flags, String... arguments) {
        var builder = new ProcessBuilder(Stream.concat(Stream.of(copy.launcher().toString()), Stream.of(arguments))
                        .toList())
                .directory(copy.launcher().getParent().toFile())
                .redirectError(ProcessBuilder.Redirect.appendTo(errorsOf(copy).toFile()));
        builder.environment().keySet().removeIf(name -> name.matches("(SPRING|SERVER|MANAGEMENT|MEERKAT)_.*"));
        builder.environment().putAll(Installed.variables(flags));
        return builder;
    }

    private static Path errorsOf(Installed copy) {
        return copy.launcher().resolveSibling("errors.log");
    }

    /**
     * Linux keeps four counts, in hundredths of a second: the process's own user and system time, and then those of its children
     * that have ended. This adds all but the first few, so that a launcher's own work counts too.
     */
    private static double cpuSeconds(long pid, int skipped) throws IOException {
        String status = Files.readString(Path.of("/proc/" + pid, "stat"));
        return Stream.of(status.substring(status.lastIndexOf(')') + 2).split(" "))
                        .skip(11)
                        .limit(4)
                        .skip(skipped)
                        .mapToLong(Long::parseLong)
                        .sum()
                / 100.0;
    }

    private static double since(long nanos) {
        return (System.nanoTime() - nanos) / 1e9;
    }

    private void add(String measure, Release release, double seconds) {
        figures.computeIfAbsent(measure, unused -> new LinkedHashMap<>())
                .computeIfAbsent(release, unused -> new ArrayList<>())
                .add(seconds);
    }

    private void report() {
        Report.table(Stream.of(
                        Stream.of("Seconds"),
                        releases.stream().map(Release::name),
                        Stream.of("Ratio").limit(releases.size() - 1))
                .flatMap(columns -> columns)
                .toArray(String[]::new));
        figures.forEach((measure, byRelease) -> {
            double[] means = byRelease.values().stream()
                    .mapToDouble(rounds ->
                            rounds.stream().mapToDouble(each -> each).average().orElseThrow())
                    .toArray();
            Stream<String> cells = DoubleStream.concat(
                            DoubleStream.of(means),
                            DoubleStream.of(means).skip(1).map(other -> means[0] / other))
                    .mapToObj(figure -> String.format(Locale.ROOT, "%.2f", figure));
            Report.row(Stream.concat(Stream.of(measure), cells).toArray());
        });
    }
}
