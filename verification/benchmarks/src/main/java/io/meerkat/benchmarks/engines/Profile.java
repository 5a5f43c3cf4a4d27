package io.meerkat.benchmarks.engines;

import java.util.Locale;

/** Runs Meerkat on one workload again and again in this JVM, for a profiler. Arguments: a name, and optionally passes. */
public final class Profile {
    private static final int PASSES = 50;

    private Profile() {}

    public static void main(String[] arguments) {
        if (arguments.length == 0) {
            throw new IllegalArgumentException("name a workload, such as W5 or RANGE_1000");
        }
        Trial trial = Trial.named(arguments[0]);
        int count = arguments.length > 1 ? Integer.parseInt(arguments[1]) : PASSES;
        Tally expected = trial.result();
        Passes<?> passes = Passes.of(new Meerkat(), trial.make());
        // Otherwise the first collections of a pass would pay for moving its input.
        System.gc();
        for (int i = 0; i < count; i++) {
            Passes<?>.Pass pass = passes.begin();
            long start = System.nanoTime();
            pass.run();
            double nanos = (System.nanoTime() - start) / (double) passes.events();
            Tally tally = pass.finish();
            System.out.printf(
                    Locale.ROOT, "%,.0f ns an event%s%n", nanos, tally.equals(expected) ? "" : ", but gave " + tally);
        }
    }
}
