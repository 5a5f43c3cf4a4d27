package io.meerkat.engine;

import static io.meerkat.engine.rule.Counts.Of.FIRED;
import static io.meerkat.engine.rule.Counts.Of.REFUSED_ALARMS;
import static io.meerkat.engine.rule.Counts.Of.SHED_FOR_BUDGET;
import static io.meerkat.engine.rule.Counts.Of.SHED_MATCHES;
import static io.meerkat.engine.rule.Counts.Of.THROTTLED;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.engine.alarm.Alarm;
import io.meerkat.engine.memory.Usage;
import io.meerkat.engine.rule.Counts;
import io.meerkat.engine.rule.Decision;
import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Reading;
import io.meerkat.model.message.LogRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Greedy rules and inputs, each beside an ordinary rule that must not notice them. */
class BudgetTest {
    private static final long BUDGET = 1 << 20;
    private static final String BULK = "x".repeat(10_000);
    private static final String WARM = "name: warm, type: temp, when: celsius > 8, for: 5s";
    private static final String DOOR = "name: door, pattern: [{name: a, type: open}, {name: b, type: shut}]";

    private final Site site = Site.with(WARM, DOOR);

    @BeforeEach
    void setASmallBudget() {
        site.commands(new LogRecord.Budget("b", BUDGET, 100_000));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "pattern: [{name: a, type: t}, {name: b, type: never}]",
                "per: [], pattern: [{name: a, type: t}, {name: b, type: never}]",
                "per: [bulk], type: t, when: v < 0",
                "type: t, when: prev(bulk) == 'y'",
                "type: t, when: changes(bulk over 1h) > 99",
                "type: other, when: latest('t').v < 0",
                "type: t, silentFor: 1h",
                "type: t, when: v < 0, lateness: 1h",
                "type: t, when: v >= 0"
            })
    void largeEventsStayWithinTheBudget(String greedy) {
        site.registers("name: greedy, " + greedy);
        beginOrdinaryWork();

        for (int batch = 0; batch < 5; batch++) {
            int first = batch * 60;
            send(60, i -> reading("s" + (first + i), Map.of("v", 1.0, "bulk", BULK + (first + i))));
            assertThat(usage().bytes()).isLessThanOrEqualTo(BUDGET);
        }

        assertThat(count("greedy", SHED_FOR_BUDGET)).isPositive();
        assertThat(site.why("greedy", null)).contains("the site's budget made the rule shed");
        assertThat(problems()).anyMatch(problem -> problem.startsWith("'greedy'"));
        assertThat(site.story()).noneMatch(line -> line.contains("cleared"));
        assertOrdinaryWorkEnds();
        site.waits("11m");
        assertThat(problems()).isEmpty();
    }

    @Test
    void aFloodingKeyLosesItsOwnWindowAndNoOtherKeys() {
        site.registers("name: greedy, type: t, when: median(v over 1d) < 0 or count(v over 1d) == 2");
        beginOrdinaryWork();
        send(1, i -> reading("quiet", Map.of("v", 1.0)));

        send(20_000, i -> reading("flood", Map.of("v", (double) i)));
        send(1, i -> reading("quiet", Map.of("v", 1.0)));

        assertThat(count("greedy", SHED_FOR_BUDGET)).isPositive();
        assertThat(site.story()).contains("greedy quiet raised 10:00");
        assertOrdinaryWorkEnds();
    }

    @Test
    void runsThatMultiplyStayWithinTheBudget() {
        site.registers(
                "name: greedy, maxRuns: 10000000, pattern: [{name: a, type: t, times: {min: 1}, repeatContiguity: any}, {name: b, type: never}]");
        beginOrdinaryWork();

        send(40, i -> reading("s", Map.of()));

        assertThat(count("greedy", SHED_FOR_BUDGET)).isPositive();
        assertOrdinaryWorkEnds();
    }

    @Test
    void idsSourcesAndFieldNamesStayWithinTheBudget() {
        site.registers("name: any, per: [], type: t, when: v < 0");
        beginOrdinaryWork();

        send(30_000, i -> new Reading("id" + i, "t", "s" + i, null, Fields.EMPTY));
        send(300, i -> new Reading(null, "type" + i % 150, "s", null, Fields.of(Map.of(BULK + i, 1.0))));

        assertThat(usage().sheddings()).isPositive();
        assertOrdinaryWorkEnds();
    }

    @Test
    void alarmsAreBoundedButNeverShedAndTheRestAreRaisedOnceThereIsRoom() {
        site.registers("name: greedy, type: t, when: v > 0");
        beginOrdinaryWork();
        send(700, i -> reading("s" + i, Map.of("v", 1.0)));
        site.waits("5s");
        List<Alarm> raised = site.engine().inspect().alarms();
        assertThat(site.status("greedy").activeAlarms()).isBetween(500, 699);
        assertThat(count("greedy", REFUSED_ALARMS)).isPositive();
        assertThat(problems()).anyMatch(problem -> problem.contains("active alarms fill"));

        send(400, i -> reading("s" + i, Map.of("v", 0.0)));
        site.waits("15s");
        assertThat(site.status("greedy").activeAlarms()).isEqualTo(300);

        send(300, i -> reading("s" + (400 + i), Map.of("v", 1.0, "bulk", BULK)));
        assertThat(site.status("greedy").activeAlarms()).isEqualTo(300);
        assertThat(raised).anyMatch(alarm -> alarm.rule().equals("warm"));
        assertOrdinaryWorkEnds();
    }

    @Test
    void aFloodOfMatchesCostsOnlyItsOwnRule() {
        site.commands(new LogRecord.Budget("b", BUDGET, 1_000_000));
        site.registers(
                "name: greedy, afterMatch: keep-all, pattern: [{name: a, type: t}, {name: b, type: t, contiguity: any}]");
        site.registers("name: each, pattern: [{name: a, type: t}]");
        beginOrdinaryWork();

        send(2001, i -> i < 2000 ? reading("s", Map.of()) : new Reading(null, "shut", "front", null, Fields.EMPTY));

        assertThat(count("greedy", SHED_MATCHES)).isPositive();
        assertThat(count("greedy", THROTTLED)).isOne();
        assertThat(count("each", FIRED)).isEqualTo(2000);
        assertThat(count("door", FIRED)).isOne();
    }

    @Test
    void weeksOfRemindersDoNotPileUp() {
        site.registers("name: greedy, type: t, when: v > 0, remind: 5m");
        beginOrdinaryWork();

        for (long time : new long[] {Site.START - Duration.ofDays(30).toMillis(), Site.START}) {
            send(100, i -> new Reading(null, "t", "s" + i, time, Fields.of(Map.of("v", 1.0))));
        }

        assertOrdinaryWorkEnds();
        assertThat(count("greedy", FIRED)).isBetween(200L, 2500L);
    }

    @Test
    void tooMuchWorkThrottlesTheNewestPatternsForOneRound() {
        site.registers("name: watch, type: t, when: v > 5000");
        site.commands(new LogRecord.Budget("b", 8 * BUDGET, 100_000));
        IntStream.range(0, 1200)
                .forEach(i -> site.registers("name: g" + i + ", pattern: [{name: a, type: t, where: v * v < 0}]"));

        send(5002, i -> reading("s", Map.of("v", (double) i)));

        assertThat(site.story()).containsExactly("watch s raised 10:00");
        assertThat(site.engine().inspect().statuses().stream()
                        .filter(status -> status.counts().get(THROTTLED) > 0))
                .hasSizeBetween(200, 600);
        assertThat(problems()).hasSize(11).first().asString().contains("left out for up to a second, 1 time");
        site.waits("1s");
        send(10, i -> reading("s", Map.of("v", 6000.0)));
        assertThat(count("g990", THROTTLED)).isOne();
    }

    @Test
    void aThrottledRuleDoesNotTakeWhatItMissedForAnAbsence() {
        site.registers(
                "name: greedy, within: 2s, pattern: [{name: a, type: t, where: v == 1}, {name: b, type: t, not: true, where: v == a.v + 1 or v == a.v + 2}]");

        send(3001, i -> reading("s", Map.of("v", i < 3000 ? 1.0 : 2.0)));
        site.waits("5s");

        assertThat(count("greedy", THROTTLED)).isOne();
        assertThat(site.story()).isEmpty();
    }

    @Test
    void aChainThatDoublesAtEachLinkEnds() {
        site.registers("name: c0, pattern: [{name: a, type: t}]");
        for (int i = 1; i < 25; i++) {
            site.registers(
                    "name: c%d, afterMatch: keep-all, pattern: [{name: a, type: rule.c%d}, {name: b, type: rule.c%<d, contiguity: any}]"
                            .formatted(i, i - 1));
        }
        beginOrdinaryWork();

        send(30, i -> reading("s", Map.of()));

        // What the round and the events pay for, and a quarter of the round's steps before each link is throttled.
        assertThat(site.composites()).hasSizeLessThan((100_000 + 32 * 1100 + 25 * 25_000) / 145);
        assertOrdinaryWorkEnds();
    }

    @Test
    void aChangeThatWouldMultiplyTheStateStartsAfresh() {
        site.registers("name: greedy, type: t, when: avg(v over 1h) < 0");
        send(500, i -> reading("s" + i, Map.of("v", 1.0)));

        site.registers("name: greedy, type: t, when: "
                + IntStream.range(1, 30)
                        .mapToObj(i -> "avg(v over " + i + "h) < 0")
                        .collect(Collectors.joining(" or ")));

        assertThat(count("greedy", SHED_FOR_BUDGET)).isEqualTo(500);
        assertThat(usage().bytes()).isLessThan(BUDGET / 2);
    }

    @Test
    void expectedKeysThresholdsAndMutesThatDoNotFitAreTurnedAway() {
        site.registers("name: greedy, type: t, silentFor: 1h, expect: "
                + IntStream.range(0, 2500).mapToObj(i -> "k" + i).toList());
        String revision = site.registers("kind: model, name: m, type: t, features: [v]");
        for (int count : new int[] {10, 5000}) {
            site.applies(new LogRecord.Thresholds(
                    "m",
                    revision,
                    true,
                    IntStream.range(0, count)
                            .mapToObj(i -> new LogRecord.Thresholds.Entry("k" + i, "", Map.of("v", 1.0)))
                            .toList()));
        }
        long muted = IntStream.range(0, 10)
                .filter(i -> site.commands(new LogRecord.Mute("c", "warm", BULK + i, 1000)) == 1)
                .count();

        assertThat(site.status("greedy").suspended()).contains("expected keys");
        assertThat(site.engine().inspect().thresholds("m").orElseThrow()).hasSize(10);
        assertThat(muted).isEqualTo(3);
        assertThat(usage().passedOver()).isEqualTo(8);
    }

    @Test
    void aLowerBudgetAppliesAtOnceAndOutlastsARestart() {
        site.commands(new LogRecord.Budget("b", 8 * BUDGET, 100_000));
        site.registers("name: greedy, type: t, when: v < 0");
        send(5000, i -> reading("s" + i, Map.of("v", 1.0)));
        assertThat(usage().rules().get("greedy")).isGreaterThan(BUDGET);

        site.commands(new LogRecord.Budget("b", BUDGET, 100_000));
        site.restartsAfter("1s");

        assertThat(usage().limits().bytes()).isEqualTo(BUDGET);
        assertThat(usage().bytes()).isBetween(BUDGET / 2, BUDGET);
    }

    @Test
    void aBacktestIsNotHeldToTheBudget() {
        List<Decision> decisions = new ArrayList<>();
        Engine engine = Engine.forReplay(decisions::add);
        engine.apply(LogRecord.DefinitionChange.put("1", Site.definition("name: all, pattern: [{name: a, type: t}]")));

        Reading bulky = reading("s", Map.of("bulk", BULK));
        IntStream.range(0, 2000).forEach(i -> engine.replay(bulky.stamp("file", i, Site.START)));

        assertThat(decisions).hasSize(2000);
    }

    private static Reading reading(String source, Map<String, Object> data) {
        return new Reading(null, "t", source, null, Fields.of(data));
    }

    private void send(int count, IntFunction<Reading> reading) {
        site.receives(true, IntStream.range(0, count).mapToObj(reading).toArray(Reading[]::new));
    }

    private void beginOrdinaryWork() {
        site.receives("temp", "freezer", "celsius: 9");
        site.receives("open", "front", "");
    }

    private void assertOrdinaryWorkEnds() {
        assertThat(usage().bytes()).isLessThanOrEqualTo(BUDGET);
        assertThat(Site.restored(site.engine()).inspect().usage()).isEqualTo(usage());
        site.receives("shut", "front", "");
        site.waits("5s");
        assertThat(site.story()).contains("warm freezer raised 10:00:05");
        assertThat(count("door", FIRED)).isOne();
    }

    private long count(String rule, Counts.Of what) {
        return site.status(rule).counts().get(what);
    }

    private Usage usage() {
        return site.engine().inspect().usage();
    }

    private List<String> problems() {
        return site.engine().inspect().problems();
    }
}
