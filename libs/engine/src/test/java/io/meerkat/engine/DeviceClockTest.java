package io.meerkat.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.engine.rule.Decision;
import io.meerkat.engine.rule.RuleCounts;
import io.meerkat.engine.testing.Site;
import io.meerkat.model.Durations;
import io.meerkat.model.Times;
import io.meerkat.model.event.Reading;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A clock that has started again is told from a backlog, and every test restores the engine after each reading. */
class DeviceClockTest {
    private static final String WARM = "name: r, type: t, when: v > 8, actions: [cool], onClear: [stop]";

    private Site site = Site.with(WARM);

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2000-01-01T00:00:05Z",
                "2020-01-01T00:00:00Z",
                "2025-08-08T10:00:00Z",
                "2026-01-05T07:00:00Z",
                "2026-01-05T09:50:00Z"
            })
    void aClockThatStepsBackCountsAgainFromItsThirdReading(String restart) {
        send(site.now(), 4);

        for (int minute = 0; minute < 3; minute++) {
            site.waits("1m");
            send(Times.parse(restart) + minute * 60_000L, minute < 2 ? 4 : 15);
        }
        site.waits("1m");
        send(Times.parse(restart) + 3 * 60_000L, 4);

        assertThat(site.story()).containsExactly("r s raised 10:03", "r s cleared 10:04");
        assertThat(actions()).containsExactly("cool", "stop");
    }

    @Test
    void aClockThatRestartsIn2000CountsEvenIfItsReadingsComeTogether() {
        send(site.now(), 4);

        for (String time : List.of("2000-01-01T00:00:05Z", "2000-01-01T00:00:06Z")) {
            site.waits("10ms");
            send(Times.parse(time), 15);
        }

        assertThat(site.status("r").activeAlarms()).isOne();
    }

    @Test
    void aClockThatRestartsAtEveryWakingCounts() {
        send(site.now(), 4);

        for (int[] secondAndValue : new int[][] {{5, 4}, {5, 15}, {4, 4}, {3, 15}}) {
            site.waits("1m");
            send(Reading.EARLIEST_TRUSTED + secondAndValue[0] * 1000L, secondAndValue[1]);
        }

        assertThat(site.story()).containsExactly("r s raised 10:02", "r s cleared 10:03", "r s raised 10:04");
    }

    @Test
    void aClockThatWasAheadKeepsItsHoldAndRaisesNoSilence() {
        site = Site.with(WARM + ", for: 2m", "name: silent, type: t, silentFor: 1m");
        send(site.now() + 240_000, 15);

        for (int i = 0; i < 30; i++) {
            site.waits("10s");
            send(site.now(), 15);
        }

        assertThat(site.story()).containsExactly("r s raised 10:02");
        assertThat(site.status("r").counts().get(RuleCounts.Of.LATE)).isEqualTo(2);
    }

    @Test
    void aRestartedClockThatIsThenSetRightFiresNothingEarly() {
        site = Site.with(
                WARM + ", for: 10m, active: {from: '09:00', to: '17:00'}", "name: silent, type: t, silentFor: 5m");
        send(site.now(), 15);

        for (int minute = 1; minute <= 12; minute++) {
            site.waits("1m");
            send(minute < 6 ? Reading.EARLIEST_TRUSTED + minute * 60_000L : site.now(), 15);
        }

        assertThat(site.story()).containsExactly("r s raised 10:10");
    }

    @Test
    void aReplacementThatPostsBatchesCountsFromItsSecond() {
        send(site.now(), 4);

        for (int batch = 0; batch < 2; batch++) {
            site.waits("1m");
            long first = Site.at("02:00") + batch * 60_000L;
            site.receives(
                    true,
                    IntStream.range(0, 6)
                            .mapToObj(i -> reading(first + i * 10_000L, 15))
                            .toArray(Reading[]::new));
        }

        assertThat(site.story()).containsExactly("r s raised 10:02");
    }

    @ParameterizedTest
    @CsvSource({
        "1h, 1s, 10ms",
        "1h, 1m, 1s",
        "1h, 100ms, 0ms",
        "90d, 1m, 50ms",
        "1h, 0s, 1s",
        "1h, 200ms, 2ms",
        "40d, 5s, 5ms"
    })
    void aBacklogStaysLateAndClearsNothing(String age, String spacing, String pause) {
        send(site.now(), 15);

        long first = site.now() - Durations.parse(age).toMillis();
        for (int i = 0; i < 20; i++) {
            site.waits(pause);
            send(first + i * Durations.parse(spacing).toMillis(), i % 8);
        }

        assertThat(actions()).containsExactly("cool");
        assertThat(site.status("r").counts().get(RuleCounts.Of.LATE)).isEqualTo(20);
    }

    @Test
    void readingsThatAreSentAgainAtTheirOldPaceStayLate() {
        for (int round = 0; round < 2; round++) {
            for (int second = 0; second < 10; second++) {
                send(Site.START + second * 1000L, second < 9 ? 4 : 15);
                site.waits("1s");
            }
        }

        assertThat(actions()).containsExactly("cool");
    }

    @ParameterizedTest
    @ValueSource(strings = {"2026-01-05T07:00:00Z", "2000-01-01T00:00:00Z"})
    void aBacklogAfterARestartStaysLateToo(String restart) {
        send(site.now(), 4);
        for (int minute = 0; minute < 6; minute++) {
            site.waits("1m");
            send(Times.parse(restart) + minute * 60_000L, minute < 4 ? 4 : 15);
        }

        for (long time : new long[] {Site.START, Site.START - 3_600_000, Times.parse(restart) + 3 * 60_000}) {
            site.waits("1s");
            send(time, 4);
        }

        assertThat(actions()).containsExactly("cool");
    }

    @ParameterizedTest
    @CsvSource({"2026-01-05T07:00:00Z, 1m, 1s", "2026-01-05T07:00:00Z, 10m, 5m", "2020-01-01T00:00:00Z, 0s, 0s"})
    void aDeviceThatSendsInBurstsCountsFromItsSecond(String restart, String advance, String spacing) {
        send(site.now(), 4);

        for (int burst = 0; burst < 2; burst++) {
            site.waits("10m");
            for (int i = 0; i < 2; i++) {
                site.waits("20ms");
                send(
                        Times.parse(restart)
                                + burst * Durations.parse(advance).toMillis()
                                + i * Durations.parse(spacing).toMillis(),
                        burst == 0 ? 4 : 15);
            }
        }

        assertThat(actions()).containsExactly("cool");
    }

    @Test
    void aRoomsHoldOutlastsItsSensorsClockBeingSetBack() {
        site = Site.with(WARM + ", per: [], for: 10m");
        send(site.now() + 240_000, 4);

        for (int minute = 0; minute < 13; minute++) {
            site.waits("1m");
            send(site.now(), 15);
        }

        assertThat(site.story()).containsExactly("r  raised 10:13");
    }

    @Test
    void aBacklogBetweenLiveReadingsStaysLate() {
        for (int second = 0; second < 10; second++) {
            send(site.now(), 15);
            send(site.now() - 3_600_000, 4);
            site.waits("1s");
        }

        assertThat(actions()).containsExactly("cool");
    }

    private void send(long time, int value) {
        site.receives(true, reading(time, value));
        site.restores();
    }

    private static Reading reading(long time, int value) {
        return Site.reading(null, "t", "s", time, "v: " + value);
    }

    private List<String> actions() {
        return site.decisions(Decision.Fired.class).stream()
                .flatMap(fired -> fired.actions().stream())
                .toList();
    }
}
