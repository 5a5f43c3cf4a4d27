package io.meerkat.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.engine.rule.Decision;
import io.meerkat.engine.rule.RuleCounts;
import io.meerkat.engine.testing.Site;
import io.meerkat.model.event.Reading;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimeTest {
    private static final String RISE =
            "name: r, pattern: [{name: a, type: t}, {name: b, type: t, where: 'v > a.v', contiguity: strict}]";
    private static final String NO_FLOW =
            "name: r, within: 30s, pattern: [{name: on, type: pump}, {name: flow, type: flow, not: true}]";

    @Test
    void eachKeysDeadlinesRunOnItsOwnClock() {
        Site site = Site.with(NO_FLOW);
        site.receives("pump", "behind", "08:00", "");
        site.receives("pump", "ahead", "10:04", "");

        site.waits("29s");
        assertThat(site.story()).isEmpty();
        site.waits("1s");

        assertThat(site.story()).containsExactly("r behind matched 08:00:30", "r ahead matched 10:04:30");
    }

    @Test
    void aDeadlineFiresBeforeAnEventOfTheSameTime() {
        Site site = Site.with(NO_FLOW);

        site.receives("pump", "s", "09:00", "");
        site.receives("flow", "s", "09:00:30", "");

        assertThat(site.story()).containsExactly("r s matched 09:00:30");
    }

    @Test
    void anEventFromJustBeforeAnExpiryThatHasFiredStillRaises() {
        Site site = Site.with("name: r, type: t, when: 'v > 8 && !has(latest(\"defrost\", 5s).on)'");
        site.receives("defrost", "s", "10:00", "on: true");
        site.waits("6s");

        site.receives("t", "s", "10:00:04", "v: 9");

        assertThat(site.story()).containsExactly("r s raised 10:00:04");
    }

    @Test
    void anAbsenceMovesByAGapInListening() {
        Site site = Site.with(NO_FLOW);
        site.receives("pump", "dry", "");
        site.receives("pump", "wet", "");
        site.waits("10s");

        site.losesBrokerFor("5m");
        site.waits("10s");
        site.receives("flow", "wet", "");
        site.waits("1m");

        assertThat(site.story()).containsExactly("r dry matched 10:05:30");
    }

    @Test
    void aStepOfTheWallClockFiresNothing() {
        Site site = Site.with(NO_FLOW);
        site.receives("pump", "s", "");

        site.stepsWallClock(Duration.ofDays(400));
        site.stepsWallClock(Duration.ofDays(-800));
        site.waits("29s");
        assertThat(site.story()).isEmpty();
        site.waits("1s");

        assertThat(site.story()).containsExactly("r s matched 10:00:30");
    }

    @ParameterizedTest
    @ValueSource(longs = {-20_454, -1, 1, 20_454})
    void eventsWithoutADeviceTimeKeepTheirDistancesAcrossAStep(long days) {
        List<String> stories = new ArrayList<>();
        for (long step : new long[] {0, days}) {
            Site site = Site.with(
                    "name: held, type: t, when: 'v > 8', for: 2m, remind: 2m",
                    "name: silent, type: t, silentFor: 3m",
                    "name: burst, type: t, when: 'count(v over 90s) > 1 && time - prev(time) == 1m'",
                    "name: pair, within: 2m, pattern: [{name: a, type: t}, {name: b, type: t, where: 'time - a.time == 1m'}]",
                    "name: fed, within: 2m, pattern: [{name: a, type: rule.first}, {name: b, type: rule.pair}]",
                    "name: first, cooldown: 5m, pattern: [{name: a, type: t}]");
            site.receives("t", "s", "v: 9");
            site.waits("30s");

            site.stepsWallClock(Duration.ofDays(step));
            site.waits("30s");
            site.receives("t", "s", "v: 9");
            site.waits("4m");

            stories.add(site.story().toString());
            assertThat(site.story()).hasSize(8);
            assertThat(site.composites().get(7).time())
                    .isEqualTo(Site.at("10:04") + Duration.ofDays(step).toMillis());
        }

        assertThat(stories.get(1)).isEqualTo(stories.get(0));
    }

    @Test
    void aNodeThatBootsIn1970AndThenLearnsTheTimeGivesNoStorm() {
        Site site = Site.with("name: r, type: t, silentFor: 2m");
        site.stepsWallClock(Duration.ofMillis(-Site.START));
        site.receives("t", "s", "10:00", "v: 1");
        site.waits("1m");

        site.stepsWallClock(Duration.ofMillis(Site.START));
        site.receives("t", "s", "10:01", "v: 1");
        site.waits("5m");

        assertThat(site.story()).containsExactly("r s raised 10:03");
    }

    @Test
    void anEventOlderThanItsSourcesLastIsCountedAndShownButNotMatched() {
        Site site = Site.with(RISE);

        site.receives("t", "s", "09:00:10", "v: 1");
        site.receives("t", "s", "09:00:05", "v: 2");

        assertThat(site.story()).isEmpty();
        assertThat(site.status("r").counts().get(RuleCounts.Of.LATE)).isEqualTo(1);
        assertThat(site.why("r", "s")).contains("an event of 09:00:05 was late");
    }

    @Test
    void anEventThatIsOnlyBehindOtherSourcesCountsAtTheKeysNewestTime() {
        Site site = Site.with(RISE + ", per: [room]");

        site.receives("t", "left", "09:00:10", "room: a, v: 1");
        site.receives("t", "right", "09:00:05", "room: a, v: 2");

        assertThat(site.story()).containsExactly("r a matched 09:00:10");
    }

    @Test
    void latenessPutsEventsInOrder() {
        Site site = Site.with(RISE + ", lateness: 10s");

        site.receives("t", "s", "09:00:10", "v: 2");
        site.waits("1s");
        site.receives("t", "s", "09:00:05", "v: 1");
        assertThat(site.why("r", "s")).contains("lateness is holding back 2 events");
        site.waits("8s");
        assertThat(site.story()).isEmpty();
        site.waits("1s");
        site.receives("t", "s", "09:00:07", "v: 9");

        assertThat(site.story()).containsExactly("r s matched 09:00:10");
        assertThat(site.status("r").counts().get(RuleCounts.Of.LATE)).isEqualTo(1);
    }

    @Test
    void latenessGivesAnEventTimeToPreventADeadline() {
        Site site = Site.with(NO_FLOW + ", lateness: 20s");
        site.receives("pump", "s", "10:00", "");

        site.waits("40s");
        site.receives("flow", "s", "10:00:25", "");
        site.waits("5m");

        assertThat(site.story()).isEmpty();
    }

    @Test
    void heldEventsSurviveAChangeOfLateness() {
        Site site = Site.with(RISE + ", lateness: 1h");
        site.receives("t", "s", "10:00", "v: 1");

        site.registers(RISE);
        site.receives("t", "s", "10:00:01", "v: 2");

        assertThat(site.story()).containsExactly("r s matched 10:00:01");
    }

    @Test
    void aRetryCountsOnceOnlyWithinItsWindow() {
        Site site = Site.with("name: r, pattern: [{name: a, type: t}]");
        Reading timed = Site.reading("1", "t", "timed", Site.START, "v: 1, w: 2");
        Reading untimed = Site.reading("1", "t", "untimed", null, "v: 1");

        site.receives(true, timed, untimed, untimed, Site.reading("1", "t", "timed", Site.START, "w: 2, v: 1"));
        site.waits("11s");
        site.receives(true, timed, untimed);
        site.waits("10m");
        site.receives(true, timed);

        assertThat(site.story())
                .containsExactly(
                        "r timed matched 10:00",
                        "r untimed matched 10:00",
                        "r untimed matched 10:00:11",
                        "r timed matched 10:10:11");
    }

    @Test
    void aLiveEventThatPassesAnOldFilesDeadlineRunsNoAction() {
        Site site = Site.with("name: r, type: t, when: 'v > 8', for: 10m, actions: [pump]");

        site.receives(false, Site.reading(null, "t", "s", Site.at("01:00"), "v: 9"));
        site.receives("t", "s", "v: 1");

        assertThat(site.story()).containsExactly("r s raised 01:10", "r s cleared 10:00");
        assertThat(site.decisions(Decision.Fired.class))
                .flatExtracting(Decision.Fired::actions)
                .isEmpty();
    }

    @Test
    void anOldFileIsLateForADeviceThatHasNoClock() {
        Site site = Site.with("name: r, type: t, when: 'v > 8', for: 10m, actions: [pump]");
        site.receives("t", "s", "v: 9");

        site.receives(false, Site.reading(null, "t", "s", Site.at("01:00"), "v: 1"));
        site.waits("10m");

        assertThat(site.decisions(Decision.Fired.class))
                .flatExtracting(Decision.Fired::actions)
                .containsExactly("pump");
    }

    @Test
    void aSourceFarBehindAQuietKeyStillHasToHold() {
        Site site = Site.with("name: r, type: t, per: [], when: 'v > 8', for: 20m");
        site.receives("t", "a", "10:00", "v: 1");
        site.waits("30m");

        site.receives("t", "b", "09:59", "v: 9");
        site.waits("30m");

        assertThat(site.story()).containsExactly("r  raised 10:50");
    }

    @Test
    void aDeviceWhoseClockIsStuckStillRaisesAndIsNotSilent() {
        Site site = Site.with("name: r, type: t, when: 'v > 8', for: 5m", "name: silent, type: t, silentFor: 45s");

        for (int i = 0; i < 20; i++) {
            site.receives("t", "s", "09:00", "v: 9");
            site.waits("30s");
        }

        assertThat(site.story()).containsExactly("r s raised 09:05");
    }

    @Test
    void anExpectedDeviceWhoseClockIsAheadIsNotSilent() {
        Site site = Site.with("name: r, type: t, silentFor: 2m, expect: [s]");
        site.waits("10s");

        site.receives("t", "s", "10:03:10", "");
        site.waits("2m");

        assertThat(site.story()).containsExactly("r s raised 10:05:10");
    }

    @Test
    void latenessDoesNotHideSilenceInOldData() {
        Site site = Site.with("name: r, type: t, silentFor: 5m, lateness: 10s");

        site.receives("t", "s", "08:00", "");
        site.receives("t", "s", "09:00", "");
        site.waits("10s");

        assertThat(site.story()).containsExactly("r s raised 08:05", "r s cleared 09:00");
    }

    @Test
    void anOldFileOfOneTypeIsNotHurriedByTheKeysClockForAnother() {
        Site site = Site.with("name: warm, type: t, when: v > 8", "name: open, type: door, when: open, for: 10m");
        site.receives("t", "s", "10:00", "v: 1");

        site.receives("door", "s", "08:00", "open: true");
        site.receives("door", "s", "08:30", "open: false");

        assertThat(site.story()).containsExactly("open s raised 08:10", "open s cleared 08:30");
    }

    @Test
    void aSourceThatIsBehindStillShowsThatItsKeyIsAlive() {
        Site site = Site.with("name: r, type: t, per: [room], silentFor: 1m");
        site.receives("t", "fast", "10:04", "room: a");

        for (int i = 0; i < 10; i++) {
            site.waits("30s");
            site.receives("t", "right", "room: a");
        }

        assertThat(site.story()).isEmpty();
    }

    @Test
    void eventsSentWithoutActionsCannotRunOneLaterEither() {
        Site site = Site.with("name: r, type: t, when: 'v > 8', for: 1m, actions: [pump]");

        site.receives(false, Site.reading(null, "t", "old", Site.at("01:00"), "v: 9"));
        site.receives("t", "live", "v: 9");
        site.waits("1m");

        assertThat(site.story()).containsExactly("r old raised 01:01", "r live raised 10:01");
        assertThat(site.decisions(Decision.Fired.class))
                .extracting(Decision.Fired::actions)
                .containsExactly(List.of(), List.of("pump"));
    }
}
