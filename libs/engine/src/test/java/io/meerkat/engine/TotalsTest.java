package io.meerkat.engine;

import static io.meerkat.engine.testing.Site.reading;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.engine.rule.Decision;
import io.meerkat.engine.testing.Site;
import io.meerkat.messages.LogRecord;
import io.meerkat.model.Times;
import io.meerkat.model.event.CompositeEvent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Values that hold, counters and {@code today}, where the property test's stories do not reach. */
class TotalsTest {
    private static final String RUNNING = "name: r, type: t, when: duration(on over 1h) >= 30m";

    @ParameterizedTest
    @CsvSource({
        "Europe/Madrid, 2026-03-28T12:00:00Z, 2026-03-29T21:00:00Z, 2026-03-29T22:00:00Z",
        "Europe/Madrid, 2026-10-24T12:00:00Z, 2026-10-25T20:00:00Z, 2026-10-25T23:00:00Z",
        "America/Santiago, 2026-09-05T12:00:00Z, 2026-09-07T02:00:00Z, 2026-09-07T03:00:00Z"
    })
    void aDayOnWhichClocksChangeIsShorterOrLonger(String zone, String start, String raised, String cleared) {
        List<CompositeEvent> alarms = replay(zone, "duration(on over today) >= 22h", start, cleared);

        assertThat(alarms).map(alarm -> Times.format(alarm.time())).containsExactly(raised, cleared);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"duration(on over today) >= 2h", "duration(on over today) - duration(!on over today) >= 2h"})
    void aLeapOfYearsGivesOnlyTheFirstAndLastDays(String when) {
        assertThat(replay("UTC", when, "2001-01-01T00:00:00Z", "2026-01-05T12:00:00Z"))
                .hasSizeBetween(3, 9)
                .last()
                .extracting(alarm -> Times.format(alarm.time()))
                .isEqualTo("2026-01-05T02:00:00Z");
    }

    @ParameterizedTest
    @CsvSource({"4999.9, 5009.9, 10", "4500.1, 4510.1, 10", "4500, 4510, 4510", "30, 40, 40"})
    void aMeterThatStepsBackALittleHasNotRestarted(double fallen, double next, int increase) {
        Site site = Site.with("name: r, type: t, when: increase(litres over 1h) == " + increase);
        site.receives("t", "a", "litres: 5000");
        site.receives("t", "a", "litres: " + fallen);
        site.receives("t", "a", "litres: " + next);

        assertThat(site.story()).containsExactly("r a raised 10:00");
    }

    @Test
    void aSharedTotalOutlivesTheRowOfTheDeviceThatReportedLast() {
        Site site = Site.with(
                "kind: table, name: assets, rows: [{source: a, building: north}, {source: b, building: north}]",
                "name: r, type: t, per: [], filter: 'building == \"north\"', when: sum(litres over 1h) == 150");
        site.receives("t", "a", "litres: 60");
        site.receives("t", "b", "litres: 30");
        site.changesRow("assets", "b", "building: south");
        site.receives("t", "a", "litres: 60");

        assertThat(site.story()).containsExactly("r  raised 10:00");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"per: [bed]", "per: [], filter: 'bed == \"x\"'", "per: [], filter: 'has(litres) && bed == \"x\"'"
            })
    void aMeterThatMovesAwayAndBackBringsNothingThatItCountedElsewhere(String key) {
        Site site = Site.with(
                "kind: table, name: assets, rows: [{source: m, bed: x}, {source: n, bed: x}]",
                "name: r, type: t, " + key + ", when: increase(litres over 1h) == 15");
        site.receives("t", "m", "litres: 1000");
        site.receives("t", "m", "litres: 1010");
        site.changesRow("assets", "m", "bed: y");
        site.receives("t", "m", "litres: 6000");
        site.changesRow("assets", "m", "bed: x");
        site.receives("t", "m", "litres: 6010");
        site.receives("t", "m", "litres: 6015");

        assertThat(site.story()).singleElement().asString().contains("raised");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLimitThatIsLoweredIsJudgedHoweverLongAgoTheValueWasSent(boolean inTheRule) {
        String rule = "name: r, type: t, when: duration(on over 7d) >= allowed";
        Site site = Site.with("kind: table, name: assets, rows: [{source: a, allowed: 360000}]", rule);
        site.receives("t", "a", "on: true");
        site.waits("48h");
        if (inTheRule) {
            site.registers(rule + " / 10");
        } else {
            site.changesRow("assets", "a", "allowed: 36000");
        }

        assertThat(site.engine().inspect().alarms()).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"has(litres)", "litres > 0 && bed == \"x\"", "has(litres) && bed == \"x\""})
    void anotherRowsChangeLosesNoRiseUnderAFilterOnTheMetersOwnField(String filter) {
        Site site = Site.with(
                "kind: table, name: assets, rows: [{source: m, bed: x}, {source: n, bed: y}]",
                "name: r, type: t, per: [bed], filter: '" + filter + "', when: increase(litres over 1h) > 100");
        site.receives("t", "m", "litres: 1000");
        site.changesRow("assets", "n", "bed: z");
        site.receives("t", "m", "litres: 1500");

        assertThat(site.story()).containsExactly("r x raised 10:00");
    }

    @Test
    void aGroupsAlarmClearsWhenItsQuietMemberLeaves() {
        Site site = Site.with(
                "kind: table, name: assets, rows: [{source: a, room: x}]",
                "name: r, type: t, per: [room], when: count(wet across source) >= 1");
        site.receives("t", "a", "wet: true");
        site.waits("25h");
        assertThat(site.engine().inspect().alarms()).hasSize(1);

        site.changesRow("assets", "a", "room: y");

        assertThat(site.engine().inspect().alarms()).isEmpty();
    }

    @Test
    void aHoldStartsAtTheCrossingAndSurvivesARestart() {
        Site site = Site.with(RUNNING + ", for: 5m");
        site.receives("t", "a", "on: true");
        site.waits("10m");
        site.restartsAfter("10m");
        site.waits("20m");

        assertThat(site.story()).containsExactly("r a raised 10:35");
    }

    @Test
    void explainSaysHowFarItIsAndWhenItWillCross() {
        Site site = Site.with(RUNNING);
        site.receives("t", "a", "on: true");
        site.waits("10m");

        assertThat(site.why("r", "a")).contains("is false (10m); with no further event it becomes true at 10:30");
    }

    @Test
    void aChangedLimitOrLengthMovesTheCrossing() {
        Site site = Site.with(RUNNING);
        site.receives("t", "a", "on: true");
        site.waits("10m");
        site.registers("name: r, type: t, when: duration(on over 2h) >= 15m");
        site.waits("10m");

        assertThat(site.story()).containsExactly("r a raised 10:15");
    }

    @Test
    void aChangedExpressionStartsFromTheLastValue() {
        Site site = Site.with(RUNNING);
        site.receives("t", "a", "on: true");
        site.waits("10m");
        site.registers("name: r, type: t, when: duration(on == true over 1h) >= 30m");
        site.waits("30m");

        assertThat(site.story()).containsExactly("r a raised 10:30");
    }

    @Test
    void deletingAnotherRuleDoesNotEndTheSearchForACrossing() {
        Site site = Site.with(RUNNING, "name: other, type: t, when: count(on over 10m) > 5");
        site.receives("t", "a", "on: true");
        site.deletes("other");
        site.waits("31m");

        assertThat(site.story()).containsExactly("r a raised 10:30");
    }

    @Test
    void fieldsInSeparateMessagesEachHold() {
        Site site = Site.with("name: r, type: t, when: integral(volts * amps over 1h) / 1h >= 115");
        site.receives("t", "a", "volts: 230");
        site.waits("1m");
        site.receives("t", "a", "amps: 2");
        site.waits("20m");

        assertThat(site.story()).containsExactly("r a raised 10:16");
    }

    @Test
    void aChangedRowCountsFromItsMomentBothInsideAndOutsideTheWindow() {
        Site site = Site.with(
                "kind: table, name: assets, rows: [{source: a, limit: 10, allowed: 600}]",
                "name: r, type: t, when: duration(v > limit over 1h) >= allowed");
        site.receives("t", "a", "v: 8");
        site.waits("5m");
        site.changesRow("assets", "a", "limit: 5");
        site.waits("1m");
        site.changesRow("assets", "a", "allowed: 180");
        site.waits("20m");

        assertThat(site.story()).containsExactly("r a raised 10:08");
    }

    @Test
    void aWindowMayUseAThreshold() {
        Site site = Site.with(
                "kind: model, name: m, type: t, features: [v], fallback: {v: 5}",
                "name: held, type: t, when: duration(v > threshold('m').v over 1h) >= 1m",
                "name: counted, type: t, when: count(v > threshold('m').v over 1h) >= 1");
        site.receives("t", "a", "v: 8");
        site.waits("2m");

        assertThat(site.story()).containsExactly("counted a raised 10:00", "held a raised 10:01");
    }

    @Test
    void theReadingsOfALoggersBatchHoldOnlyUntilTheNext() {
        Site site = Site.with(
                "name: r, type: t, when: duration(on over 2h) >= 30m",
                "name: s, type: t, when: count(on over 50m) > 9");
        site.receives("t", "a", "10:00:00", "on: false");
        site.waits("1h");

        site.receives(
                true,
                reading(null, "t", "a", Site.at("10:05:00"), "on: true"),
                reading(null, "t", "a", Site.at("10:10:00"), "on: false"));
        site.waits("1m");

        assertThat(site.story()).isEmpty();
    }

    @Test
    void aStepOfTheReceiversClockAddsNoRunningTime() {
        Site site = Site.with(RUNNING);
        site.receives("t", "a", "on: true");
        site.waits("10m");
        site.stepsWallClock(Duration.ofHours(2));
        site.waits("21m");

        assertThat(site.story()).containsExactly("r a raised 12:30");
    }

    @Test
    void aChangedZoneKeepsTheDaysTotalsUntilItsOwnMidnight() {
        Site site = Site.with(
                "name: sum, type: t, when: sum(v over today) > 100",
                "name: area, type: t, when: integral(v over today) >= 72000");
        site.receives("t", "a", "v: 60");
        site.waits("10m");
        site.registers("kind: site, name: site, zone: Pacific/Auckland");
        site.receives("t", "a", "v: 60");
        site.waits("1h");

        assertThat(site.story())
                .containsExactly(
                        "sum a raised 10:10", "area a raised 10:20", "area a cleared 11:00", "sum a cleared 11:00");
    }

    @Test
    void aDaysTotalsDoNotGrowWithItsReadings() {
        Site site = Site.with(
                "name: r, type: t, when: stddev(v over today) + integral(v over today) + increase(v over today) < 0");
        site.receives("t", "a", "v: 0");
        site.receives("t", "a", "v: 1");
        long before = site.engine().inspect().usage().bytes();

        for (int i = 2; i < 500; i++) {
            site.waits("1s");
            site.receives("t", "a", "v: " + i);
        }

        assertThat(site.engine().inspect().usage().bytes()).isEqualTo(before);
    }

    @Test
    void aCountWindowHasTheRisesBetweenItsReadings() {
        Site site = Site.with("name: r, pattern: [{name: a, type: t}], emit: {rise: increase(v over 3)}");
        List.of(100, 110, 115, 115, 7).forEach(value -> site.receives("t", "a", "v: " + value));

        assertThat(site.composites())
                .map(match -> match.data().get("rise"))
                .containsExactly(null, null, 15.0, 5.0, 7.0);
    }

    private static List<CompositeEvent> replay(String zone, String when, String switchedOn, String until) {
        List<CompositeEvent> composites = new ArrayList<>();
        Engine engine = Engine.forReplay(decision -> composites.add(((Decision.Fired) decision).composite()));
        engine.apply(LogRecord.DefinitionChange.put("s", Site.definition("kind: site, name: s, zone: " + zone)));
        engine.apply(LogRecord.DefinitionChange.put("r", Site.definition("name: r, type: t, when: " + when)));
        long time = Times.parse(switchedOn);
        engine.replay(reading(null, "t", "a", time, "on: true").stamp("test", 0, time));
        engine.finishReplay(Times.parse(until));
        return composites;
    }
}
