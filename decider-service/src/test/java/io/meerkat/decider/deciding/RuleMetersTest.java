package io.meerkat.decider.deciding;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.engine.rule.RuleCounts;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RuleMetersTest {
    private final MeterRegistry meters = new SimpleMeterRegistry();
    private RuleFigures engine = figures(1, rule("restored", 500));
    private final RuleMeters rules = new RuleMeters(() -> Optional.ofNullable(engine), meters);

    /** It has one open run, and this for every count. */
    private static RuleFigures.Rule rule(String name, long count) {
        long[] counts = new long[RuleCounts.Of.values().length];
        Arrays.fill(counts, count);
        return new RuleFigures.Rule(name, 1, 1, 0, name.equals("suspended"), counts);
    }

    private static RuleFigures figures(int restores, RuleFigures.Rule... rules) {
        return new RuleFigures(restores, Stream.of(rules).collect(toMap(RuleFigures.Rule::name, rule -> rule)));
    }

    private double lateAfter(RuleFigures next) {
        engine = next;
        assertThat(rules.look()).isTrue();
        return meters.get("meerkat.decider.late.events").counter().count();
    }

    @Test
    void onlyWhatThisProcessHasSeenHappenIsCounted() {
        assertThat(lateAfter(figures(1, rule("restored", 502), rule("new", 3)))).isEqualTo(5);
        assertThat(lateAfter(figures(1, rule("new", 4)))).as("after a deletion").isEqualTo(6);
        assertThat(lateAfter(figures(1, rule("new", 1))))
                .as("after its name is used again")
                .isEqualTo(7);
        assertThat(lateAfter(figures(2, rule("new", 900), rule("theirs", 80))))
                .as("after a SYNC")
                .isEqualTo(7);
        assertThat(lateAfter(figures(2, rule("new", 901), rule("theirs", 80)))).isEqualTo(8);
    }

    @Test
    void anUnsoundEngineLeavesTheFiguresToAge() {
        lateAfter(figures(1, rule("suspended", 0), rule("sound", 0)));
        engine = null;

        assertThat(rules.look()).isFalse();
        assertThat(meters.get("meerkat.decider.rules.suspended").gauge().value())
                .isEqualTo(1);
    }

    @Test
    void tenThousandRulesMakeFewSeriesAndLoseNoCount() {
        lateAfter(figures(
                1, IntStream.range(0, 10_000).mapToObj(i -> rule("r" + i, 2)).toArray(RuleFigures.Rule[]::new)));

        assertThat(meters.getMeters()).hasSizeLessThan(450);
        assertThat(meters.get("meerkat.rule.open.runs")
                        .tag("rule", "(other)")
                        .gauge()
                        .value())
                .isEqualTo(9_900);
        assertThat(meters.get("meerkat.rule.fired")
                        .tag("rule", "(other)")
                        .counter()
                        .count())
                .isEqualTo(19_800);
        assertThat(meters.get("meerkat.decider.limited").counters())
                .hasSize(7)
                .allMatch(counter -> counter.count() == 20_000);
    }
}
