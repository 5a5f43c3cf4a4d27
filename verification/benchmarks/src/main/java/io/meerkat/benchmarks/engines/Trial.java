package io.meerkat.benchmarks.engines;

import java.util.stream.Stream;

/** A workload that can be timed. It has a name, so that another JVM can make it again. */
interface Trial {
    String name();

    Workload make();

    /** What every engine must give. */
    Tally result();

    static Trial named(String name) {
        return Stream.<Trial>concat(Stream.of(Variant.values()), QuietTrial.all())
                .filter(trial -> trial.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("there is no workload '" + name + "'"));
    }
}
