package io.meerkat.benchmarks.engines;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

/** The passes that JMH has timed. Each call of {@link #measure} is a fresh JVM. */
final class Timings {
    private static final String[] JVM = {"-XX:+UseSerialGC", "-Xms2g", "-Xmx2g", "-XX:+AlwaysPreTouch"};

    /** Each pass has a new engine, and the compiler takes some six of them to settle. */
    private static final int WARM_PASSES = 10;

    /** An engine that takes longer for a pass warms up within the first. */
    static final double LONG_PASS_SECONDS = 2.5;

    /** The compiler counts calls, so a short stream needs more passes. */
    private static final double WARM_EVENTS = 4e6;

    private static final double MOST_WARM_SECONDS = 20;
    private static final int FEWEST_PASSES = 2;
    private static final int MOST_PASSES = 40;

    record Cell(String engine, Trial trial) {
        @Override
        public String toString() {
            return engine + " on " + trial.name();
        }
    }

    /** Of one pass. The time is rough, and includes the set-up. */
    record Length(long events, double seconds) {}

    private record Timing(double nanosPerEvent, double bytesPerEvent) {}

    private final Map<Cell, List<Timing>> timings = new HashMap<>();

    void measure(Cell cell, Length length) {
        double wanted = Math.min(WARM_EVENTS / length.events(), MOST_WARM_SECONDS / length.seconds());
        int passes = length.seconds() > LONG_PASS_SECONDS
                ? FEWEST_PASSES
                : (int) Math.max(WARM_PASSES, Math.min(MOST_PASSES, wanted));
        var options = new OptionsBuilder()
                .include(TimedPass.class.getName())
                .param("engine", cell.engine())
                .param("trial", cell.trial().name())
                .warmupIterations(passes)
                .measurementIterations(Math.max(FEWEST_PASSES, passes / 2))
                .forks(1)
                .jvmArgs(JVM)
                .shouldFailOnError(true)
                .verbosity(VerboseMode.SILENT);
        try {
            new Runner(options.build())
                    .runSingle()
                    .getAggregatedResult()
                    .getIterationResults()
                    .forEach(pass -> timings.computeIfAbsent(cell, unused -> new ArrayList<>())
                            .add(timing(pass)));
        } catch (RunnerException e) {
            throw new IllegalStateException(cell + " failed", e);
        }
    }

    double eventsASecond(Cell cell) {
        return 1e9 / median(cell, Timing::nanosPerEvent);
    }

    double bytesAnEvent(Cell cell) {
        return median(cell, Timing::bytesPerEvent);
    }

    private static Timing timing(IterationResult pass) {
        double events = counter(pass, "events");
        return new Timing(pass.getPrimaryResult().getScore() / events, counter(pass, "bytes") / events);
    }

    private static double counter(IterationResult pass, String name) {
        return requireNonNull(pass.getSecondaryResults().get(name)).getScore();
    }

    private double median(Cell cell, ToDoubleFunction<Timing> figure) {
        double[] sorted = timings.getOrDefault(cell, List.of()).stream()
                .mapToDouble(figure)
                .sorted()
                .toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }
}
