package io.meerkat.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.engine.memory.MemoryUsage;
import io.meerkat.engine.testing.Site;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Reading;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Large sites with default settings, of which nothing may be shed or missed. */
class ScaleTest {
    private final Site site = Site.with();

    @Test
    void anUploadOfThirteenMinutesFindsEveryFault() {
        conditions(50, ", for: 5m");

        site.receives(
                true,
                IntStream.range(0, 13 * 2000)
                        .mapToObj(
                                i -> reading(i % 2000, Site.START - (13 - i / 2000) * 60_000L, i % 50 == 0 ? 100.5 : 4))
                        .toArray(Reading[]::new));

        assertThat(site.composites()).hasSize(40);
        assertNothingWasLost();
    }

    @Test
    void aThousandHoldsAmongTwentyThousandSensorsAreAllRaised() {
        conditions(50, ", for: 1m");

        send(20_000, sensor -> sensor % 20 == 0 ? 100.5 : 4);
        site.waits("1m");

        assertThat(site.engine().inspect().alarms()).hasSize(1000);
        assertNothingWasLost();
    }

    @Test
    void twentyThousandSensorsCanAlarmAtOnceUnderSeveralRules() {
        conditions(50, ", message: '{source} is at {celsius}'");

        send(20_000, sensor -> 102.5);

        assertThat(site.engine().inspect().alarms()).hasSize(3 * 20_000);
        assertNothingWasLost();
    }

    @Test
    void aHundredDeadSensorsAmongTwentySixThousandAreMissed() {
        site.registers("name: silent, type: t, silentFor: 1m");
        send(26_100, sensor -> 4);

        for (int round = 0; round < 3; round++) {
            site.waits("30s");
            send(26_000, sensor -> 4);
        }

        assertThat(site.story()).hasSize(100).allMatch(line -> line.matches("silent sensor-260\\d\\d raised 10:01"));
        assertNothingWasLost();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ", filter: celsius != 85", " || celsius - prev(celsius) > 500"})
    void fiftyThousandSensorsAndTwoHundredConditionsFitTheDefaultBudget(String more) {
        conditions(200, more);
        site.registers("name: silent, type: t, silentFor: 1h" + (more.contains("filter") ? more : ""));

        for (int round = 0; round < 3; round++) {
            send(50_000, sensor -> sensor % 100 == 0 ? 100.5 : 4);
            site.waits("1m");
        }

        assertThat(site.engine().inspect().alarms()).hasSize(500);
        assertThat(site.status("r199").keys()).isEqualTo(50_000);
        assertNothingWasLost();
    }

    @Test
    void soDoFiftyThousandThatSendIdsAndTextsWhichNoRuleReads() {
        conditions(200, "");

        for (int round = 0; round < 3; round++) {
            String prefix = "round-" + round + "-";
            site.receives(
                    true,
                    IntStream.range(0, 50_000)
                            .mapToObj(i -> new Reading(
                                    prefix + i,
                                    "t",
                                    "sensor-" + i,
                                    site.now(),
                                    Fields.of(Map.of(
                                            "celsius",
                                            i % 100 == 0 ? 100.5 : 4.0,
                                            "mode",
                                            "cooling",
                                            "firmware",
                                            "2.4.1-release"))))
                            .toArray(Reading[]::new));
        }

        assertThat(site.engine().inspect().alarms()).hasSize(500);
        assertThat(site.engine().inspect().usage().other().get("retries")).isPositive();
        assertNothingWasLost();
    }

    @Test
    void aSiteThatIsALittleTooLargeCostsOnlyItsNewestSensorsTheirPast() {
        site.registers("name: jump, type: t, when: celsius - prev(celsius) > 3");

        send(65_000, sensor -> 4);
        send(65_000, sensor -> sensor % 100 == 0 ? 9 : 4);

        assertThat(site.composites())
                .extracting(CompositeEvent::key)
                .hasSizeLessThan(650)
                .startsWith(IntStream.range(0, 650 / 2)
                        .mapToObj(i -> "sensor-" + 100 * i)
                        .toArray(String[]::new));
        assertThat(site.troubleStory()).containsExactly("meerkat.shedding budget raised 10:00");
    }

    @Test
    void fiftyThousandSensorsCanAllFallSilent() {
        conditions(200, "");
        site.registers("name: silent, type: t, silentFor: 1m");
        send(50_000, sensor -> 4);

        site.waits("1m");

        assertThat(site.status("silent").activeAlarms()).isEqualTo(50_000);
        assertNothingWasLost();
    }

    @Test
    void quietConditionsAndSilencesHoldNothing() {
        conditions(1, "");
        send(1000, sensor -> 4);
        long ofOne = stateBytes();

        conditions(100, ", for: 1m, active: {from: '08:00', to: '20:00'}");
        IntStream.range(0, 100).forEach(i -> site.registers("name: s" + i + ", type: t, silentFor: " + (i + 1) + "h"));
        send(1000, sensor -> 4);

        assertThat(stateBytes()).isEqualTo(ofOne);
    }

    @Test
    void equalWindowsAreHeldOnce() {
        site.registers("name: first, type: t, when: avg(celsius over 20) > 100");
        send(1000, sensor -> 4);
        long ofOne = stateBytes();

        IntStream.range(0, 50)
                .forEach(i -> site.registers("name: r" + i + ", type: t, when: " + i + " > avg( celsius over 20 )"));

        assertThat(stateBytes()).isEqualTo(ofOne);
    }

    private void conditions(int count, String more) {
        IntStream.range(0, count)
                .forEach(i -> site.registers("name: r" + i + ", type: t, when: celsius > " + (100 + i) + more));
    }

    private void send(int sensors, IntFunction<Number> celsius) {
        site.receives(
                true,
                IntStream.range(0, sensors)
                        .mapToObj(sensor -> reading(
                                sensor, site.now(), celsius.apply(sensor).doubleValue()))
                        .toArray(Reading[]::new));
    }

    private static Reading reading(int sensor, long time, double celsius) {
        return new Reading(
                null, "t", "sensor-" + sensor, time, Fields.of(List.of("celsius", "humidity", "battery"), new Object[] {
                    celsius, 50.0, 80.0
                }));
    }

    private long stateBytes() {
        MemoryUsage usage = site.engine().inspect().usage();
        return usage.bytes() - usage.other().get("definitions");
    }

    private void assertNothingWasLost() {
        assertThat(site.troubles()).isEmpty();
        assertThat(site.engine().inspect().usage().sheddings()).isZero();
    }
}
