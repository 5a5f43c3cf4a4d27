package io.meerkat.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.engine.rule.Decision;
import io.meerkat.engine.testing.Site;
import io.meerkat.messages.LogRecord;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.event.FieldPath;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LastValuesTest {
    private static final String MUGGY = "name: r, type: t, when: c > 25 && h > 70";
    private static final String WARM = "name: r, type: t, actions: [cool], when: c > ";

    @Test
    void theMessageAndTheReadingHaveTheLastValues() {
        Site site = Site.with(MUGGY + ", message: '{state} at {c} and {h}'");

        Stream.of("c: 29, state: ok", "battery: 80", "h: 85").forEach(data -> site.receives("t", "s", data));

        assertThat(site.composites()).singleElement().satisfies(raise -> {
            assertThat(raise.message()).isEqualTo("raised at 29 and 85");
            assertThat(raise.lookUp(FieldPath.parse("c"))).isEqualTo(29.0);
        });
    }

    @ParameterizedTest
    @CsvSource({"10m, 10m, 1", "10m, 601s, 0", "0s, 0s, 0"})
    void aValueStandsInForAtMostCarry(String carry, String pause, int alarms) {
        Site site = Site.with(MUGGY + ", carry: " + carry);
        site.receives("t", "s", "c: 29");

        site.waits(pause);
        site.receives("t", "s", "h: 85");

        assertThat(site.composites()).hasSize(alarms);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "true",
                "1 < 2",
                "!false",
                "abs(-1) == 1",
                "c > 5 || abs(-1) == 1",
                "!(c > 5 && abs(2) == 1)",
                "1 in [c, 1]"
            })
    void whatIsTrueWithoutAnyFieldIsTrueOfAnEmptyEvent(String condition) {
        Site site = Site.with(
                "name: held, type: t, for: 1m, when: '" + condition + "'",
                "name: filtered, type: t, when: 'true', filter: '" + condition + "'",
                "name: step, pattern: [{name: a, type: t, where: '" + condition + "'}]",
                "name: steps, pattern: [{name: a, type: t}, {name: b, type: t, where: '" + condition + "'}]");

        site.receives("t", "s", "");
        site.receives("t", "s", "");
        site.waits("1m");

        assertThat(site.composites()).extracting(CompositeEvent::rule).contains("held", "filtered", "step", "steps");
    }

    @Test
    void nestedFieldsAndManySeparateMessagesAreCarried() {
        Site site = Site.with("name: r, type: t, when: E.Power > 5 && E.Volts > 5 && f0 + f39 == 39");

        site.receives("t", "s", "E: {Power: 9}");
        IntStream.range(0, 40).forEach(i -> site.receives("t", "s", "f" + i + ": " + i));
        site.receives("t", "s", "E: {Hertz: 50}");
        site.receives("t", "s", "E: {Volts: 9}");

        assertThat(site.story()).containsExactly("r s raised 10:00");
    }

    @Test
    void aValueThatTheFilterHidIsNotCarried() {
        Site site = Site.with(MUGGY + ", filter: 'default(c, 0) != 85'", "name: other, type: t, when: c < 0");

        Stream.of("c: 20", "c: 85", "h: 90").forEach(data -> site.receives("t", "s", data));

        assertThat(site.story()).isEmpty();
    }

    @Test
    void aRateOfChangeKeepsItsResultOnAnEventWithoutItsField() {
        Site site = Site.with("name: r, type: t, when: (c - prev(c)) / (time - prev(time)) >= 0.1 && h > 70");
        site.receives("t", "s", "c: 20.1");
        site.waits("2s");
        site.receives("t", "s", "c: 20.3");

        site.waits("1m");
        Stream.of("h: 85", "h: 90").forEach(data -> site.receives("t", "s", data));

        assertThat(site.story()).containsExactly("r s raised 10:01:02");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "when: c > 5",
                "when: h > 50",
                "when: c > 5 && latest('door').open",
                "when: c > 5, filter: c < 50",
                "when: c > 5, lateness: 1s"
            })
    void anEditJudgesTheLastValuesAtOnce(String edit) {
        Site site = Site.with(WARM + 8, "name: door, type: door, when: jammed");
        site.receives("door", "s", "open: true");
        Stream.of("h: 60", "c: 7").forEach(data -> site.receives("t", "s", data));
        site.waits("1m");

        site.registers("name: r, type: t, " + edit);

        assertThat(site.status("r").activeAlarms()).isOne();
    }

    @Test
    void aWindowThatIsMadeShorterIsJudgedOnWhatIsLeftInIt() {
        Site site = Site.with("name: r, type: t, when: max(c over 1h) > 50");
        site.receives("t", "s", "c: 30");
        site.waits("10m");
        site.receives("t", "s", "c: 4");

        site.registers("name: r, type: t, when: max(c over 5m) > 8");

        assertThat(site.story()).isEmpty();
    }

    @Test
    void aRuleThatJoinsOthersBringsItsWindowAndPrev() {
        String rule = "name: r, type: t, when: sum(c over 1h) + prev(c) > ";
        Site site = Site.with(rule + "50, filter: c > 0", "name: other, type: t, when: avg(c over 1) < 0");
        Stream.of(1, 2, 3).forEach(value -> site.receives("t", "s", "c: " + value));

        site.registers(rule + "7, message: '{sum(c over 1h)} and {prev(c)}'");

        assertThat(site.composites()).extracting(CompositeEvent::message).containsExactly("6 and 2");
    }

    @Test
    void aRuleThatTakesOnAnothersFilterLeavesThatRuleAlone() {
        Site site = Site.with(
                "name: silent, type: t, filter: ok, silentFor: 10m",
                "name: mean, type: t, filter: ok, when: avg(c over 1h) > 50",
                "name: r, type: t, when: avg(c over 1h) > 5000");
        site.receives("t", "x", "ok: true, c: 5");
        site.receives("t", "y", "ok: true, c: 5");
        site.waits("9m");
        Stream.of("x", "y", "never").forEach(source -> site.receives("t", source, "ok: false, c: 999"));

        site.registers("name: r, type: t, filter: ok, when: avg(c over 1h) > 5000");
        site.receives("t", "y", "ok: true, c: 5");
        site.waits("9m");

        assertThat(site.story()).containsExactly("silent x raised 10:10");
    }

    @ParameterizedTest
    @ValueSource(strings = {"silentFor: 10m", "when: c > 8, for: 10m"})
    void aDeviceThatANewFilterLeavesOutRaisesNothing(String form) {
        Site site = Site.with("name: r, type: t, " + form);
        Stream.of("in", "out").forEach(source -> site.receives("t", source, "c: 9"));

        site.registers("name: r, type: t, filter: source != 'out', " + form);
        site.waits("20m");

        assertThat(site.story()).containsExactly("r in raised 10:10");
    }

    @Test
    void aHoldThatAnEditBeginsOnImportedValuesRunsNoAction() {
        Site site = Site.with(WARM + "8, for: 1m");
        site.receives(false, Site.reading(null, "t", "s", null, "c: 7"));
        site.receives("t", "s", "battery: 80");

        site.registers(WARM + "5, for: 1m");
        site.restartsAfter("2m");

        assertThat(site.decisions(Decision.Fired.class))
                .singleElement()
                .matches(fired -> fired.actions().isEmpty());
    }

    @Test
    void aChangeOfLatenessLeavesOtherRulesEventsHeldAndLosesNoneOfItsOwn() {
        Site site = Site.with(
                "name: other, type: t, when: c > 8, lateness: 5m", "name: r, type: t, when: c == 4, lateness: 5m");
        site.receives("t", "s", "10:00", "c: 4");

        site.registers("name: r, type: t, when: c == 4, lateness: 1m");
        site.receives("t", "s", "09:58", "c: 9");
        site.waits("6m");

        assertThat(site.story()).containsExactly("r s raised 10:00", "other s raised 09:58", "other s cleared 10:00");
    }

    @Test
    void prevOutlastsANewFilterAndABatteryReport() {
        Site site = Site.with("name: r, type: t, when: c - prev(c) > 10");
        Stream.of("c: 1", "c: 7", "battery: 80").forEach(data -> site.receives("t", "s", data));

        site.registers("name: r, type: t, when: c - prev(c) > 5, filter: source != 'x'");

        assertThat(site.story()).containsExactly("r s raised 10:00");
    }

    @Test
    void aKeyIsRetiredUntilItReportsEvenIfTheRuleIsChangedOrDisabled() {
        String rule = "name: r, type: t, silentFor: 2m";
        Site site = Site.with(rule + ", lateness: 1s", "name: other, type: t, when: c < 0");
        Stream.of("gone", "back").forEach(source -> site.receives("t", source, ""));
        site.waits("2s");
        Stream.of("gone", "back").forEach(source -> site.commands(new LogRecord.Retire("c", "r", source)));

        site.registers(rule + ", enabled: false");
        site.receives("t", "back", "");
        site.registers(rule);
        site.waits("5m");

        assertThat(site.story()).containsExactly("r back raised 10:02:02");
    }

    @Test
    void aWiderFilterLetsInTheReadingThatItHadHidden() {
        Site site = Site.with(WARM + "8, filter: source == 'a'");
        site.receives("t", "b", "c: 9");

        site.registers(WARM + "8, filter: source != 'c'");

        assertThat(site.story()).containsExactly("r b raised 10:00");
    }

    @Test
    void anEditLeavesOutOldValuesAndRetiredKeysAndRunsNoActionForAnImport() {
        Site site = Site.with(WARM + "8, carry: 1h", "name: other, type: t, when: c < 0");
        site.receives("t", "old", "c: 7");
        site.waits("61m");
        site.receives(false, Site.reading(null, "t", "imported", null, "c: 7"));
        Stream.of("live", "retired").forEach(source -> site.receives("t", source, "c: 7"));
        site.commands(new LogRecord.Retire("c", "r", "retired"));

        site.registers(WARM + "5, carry: 1h");

        assertThat(site.story()).containsExactly("r imported raised 11:01", "r live raised 11:01");
        assertThat(site.decisions(Decision.Fired.class))
                .extracting(Decision.Fired::actions)
                .containsExactly(List.of(), List.of("cool"));
    }

    @Test
    void aRuleThatIsEnabledAgainKnowsWhatCameBeforeAndMeanwhile() {
        String rule = "name: r, type: t, when: c > 8 && latest('door').shut";
        Site site = Site.with(rule);
        site.receives("door", "s", "shut: true");
        site.registers(rule + ", enabled: false");
        site.receives("t", "s", "c: 9");
        site.restartsAfter("1m");
        assertThat(site.story()).isEmpty();

        site.registers(rule);

        assertThat(site.story()).containsExactly("r s raised 10:01");
    }

    @Test
    void aSilenceThatIsEnabledAgainWatchesItsKeysFromThen() {
        String rule = "name: r, type: t, silentFor: 2m";
        Site site = Site.with(rule, "name: other, type: t, when: c < 0");
        Stream.of("dead", "retired").forEach(source -> site.receives("t", source, ""));
        site.commands(new LogRecord.Retire("c", "r", "retired"));
        site.registers(rule + ", enabled: false");
        site.waits("5m");

        site.registers(rule);
        site.waits("5m");

        assertThat(site.story()).containsExactly("r dead raised 10:07");
    }

    @Test
    void aNewRuleFiresOnlyForKeysThatReportAfterIt() {
        Site site = Site.with("name: other, type: t, when: c < 0");
        Stream.of("gone", "here").forEach(source -> site.receives("t", source, "c: 29, h: 85"));

        site.registers(MUGGY);
        site.registers("name: silent, type: t, silentFor: 1m");
        site.receives("t", "here", "h: 85");
        site.waits("2m");

        assertThat(site.story()).containsExactly("r here raised 10:00", "silent here raised 10:01");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "sum(c over 2) == 0.3",
                "avg(c over 2) == 0.15",
                "median(c over 1h) == 0.15",
                "stddev(c over 2) == 0.05",
                "c * 3 == 0.6 && 0.6 / c == 3 && 0.6 % c == 0"
            })
    void summariesOfDecimalsCompareAsOnPaper(String when) {
        Site site = Site.with("name: r, type: t, when: '" + when + "'");

        Stream.of("c: 0.1", "c: 0.2").forEach(data -> site.receives("t", "s", data));

        assertThat(site.story()).containsExactly("r s raised 10:00");
    }
}
