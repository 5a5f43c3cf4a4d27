package io.meerkat.system.load;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Simulated readings of 1,000 roads, as Meerkat's own JSON, and a rule for them. */
final class Traffic {
    static final int READINGS = 100_000;

    /** About one reading in four thousand completes a match. */
    static final String SLOW =
            "pattern: [{name: slow, type: traffic, where: speed < 14 && intensity < 130, times: 3, repeatContiguity: strict}]";

    private final List<String> readings;

    Traffic() {
        var random = new Random(1);
        readings = Stream.generate(() -> "{\"type\":\"traffic\",\"source\":\"k%s\",\"speed\":%s,\"intensity\":%s}"
                        .formatted(random.nextInt(1000), random.nextInt(86), random.nextInt(325)))
                .limit(READINGS)
                .toList();
    }

    /** They come round again after {@link #READINGS}. */
    String reading(long number) {
        return readings.get((int) (number % READINGS));
    }
}
