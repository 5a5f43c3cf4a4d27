package io.meerkat.benchmarks.engines;

import static io.meerkat.benchmarks.engines.Markdown.figure;
import static java.util.Objects.requireNonNull;

import io.meerkat.benchmarks.engines.Timings.Cell;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Checks each engine's result on its trials, and then times them in turns. */
final class Measurements {
    /** The others are so far off that drift cannot change their places, and are measured once. */
    static final List<String> RIVALS = List.of(Meerkat.NAME, "Esper");

    /** A machine's speed drifts, so the engines take turns, and their passes are pooled. */
    private static final int ROUNDS = Integer.getInteger("meerkat.bench.rounds", 2);

    /** The cells that gave the right result. */
    private final Map<Cell, Timings.Length> checked = new LinkedHashMap<>();

    /** Throws {@link IllegalStateException} if the result is wrong. */
    void check(Contender<?> contender, Trial trial) {
        checked.computeIfAbsent(new Cell(contender.name(), trial), cell -> {
            Passes<?> passes = Passes.of(contender, trial.make());
            long start = System.nanoTime();
            Tally tally = passes.whole();
            double seconds = (System.nanoTime() - start) / 1e9;
            if (!tally.equals(trial.result())) {
                throw new IllegalStateException(cell + " gave " + tally + " instead of " + trial.result());
            }
            if (seconds > Timings.LONG_PASS_SECONDS && RIVALS.contains(contender.name())) {
                // The first pass may have been long only for loading and compiling, and must not cost an engine its
                // warm-up.
                start = System.nanoTime();
                passes.whole();
                seconds = (System.nanoTime() - start) / 1e9;
            }
            System.err.println(cell + " is right: " + tally);
            return new Timings.Length(passes.events(), seconds);
        });
    }

    Timings time(List<Cell> cells) {
        var timings = new Timings();
        for (int round = 1; round <= ROUNDS; round++) {
            for (Cell cell : cells) {
                Timings.Length length = requireNonNull(checked.get(cell));
                if (round > 1 && (length.seconds() > Timings.LONG_PASS_SECONDS || !RIVALS.contains(cell.engine()))) {
                    continue;
                }
                timings.measure(cell, length);
                System.err.println("Round " + round + ": " + cell + ", " + figure(timings.eventsASecond(cell))
                        + " events a second");
            }
        }
        return timings;
    }
}
