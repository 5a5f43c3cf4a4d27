package io.meerkat.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The expected numbers are those that Esper 9.0.0 gives on the same events. */
class WorkloadsTest {
    static Stream<Arguments> workloads() {
        return Stream.of(
                row(() -> Workloads.traffic(2_000_000), new Tally(12_912, 12_794_210_605L, 12_820_270_126L)),
                row(() -> Workloads.manyRules(1000, 100_000), new Tally(1000, 0, 100_001_000)),
                row(() -> Workloads.longTrend(10_080), new Tally(10, 45, 4_680_300_045L)),
                row(() -> Workloads.silence(100), new Tally(100, 42_895_000, 42_895_000)));
    }

    @ParameterizedTest
    @MethodSource("workloads")
    void theEngineAndTheLoopGiveTheKnownResult(Supplier<Workload> make, Tally expected) {
        Workload workload = make.get();

        assertThat(workload.trial().run()).isEqualTo(expected);
        assertThat(workload.runLoop()).isEqualTo(expected);
    }

    private static Arguments row(Supplier<Workload> make, Tally expected) {
        return Arguments.of(make, expected);
    }
}
