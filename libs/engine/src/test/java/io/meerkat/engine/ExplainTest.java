package io.meerkat.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.engine.testing.Site;
import io.meerkat.messages.LogRecord;
import io.meerkat.model.definition.RuleDefinition;
import io.meerkat.model.value.Json;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExplainTest {
    @Test
    void aHoldIsExplainedWithItsValueAndDeadline() {
        Site site = Site.with("name: r, type: temperature, when: 'celsius > 8', for: 20m");
        site.waits("2m");

        site.receives("temperature", "s", "celsius: 9.1");

        assertThat(site.why("r", "s"))
                .isEqualTo("celsius > 8 is true (9.1) since 10:02; raises at 10:22 (times in UTC)");
        assertThat(site.explain("r", null).key()).isEqualTo("s");
        assertThat(site.explain("r", null).nextDeadline()).isEqualTo("2026-01-05T10:22:00Z");
        assertThat(Json.write(site.explain("r", "s").comparisons()))
                .isEqualTo(
                        "[{\"part\":\"when\",\"expression\":\"celsius > 8\",\"result\":\"true\",\"values\":{\"celsius\":9.1}}]");
    }

    @Test
    void aRaiseThatWillNotComeIsNotPromised() {
        String rule = "name: r, type: t, for: 20m, active: {from: '09:00', to: '10:10'}, when: ";
        Site site = Site.with(rule + "'v > 8'");
        site.receives("t", "s", "v: 9");
        assertThat(site.why("r", "s")).contains("the schedule closes at 10:10, before it can raise");

        site.registers(rule + "'v > 12'");

        assertThat(site.why("r", "s")).isEqualTo("v > 12 is false (9)");
    }

    @Test
    void aMisspeltTypeIsExplainedByTheTypesSeen() {
        Site site = Site.with("name: r, type: temp, when: 'celsius > 8'");

        site.receives("temperature", "s", "celsius: 9");
        site.receives("door", "s", "open: true");

        assertThat(site.why("r", "s"))
                .isEqualTo(
                        "no event of type temp has arrived; the types seen are door, temperature; did you mean 'temperature'?");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '~', textBlock = """
            v > 8 && w > 1 => v: 9, w: 0 => w > 1 is false (0)
            v > 8 || w > 1 => v: 2, w: 0 => v > 8 is false (2) and w > 1 is false (0)
            open => open: 1 => open is unknown (open is 1, not true or false)
            v > w => v: 1, w: 2 => v > w is false (v is 1, w is 2)
            v > 8 => v: err => v > 8 is unknown (v is "err")
            v + 1 > 8 => v: err => v + 1 > 8 is unknown (v is "err", not a number)
            v / w > 8 => v: 1, w: 0 => v / w > 8 is unknown (v / w divides by zero or overflows)
            avg(v over 3) > 8 => v: 9 => avg(v over 3) > 8 is unknown (avg(v over 3) has too few values)
            !latest("door").open => v: 9 => !latest("door").open is unknown (there is no recent door event with open)
            """)
    void onlyThePartsThatSettleAConditionArePutInWords(String when, String data, String words) {
        Site site = Site.with("name: r, type: t, when: '" + when + "'");

        site.receives("t", "s", data);

        assertThat(site.why("r", "s")).isEqualTo(words);
    }

    @Test
    void aPatternSaysHowFarItHasGotAndWhatTheLastEventLacked() {
        Site site = Site.with("name: r, within: 7d, pattern: [{name: full, type: water, where: 'level > 1000'},"
                + " {name: low, type: water, where: 'level < full.level / 2'}]");

        site.receives("water", "s", "level: 1040");
        site.receives("water", "s", "level: 800");

        assertThat(site.why("r", "s"))
                .isEqualTo(
                        "1 run is open, which began at 10:00, has matched full and waits for low until 2026-01-12 10:00; step low does"
                                + " not fit the last event: level < full.level / 2 is false (level is 800, full.level / 2 is 520) (times in UTC)");
    }

    @Test
    void anAbsenceSaysWhenItMatches() {
        Site site = Site.with(
                "name: r, within: 30s, pattern: [{name: on, type: pump}, {name: flow, type: flow, not: true}]");

        site.receives("pump", "s", "");

        assertThat(site.why("r", "s")).contains("matches at 10:00:30 unless flow comes");
    }

    @Test
    void whatKeepsEventsFromARuleIsNamed() {
        Site site = Site.with(
                "name: r, type: t, per: [room], filter: 'v != 85', when: 'v > 8', active: {from: '22:00', to: '06:00'}");

        site.receives("t", "s", "room: freezer-1, v: 1");
        site.receives("t", "s", "v: 1");
        site.receives("t", "s", "room: freezer1, v: 85");

        assertThat(site.why("r", "freezer1"))
                .contains(
                        "no event has reached the rule for key freezer1; the keys seen are freezer-1; did you mean 'freezer-1'?")
                .contains("the rule is not active until 22:00")
                .contains("the filter hid the last t event: v != 85 is false (85)")
                .contains("the rule skipped 1 event without room");
    }

    @Test
    void warningsFindNestedFieldsModelsAndRulesButSpareWhatExists() {
        Site site =
                Site.with("kind: model, name: road, type: t, features: [speed]", "name: hot, type: t, when: 'true'");
        site.receives("t", "s", "AM2301: {Temperature: 3}, Power: [1]");
        site.receives("t", "s", "AM2301: {Humidity: 3}, Power: [1]");
        var rule = (RuleDefinition) Site.definition("""
                name: r, pattern: [{name: a, type: rule.hto}, {name: b, type: t, where:
                 'AM2301.Temprature > threshold("raod").speed && AM2301.Humidity > threshold("road").sped && Power[3] > 0'}]""");

        assertThat(site.engine().inspect().warnings(rule))
                .containsExactly(
                        "there is no model 'raod'; did you mean 'road'?",
                        "model 'road' has no feature 'sped'; it has speed",
                        "there is no rule 'hto'; did you mean 'hot'?",
                        "no event of type t has had a field 'AM2301.Temprature'; did you mean 'Temperature'?");
    }

    @Test
    void eachKeyIsToldItsOwnCauseAfterOthersHaveReported() {
        Site site = Site.with("name: r, type: t, when: v > 8, filter: v != 85");
        Stream.of("late", "filtered", "wrong", "sound").forEach(source -> site.receives("t", source, "10:00", "v: 4"));
        site.receives("t", "late", "09:00", "v: 15");
        site.receives("t", "filtered", "10:00", "v: 85");
        site.receives("t", "wrong", "23:00", "v: 5");
        site.receives("t", "sound", "10:00", "v: 6");
        site.restores();

        assertThat(site.why("r", "late"))
                .isEqualTo(
                        "v > 8 is false (4); an event of 09:00 was late, as its source had sent a newer one, and was not matched (times in UTC)");
        assertThat(site.why("r", "filtered"))
                .isEqualTo("v > 8 is false (4); the filter hid the last t event: v != 85 is false (85)");
        assertThat(site.why("r", "wrong")).contains("its last event had a wrong device clock");
        assertThat(site.why("r", "sound")).isEqualTo("v > 8 is false (6)");
    }

    @Test
    void aRunThatEndedWithoutAMatchSaysWhy() {
        Site site = Site.with(
                "name: r, within: 1m, haltOn: {type: stop}, pattern: [{name: a, type: a}, {name: b, type: b}]");
        site.commands(new LogRecord.Mute("c", "r", "muted", 1000));
        Stream.of("halted", "expired", "muted", "matched").forEach(source -> site.receives("a", source, ""));
        site.receives("stop", "halted", "");
        Stream.of("muted", "matched").forEach(source -> site.receives("b", source, ""));
        site.waits("2m");
        site.restores();

        assertThat(site.why("r", "halted")).contains("the last run ended at 10:00, because an event fitted haltOn");
        assertThat(site.why("r", "expired")).contains("the last run ended at 10:01, because its window ended");
        assertThat(site.why("r", "muted")).contains("the last run ended at 10:00, because it matched while muted");
        assertThat(site.why("r", "matched")).doesNotContain("ended");
    }

    @Test
    void aKeyThatARuleHasNotSeenGetsTheNearest() {
        Site site = Site.with("name: r, type: t, when: v > 8");
        Stream.of("freezer-1", "oven").forEach(source -> site.receives("t", source, "v: 4"));

        assertThat(site.engine().inspect().unknownKey("r", "oven")).isEmpty();
        assertThat(site.engine().inspect().unknownKey("r", "fridge-1"))
                .contains("the rule 'r' has seen no key 'fridge-1'; the nearest is 'freezer-1'");
    }
}
