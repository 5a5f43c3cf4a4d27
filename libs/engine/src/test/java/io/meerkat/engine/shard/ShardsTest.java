package io.meerkat.engine.shard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.meerkat.engine.alarm.Alarm;
import io.meerkat.engine.rule.Decision;
import io.meerkat.engine.testing.Site;
import io.meerkat.messages.LogRecord;
import io.meerkat.messages.Trouble;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.definition.SiteDefinition;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Reading;
import io.meerkat.model.value.Json;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ShardsTest {
    private static final String TABLE =
            "kind: table, name: assets, rows: [{source: f1, building: north}, {source: f2, building: north}]";
    private static final String SILENT =
            "name: silent, type: temperature, silentFor: 2m, expect: {table: assets}, actions: [check], onClear: [stand-down]";
    private static final String WARM = "name: warm, type: temperature, when: celsius > 8, for: 30s, clear: celsius < 6,"
            + " actions: [pump-on], onClear: [pump-off], message: '{source} is at {celsius}'";
    private static final String COLD = "celsius: 4";
    private static final String POWER_OUT = "name: power-out, type: temperature, when: volts < 100";
    private static final String BETWEEN = "celsius: 7";
    private static final String HOT = "celsius: 12";

    private Fleet fleet;
    private Fleet.Member overview;
    private Fleet.Member a;
    private Fleet.Member b;

    private void given(String... definitions) {
        fleet = new Fleet(definitions);
        overview = fleet.overview();
        a = fleet.shard("a");
        b = fleet.shard("b");
        fleet.waits("3s");
    }

    @AfterEach
    void noRecordWasSkipped() {
        fleet.members.forEach(
                member -> assertThat(member.engine.inspect().problems()).hasSize(problems));
    }

    private int problems;

    @Test
    void anExpectedKeyIsWatchedOnlyByTheShardThatHearsIt() {
        given(TABLE, SILENT);
        for (int i = 0; i < 10; i++) {
            a.hears("f1", COLD);
            b.hears("f2", COLD);
            fleet.waits("30s");
        }
        assertThat(List.of(a.story(), b.story(), overview.story())).allMatch(List::isEmpty);

        fleet.keepsHearing(a, "f1", COLD, "3m");

        assertThat(overview.story()).containsExactly("silent f2 raised");
        assertThat(fleet.actions()).containsExactly("b: check f2");
    }

    @Test
    void aSensorThatNeverReportedIsReportedOnceAndClearedByItsShard() {
        given(TABLE, SILENT);
        fleet.keepsHearing(a, "f1", COLD, "3m");
        assertThat(overview.active()).containsExactly("silent f2");

        fleet.keepsHearing(b, "f2", COLD, "10s");

        assertThat(overview.story()).containsExactly("silent f2 raised", "silent f2 cleared");
        assertThat(fleet.actions()).containsExactly("overview: check f2", "b: stand-down f2");
    }

    @Test
    void aRowOrARuleThatComesLaterMakesNoFalseSilence() {
        given("kind: table, name: assets", WARM);
        fleet.keepsHearing(a, "f1", COLD, "20s");
        for (String definition : List.of(
                SILENT,
                "kind: table, name: assets, rows: [{source: f1}]",
                "kind: table, name: assets",
                "kind: table, name: assets, rows: [{source: f1}]")) {
            for (Fleet.Member member : List.of(a, b, overview)) {
                member.registers(definition);
                fleet.keepsHearing(a, "f1", COLD, "10s");
            }
            fleet.keepsHearing(a, "f1", COLD, "3m");
        }

        assertThat(overview.story()).isEmpty();
    }

    @Test
    void aMoveMakesNoSilence() {
        given(SILENT);
        fleet.keepsHearing(a, "f1", COLD, "1m");
        fleet.keepsHearing(b, "f1", COLD, "5m");
        fleet.keepsHearing(a, "f1", COLD, "5m");

        assertThat(List.of(a.story(), b.story(), overview.story())).allMatch(List::isEmpty);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a", "b", "a b", "a b a"})
    void aSensorThatDiesAroundAMoveIsReportedOnce(String lastHeardBy) {
        given(SILENT);
        fleet.keepsHearing(a, "f1", COLD, "1m");
        // They come in the same instant, so the shards' claims cross.
        Stream.of(lastHeardBy.split(" ")).forEach(name -> (name.equals("a") ? a : b).hears("f1", COLD));
        fleet.waits("10m");

        assertThat(overview.story()).containsExactly("silent f1 raised");
        assertThat(fleet.actions()).hasSize(1);
    }

    @Test
    void shardsWhoseFirstClaimsCrossLeaveTheKeyWithOne() {
        given(SILENT);
        a.hears("f1", COLD);
        b.hears("f1", COLD);
        fleet.waits("5m");

        assertThat(fleet.actions()).hasSize(1);
    }

    @Test
    void aSilentSensorThatReturnsAtAnotherShardIsCleared() {
        given(SILENT);
        a.hears("f1", COLD);
        fleet.waits("5m");
        fleet.keepsHearing(b, "f1", COLD, "10s");

        assertThat(overview.story()).containsExactly("silent f1 raised", "silent f1 cleared");
        assertThat(fleet.actions()).containsExactly("a: check f1", "b: stand-down f1");
        assertThat(a.active()).isEmpty();
    }

    /** At 7 degrees the new shard would never raise the alarm itself, and so never switch the pump off. */
    @ParameterizedTest
    @ValueSource(strings = {HOT, "celsius: 7"})
    void anAlarmMovesWithItsKeyAndTheNewShardSwitchesThePumpOff(String afterTheMove) {
        given(WARM);
        fleet.keepsHearing(a, "f1", HOT, "1m");
        fleet.keepsHearing(b, "f1", afterTheMove, "2m");

        assertThat(a.active()).isEmpty();
        assertThat(b.active()).containsExactly("warm f1");
        assertThat(overview.told()).containsExactly("f1 is at 12");
        assertThat(fleet.actions()).containsExactly("a: pump-on f1");

        fleet.keepsHearing(b, "f1", COLD, "10s");

        assertThat(overview.told()).containsExactly("f1 is at 12", "cleared");
        assertThat(overview.composites())
                .extracting(CompositeEvent::alarmId)
                .hasSize(2)
                .containsOnly(a.composites().get(0).id());
        assertThat(fleet.actions()).containsExactly("a: pump-on f1", "b: pump-off f1");
    }

    @Test
    void anAlarmThatEndsAsItsKeyMovesIsClearedAtOnce() {
        given(WARM);
        fleet.keepsHearing(a, "f1", HOT, "1m");
        fleet.keepsHearing(b, "f1", COLD, "10s");

        assertThat(overview.story()).containsExactly("warm f1 raised", "warm f1 cleared");
        assertThat(fleet.actions()).containsExactly("a: pump-on f1", "b: pump-off f1");
    }

    @Test
    void anAlarmThatBothShardsRaiseIsToldOnceAndNoOffFollowsTheNewOn() {
        given(WARM.replace("30s", "0s"));
        fleet.keepsHearing(a, "f1", HOT, "20s");
        fleet.keepsHearing(b, "f1", HOT, "20s");
        assertThat(fleet.actions()).containsExactly("a: pump-on f1", "b: pump-on f1");

        fleet.keepsHearing(b, "f1", COLD, "10s");

        assertThat(overview.story()).containsExactly("warm f1 raised", "warm f1 cleared");
    }

    @Test
    void aMoveNeedsNoOverview() {
        given(WARM);
        fleet.keepsHearing(a, "f1", HOT, "1m");
        overview.cutOff = true;
        fleet.keepsHearing(b, "f1", COLD, "2m");
        assertThat(fleet.actions()).containsExactly("a: pump-on f1", "b: pump-off f1");

        overview.cutOff = false;
        fleet.waits("5s");

        assertThat(overview.story()).containsExactly("warm f1 raised", "warm f1 cleared");
    }

    @Test
    void theAlarmsAndKeysOfAShardThatDiesAreNotLost() {
        given(SILENT, WARM);
        a.hears("dead", COLD);
        fleet.keepsHearing(a, "f1", HOT, "1m");
        a.cutOff = true;
        fleet.keepsHearing(b, "f1", "celsius: 7", "4m");
        assertThat(overview.active()).containsExactly("meerkat.shard-down a", "silent dead", "warm f1");

        fleet.keepsHearing(b, "f1", COLD, "10s");
        a.cutOff = false;
        fleet.keepsHearing(b, "f1", COLD, "4m");

        assertThat(overview.story())
                .containsExactly(
                        "warm f1 raised",
                        "meerkat.shard-down a raised",
                        "silent dead raised",
                        "warm f1 cleared",
                        "meerkat.shard-down a cleared");
        assertThat(a.active()).containsExactly("silent dead");
        assertThat(fleet.actions())
                .containsOnlyOnce("a: pump-on f1", "overview: check dead", "b: pump-off f1")
                .doesNotContain("a: check dead");

        fleet.keepsHearing(a, "dead", COLD, "10s");
        assertThat(overview.active()).isEmpty();
    }

    /** The key moves before or after its shard counts as down, and that returns soon or long after the clear. */
    @ParameterizedTest
    @CsvSource({"0s, 10s", "0s, 20m", "3m, 10s", "3m, 20m"})
    void aShardThatReturnsBringsBackNoAlarmThatHasCleared(String unheard, String sinceTheClear) {
        given(WARM);
        fleet.keepsHearing(a, "f1", HOT, "1m");
        a.cutOff = true;
        fleet.waits(unheard);
        fleet.keepsHearing(b, "f1", COLD, unheard.equals("0s") ? "80s" : "10s");
        fleet.keepsHearing(b, "f1", BETWEEN, sinceTheClear);
        a.cutOff = false;
        fleet.keepsHearing(b, "f1", BETWEEN, "1m");
        assertThat(List.of(a.active(), b.active(), overview.active())).allMatch(List::isEmpty);

        fleet.keepsHearing(b, "f1", HOT, "1m");

        assertThat(overview.story())
                .filteredOn(line -> line.startsWith("warm"))
                .containsExactly("warm f1 raised", "warm f1 cleared", "warm f1 raised");
        assertThat(fleet.actions()).containsExactly("a: pump-on f1", "b: pump-off f1", "b: pump-on f1");
    }

    @Test
    void aLateHandoverOfAnAlarmThatStillStandsReachesTheNewShard() {
        given(WARM.replace("30s", "0s"));
        a.cutOff = true;
        a.hears("f1", HOT);
        fleet.waits("1s");
        fleet.keepsHearing(b, "f1", BETWEEN, "5m");
        a.cutOff = false;
        fleet.keepsHearing(b, "f1", BETWEEN, "20s");
        assertThat(b.active()).containsExactly("warm f1");

        fleet.keepsHearing(b, "f1", COLD, "10s");

        assertThat(overview.active()).isEmpty();
        assertThat(fleet.actions()).containsExactly("a: pump-on f1", "b: pump-off f1");
    }

    @Test
    void aPumpGoesOffThoughItsAlarmWasInhibitedWhenItMoved() {
        given(POWER_OUT, WARM.replace("30s", "0s") + ", inhibitedBy: [{rule: power-out, on: [source]}]");
        fleet.keepsHearing(a, "f1", HOT + ", volts: 230", "20s");
        fleet.keepsHearing(a, "f1", HOT + ", volts: 0", "20s");
        fleet.keepsHearing(b, "f1", HOT + ", volts: 0", "20s");
        fleet.keepsHearing(b, "f1", COLD + ", volts: 0", "20s");

        assertThat(fleet.actions()).containsExactly("a: pump-on f1", "b: pump-off f1");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theActionsThatAnInhibitedAlarmIsOwedOutliveItsShard(boolean learntByRollCall) {
        given(POWER_OUT, WARM + ", inhibitedBy: [{rule: power-out, on: [source]}]");
        fleet.keepsHearing(a, "f1", HOT + ", volts: 0", "1m");
        if (learntByRollCall) {
            overview.cutOff = true;
            overview = fleet.overview();
            fleet.waits("5s");
        }
        a.cutOff = true;
        fleet.keepsHearing(b, "f1", BETWEEN + ", volts: 0", "2m");
        assertThat(fleet.actions()).isEmpty();

        fleet.keepsHearing(b, "f1", BETWEEN + ", volts: 230", "20s");
        fleet.keepsHearing(b, "f1", COLD + ", volts: 230", "20s");

        assertThat(fleet.actions()).containsExactly("b: pump-on f1", "b: pump-off f1");
    }

    @Test
    void retiringASensorOfADeadShardSwitchesItsPumpOff() {
        given(WARM);
        fleet.keepsHearing(a, "f1", HOT, "1m");
        a.cutOff = true;
        fleet.waits("2m");
        overview.applies(new LogRecord.Retire("1", null, "f1"));
        fleet.waits("5s");

        assertThat(fleet.actions()).containsExactly("a: pump-on f1", "overview: pump-off f1");
    }

    @Test
    void aNewShardKeepsTheMutesInForceUntilTheyEnd() {
        given(WARM);
        overview.applies(new LogRecord.Mute("1", "warm", "f1", 600_000));
        overview.applies(new LogRecord.MuteValue("2", "source", "f2", 600_000, null, null));
        fleet.waits("5m");
        Fleet.Member c = fleet.shard("c");
        fleet.waits("5s");
        fleet.keepsHearing(c, "f1", HOT, "2m");
        fleet.keepsHearing(c, "f2", HOT, "2m");
        assertThat(fleet.actions()).isEmpty();
        assertThat(a.decisions)
                .as("a shard that had them cancels nothing again")
                .filteredOn(Decision.Cancelled.class::isInstance)
                .hasSize(1);

        fleet.waits("70s");

        assertThat(fleet.actions()).containsExactlyInAnyOrder("c: pump-on f1", "c: pump-on f2");
    }

    @Test
    void aShardThatReturnsSetsNoMuteThatHasEnded() {
        given(WARM);
        overview.applies(new LogRecord.Mute("1", "warm", "f1", 600_000));
        fleet.waits("5s");
        a.cutOff = true;
        overview.applies(new LogRecord.MuteValue("2", "source", "f1", 600_000, null, null));
        fleet.waits("20m");
        a.cutOff = false;
        fleet.waits("5s");
        fleet.keepsHearing(a, "f1", HOT, "2m");

        assertThat(overview.active()).containsExactly("warm f1");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aKeyThatReturnsWithItsShardIsJudgedAfresh(boolean hot) {
        given(WARM);
        fleet.keepsHearing(a, "f1", HOT, "1m");
        a.cutOff = true;
        fleet.keepsHearing(b, "f1", COLD, "2m");
        a.cutOff = false;
        fleet.keepsHearing(a, "f1", hot ? HOT : BETWEEN, "2m");

        assertThat(overview.active()).hasSize(hot ? 1 : 0);
        assertThat(fleet.actions())
                .isEqualTo(List.of("a: pump-on f1", "b: pump-off f1", "a: pump-on f1")
                        .subList(0, hot ? 3 : 2));
    }

    @Test
    void anAlarmThatClearsBeforeItsOldShardCountsAsDownStaysCleared() {
        given(WARM.replace("30s", "0s"));
        fleet.keepsHearing(a, "f1", HOT, "20s");
        a.cutOff = true;
        fleet.keepsHearing(b, "f1", HOT, "10s");
        fleet.keepsHearing(b, "f1", COLD, "10s");
        fleet.keepsHearing(b, "f1", BETWEEN, "1m");
        assertThat(overview.active()).containsExactly("meerkat.shard-down a");

        fleet.keepsHearing(b, "f1", HOT, "20s");

        assertThat(fleet.actions()).endsWith("b: pump-off f1", "b: pump-on f1");
    }

    @Test
    void aDeadShardsPumpGoesOffThoughTheNewShardRaisedWhileInhibited() {
        given(POWER_OUT, WARM.replace("30s", "0s") + ", inhibitedBy: [{rule: power-out, on: [source]}]");
        fleet.keepsHearing(a, "f1", HOT + ", volts: 230", "20s");
        a.cutOff = true;
        fleet.waits("2m");
        fleet.keepsHearing(b, "f1", HOT + ", volts: 0", "20s");
        fleet.keepsHearing(b, "f1", COLD + ", volts: 0", "20s");

        assertThat(fleet.actions()).containsExactly("a: pump-on f1", "b: pump-off f1");
    }

    @Test
    void aShardThatGivesUpItsRoleLeavesWithoutAnAlarm() {
        given(SILENT);
        a.hears("dead", COLD);
        fleet.keepsHearing(a, "f1", COLD, "20s");
        a.deletes(Kind.SITE, "depot");
        a.cutOff = true;
        fleet.keepsHearing(b, "f1", COLD, "4m");

        assertThat(overview.story()).containsExactly("silent dead raised");
    }

    @Test
    void aShardThatGetsNoReportsCountsAsDown() {
        given(WARM);
        Fleet.Member deaf = fleet.shard("deaf");
        // It goes first in each second, and so finds its queue as empty as it is left.
        Collections.rotate(fleet.members, 1);
        for (int second = 0; second < 70; second++) {
            deaf.queue.clear();
            fleet.waits("1s");
        }
        assertThat(overview.active()).containsExactly("meerkat.shard-down deaf");

        fleet.waits("20s");

        assertThat(overview.active()).isEmpty();
    }

    @Test
    void aShardThatIsGoneForGoodIsRetired() {
        given(WARM);
        a.cutOff = true;
        fleet.waits("2m");
        overview.applies(new LogRecord.Retire("1", "meerkat.shard-down", "a"));
        fleet.waits("2m");

        assertThat(overview.story()).containsExactly("meerkat.shard-down a raised", "meerkat.shard-down a cleared");
    }

    @Test
    void aNewOverviewLearnsTheAlarmsAndKeysThatThereAre() {
        given(TABLE, SILENT, WARM);
        fleet.keepsHearing(a, "f1", HOT, "1m");
        overview.cutOff = true;
        Fleet.Member next = fleet.overview();
        fleet.keepsHearing(a, "f1", HOT, "3m");

        assertThat(next.story()).containsExactly("warm f1 raised", "silent f2 raised");
        assertThat(next.told()).startsWith("f1 is at 12");
    }

    @Test
    void aSiteThatBecomesAShardLeavesItsUnheardKeysToTheOverview() {
        fleet = new Fleet(TABLE, SILENT);
        a = fleet.alone();
        a.hears("f1", COLD);
        a.registers("kind: site, name: depot, zone: UTC, role: shard");
        overview = fleet.overview();
        fleet.keepsHearing(a, "f1", COLD, "3m");

        assertThat(fleet.actions()).containsExactly("overview: check f2");
    }

    @Test
    void whatPeopleDoAtTheOverviewReachesTheShards() {
        given(WARM + ", remind: 1m, onRemind: [nag]");
        fleet.keepsHearing(a, "f1", HOT, "100s");
        overview.applies(new LogRecord.Acknowledge("1", overview.alarms().get(0).id()));
        overview.applies(new LogRecord.Mute("2", "warm", "f2", 3_600_000));
        fleet.keepsHearing(b, "f2", HOT, "1m");
        fleet.keepsHearing(b, "f1", HOT, "3m");
        overview.applies(new LogRecord.Retire("3", null, "f1"));
        fleet.waits("5s");

        assertThat(overview.story())
                .containsExactly("warm f1 raised", "warm f1 reminder", "warm f1 acknowledged", "warm f1 cleared");
        assertThat(fleet.actions()).containsExactly("a: pump-on f1", "a: nag f1", "b: pump-off f1");
    }

    @Test
    void aRuleOnRulesSeesAllShardsAndRunsOnce() {
        given(
                TABLE,
                WARM,
                "name: many, per: [building], actions: [evacuate], within: 1h, pattern: [{name: it, type: rule.warm, times: 2}]",
                "name: no-reading, pattern: [{name: it, type: rule.warm}, {name: next, type: temperature, not: true}], within: 1m");
        for (int i = 0; i < 12; i++) {
            a.hears("f1", HOT);
            b.hears("f2", HOT);
            fleet.waits("10s");
        }

        assertThat(overview.story()).containsExactly("warm f1 raised", "warm f2 raised", "many north matched");
        assertThat(fleet.actions()).containsOnlyOnce("overview: evacuate north").hasSize(3);
    }

    @Test
    void anAlarmAtOneShardInhibitsAnotherShardsAtTheOverview() {
        given(
                TABLE,
                "name: power-out, type: temperature, when: volts < 100",
                WARM + ", inhibitedBy: [{rule: power-out, on: [building]}]");
        a.hears("f1", "volts: 0");
        fleet.keepsHearing(b, "f2", HOT, "1m");
        assertThat(overview.composites())
                .extracting(CompositeEvent::inhibitedBy)
                .containsExactly(null, "power-out");

        fleet.keepsHearing(a, "f1", "volts: 230", "10s");

        assertThat(overview.alarms())
                .extracting(Alarm::rule, Alarm::inhibitedBy)
                .containsExactly(tuple("warm", null));
    }

    @Test
    void aMatchAndAShardsOwnAlarmReachTheOverview() {
        given(
                "name: spike, pattern: [{name: it, type: temperature, where: celsius > 8}], message: spike, actions: [note]");
        a.hears("f1", HOT);
        b.applies(new Trouble("p", Trouble.Kind.DISK_FULL, "pi", "the disk is full", 60_000));
        fleet.waits("2s");

        assertThat(overview.story()).containsExactly("spike f1 matched", "meerkat.disk-full b/pi raised");
        assertThat(overview.told()).containsExactly("spike", "b: the disk is full");
        assertThat(fleet.actions()).containsExactly("a: note f1");
    }

    @Test
    void aRuleThatTheOverviewLacksIsAnAlarmUntilItIsRegistered() {
        given();
        a.registers(WARM);
        fleet.keepsHearing(a, "f1", HOT, "2m");
        assertThat(overview.alarms())
                .singleElement()
                .satisfies(alarm -> assertThat(alarm.message()).contains("f1 is at 12"));

        overview.registers(WARM);
        fleet.waits("5s");

        assertThat(overview.active()).containsExactly("warm f1");
    }

    @Test
    void aKeyThatIsSplitOverShardsIsAnAlarmAndItsHoldsStillEnd() {
        given("name: warm, type: temperature, per: [], when: celsius > 8, for: 2m");
        for (int i = 0; i < 60; i++) {
            a.hears("f1", HOT);
            fleet.waits("3s");
            b.hears("f2", HOT);
            fleet.waits("3s");
        }

        assertThat(overview.active()).contains("meerkat.key-split a/warm", "warm ");
    }

    @Test
    void aReportThatIsSentAgainCountsOnce() {
        given(WARM);
        fleet.keepsHearing(a, "f1", HOT, "1m");
        fleet.keepsHearing(a, "f1", COLD, "10s");
        overview.queue.addAll(fleet.reports);
        fleet.waits("2s");

        assertThat(overview.story()).containsExactly("warm f1 raised", "warm f1 cleared");
    }

    @Test
    void onlyTheSubscriptionBringsReportsAndABadOneCostsNoOther() {
        fleet = new Fleet(WARM);
        a = fleet.shard("a");
        fleet.keepsHearing(a, "f1", HOT, "1m");
        fleet.members.clear();
        overview = fleet.overview();
        List<Reading> readings =
                new ArrayList<>(List.of(Site.reading(null, "report", "a", null, "data: {report: '{}'}")));
        fleet.reports.forEach(
                report -> readings.add(new Reading(null, "report", "a", null, Fields.of(report.toDocument()))));

        overview.takes(readings, null);
        assertThat(overview.active()).isEmpty();
        overview.takes(readings, SiteDefinition.REPORT_INPUT);

        assertThat(overview.active()).containsExactly("warm f1");
        problems = 1;
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void underRandomMovesTheOverviewTellsWhatOneSiteWouldWithOrWithoutSnapshots(long seed) {
        List<Decision> plain = wander(seed, false);
        assertThat(Json.write(wander(seed, true))).isEqualTo(Json.write(plain));
    }

    private List<Decision> wander(long seed, boolean restoring) {
        given(TABLE, SILENT.replace("2m", "55s"), WARM.replace("30s", "0s"));
        Fleet.Member alone = fleet.alone();
        List<Fleet.Member> shards = List.of(a, b, fleet.shard("c"));
        var random = new Random(seed);
        int[] shardOf = new int[6];
        boolean[] dead = new boolean[6];
        for (int round = 0; round < 40; round++) {
            for (int sensor = 0; sensor < shardOf.length; sensor++) {
                shardOf[sensor] = random.nextInt(8) == 0 ? random.nextInt(shards.size()) : shardOf[sensor];
                dead[sensor] ^= random.nextInt(7) == 0;
                String data = "celsius: " + random.nextInt(4, 12);
                if (!dead[sensor]) {
                    shards.get(shardOf[sensor]).hears("f" + sensor, data);
                    alone.hears("f" + sensor, data);
                }
            }
            fleet.waits("1s");
            if (restoring) {
                fleet.restoresAll();
            }
            fleet.waits("9s");
            assertThat(overview.active()).as("round %d", round).isEqualTo(alone.active());
            assertThat(shards.stream().flatMap(shard -> shard.active().stream()))
                    .isSubsetOf(alone.active())
                    .doesNotHaveDuplicates();
        }
        assertThat(overview.story()).hasSizeGreaterThan(20).containsExactlyInAnyOrderElementsOf(alone.story());
        return fleet.members.stream()
                .flatMap(member -> member.decisions.stream())
                .toList();
    }
}
