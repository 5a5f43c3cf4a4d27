package io.meerkat.benchmarks.engines;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class WorkloadsTest {
    @ParameterizedTest
    @EnumSource(names = {"W1", "W2", "W3", "W4", "W5", "W6", "W7"})
    void theEngineAndTheLoopGiveThePublishedResult(Variant variant) {
        Workload workload = variant.make();

        assertThat(Passes.of(new Meerkat(), workload).whole()).isEqualTo(variant.result());
        assertThat(Passes.of(new Loops(), workload).whole()).isEqualTo(variant.result());
    }

    static Stream<Arguments> shortVariants() {
        return Contender.all().stream()
                .flatMap(each -> Stream.of(
                                Variant.W1_SHORT,
                                Variant.W2_ONE,
                                Variant.W3_HOURLY,
                                Variant.W4_SHORT,
                                Variant.W5_SHORT,
                                Variant.W6_SHORT,
                                Variant.W7_SHORT)
                        .filter(each::runs)
                        .map(variant -> Arguments.of(Named.of(each.name(), each), variant)));
    }

    @ParameterizedTest
    @MethodSource("shortVariants")
    void soDoesEveryContenderThatWasBuilt(Contender<?> contender, Variant variant) {
        assertThat(Passes.of(contender, variant.make()).whole()).isEqualTo(variant.result());
    }

    @Test
    void theShortMixedSiteHasASilenceThatTheLongOneLacks() {
        long others =
                Variant.W5_SHORT.result().raises() + Variant.W6_SHORT.result().raises();

        assertThat(Variant.W7_SHORT.result().raises()).isEqualTo(others + 1);
    }

    @ParameterizedTest
    @EnumSource
    void quietRulesGiveNothing(QuietForm form) {
        Workload workload = Workloads.quiet(new Job.Quiet(form, 4), 20_000);

        assertThat(Passes.of(new Meerkat(), workload).whole()).isEqualTo(Tally.NONE);
    }

    @Test
    void anOpenRunAndItsEventTakeAtMost150Bytes() {
        assertThat(Retained.perOpenRun(new Meerkat())).isBetween(100.0, 150.0);
    }
}
