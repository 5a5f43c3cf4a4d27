package io.meerkat.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.meerkat.engine.normal.BaselineView;
import io.meerkat.engine.testing.Site;
import io.meerkat.messages.LogRecord;
import io.meerkat.model.Durations;
import io.meerkat.model.definition.RuleDefinition;
import io.meerkat.model.event.Assessment;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Reading;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Models of normal, on a simulated pump. Its readings are dated before the receiver's clock, from a Monday's midnight. */
class NormalModelTest {
    private static final String MODEL = "kind: model, name: pump, type: rig, method: normal, ";
    private static final String RULE = "name: odd, type: rig, when: unusual(\"pump\") > 1";
    private static final long HOUR = 3_600_000;
    private static final long BEGINNING = Site.at("00:00:00") - 140 * 24 * HOUR;

    private final Random random = new Random(7);
    private Site site = Site.with(MODEL + "features: [flow]", RULE);
    private long time = BEGINNING;
    private long step = 600_000;

    @Test
    void aGarbledReadingDuringALastingChangeDoesNotBecomeNormal() {
        runs(1_000, around(30));
        runs(100, around(15));
        runs(1, () -> 65_535);
        runs(450, around(15));
        int before = raises();
        runs(1, () -> 90);

        assertThat(raises()).isEqualTo(before + 1);
    }

    @Test
    void aProbeThatHasGivenNoNumberForADayRaisesTheAlarmForABlindRule() {
        runs(200, around(30));
        sends(140, () -> Map.of("flow", "n/a"));
        assertThat(site.troubles()).isEmpty();
        sends(20, () -> Map.of("flow", "n/a"));

        assertThat(site.troubles().get(0).message()).contains("the event has no number in flow");
    }

    @Test
    void isUnknownUntilItHasEnoughReadingsAndSaysHowFarItHasCome() {
        runs(37, around(30));

        assertThat(site.why("odd", "a")).contains("is unknown (model pump is still learning, and has 37 of the 150");
        assertThat(baseline().features().get(0).status()).isEqualTo("learning");
        runs(113, around(30));
        runs(1, around(30));
        assertThat(site.why("odd", "a")).contains("is false");
        assertThat(site.troubles()).isEmpty();
    }

    @Test
    void namesTheFeatureThatIsOffAndWhatWasExpected() {
        site.registers(MODEL + "features: [flow, current]");
        site.registers(RULE + ", emit: {what: unusual(\"pump\").feature}");
        sends(300, () -> Map.of("flow", noisy(30), "current", noisy(5)));
        sends(1, () -> Map.of("flow", 12.0, "current", 5.0));

        CompositeEvent raise = site.composites().get(0);
        Assessment assessment = raise.unusual().get("pump");
        assertThat(assessment.feature()).isEqualTo("flow");
        assertThat(assessment.value()).isCloseTo(12, within(1e-9));
        assertThat(assessment.expected()).isCloseTo(30, within(0.3));
        assertThat(assessment.low()).isBetween(24.0, 27.0);
        assertThat(raise.data().get("what")).isEqualTo("flow");
        assertThat(raise.message())
                .isEqualTo("odd raised for a: flow is 12, where about 29.98 (25.04 to 34.93) is normal");
        assertThat(site.why("odd", "a")).contains("flow is 12, where about");
        assertThat(site.explain("odd", "a").comparisons().get(0).values())
                .containsEntry("unusual(\"pump\").expected", assessment.expected());
    }

    @Test
    void pureNoiseHardlyEverRaisesAnAlarm() {
        step = 300_000;
        for (int key = 0; key < 25; key++) {
            site.commands(new LogRecord.Retire("retire", null, "a"));
            runs(4_000, around(30));
        }

        assertThat(raises()).isLessThanOrEqualTo(2);
    }

    @Test
    void aShiftWithinTheNoiseShowsInALongerMean() {
        runs(400, around(30));
        runs(16, () -> 32);

        assertThat(firstFinding().readings()).isGreaterThan(1);
    }

    @Test
    void aDaytimeValueIsUnusualAtNight() {
        runs(14 * 144, () -> noisy(hour() >= 8 && hour() < 18 ? 80 : 20));
        int before = site.composites().size();
        runs(1, () -> 80);

        Assessment found = site.composites().get(before).unusual().get("pump");
        assertThat(found.against()).isEqualTo(Assessment.TIME_OF_DAY);
        assertThat(found.expected()).isCloseTo(20, within(1.0));
        assertThat(baseline().features().get(0).hours()).hasSize(24).allSatisfy(band -> {
            double usual = band.hour() >= 8 && band.hour() < 18 ? 80 : 20;
            assertThat(band.low()).isBetween(usual - 8, usual - 3);
            assertThat(band.high()).isBetween(usual + 3, usual + 8);
        });
    }

    @ParameterizedTest
    @CsvSource({"1.7, 1000", "0.02, 1000", "0.005, 1000", "0.0218, 300000"})
    void aCurrentThatDoesNotSuitTheFlowIsUnusual(double radiansPerReading, long millis) {
        site.registers(MODEL + "features: [flow, current]");
        step = millis;
        sends(1_500, () -> {
            double load = 50 + 50 * Math.sin(radiansPerReading * (time - BEGINNING) / step);
            return Map.of("flow", noisy(load), "current", noisy(2 * load));
        });
        // The noise has one value of over four standard deviations.
        int before = raises();
        assertThat(before).isLessThanOrEqualTo(1);
        sends(1, () -> Map.of("flow", 50.0, "current", 125.0));

        assertThat(baseline().features().get(0).bands())
                .anyMatch(band -> band.against().equals(Assessment.OTHER_FEATURES) && band.score() > 1);
        assertThat(raises()).isEqualTo(before + 1);
    }

    @ParameterizedTest
    @CsvSource({"1e-9, 0", "1e12, 0", "-1.8, 32", "1, -30", "1, 1e9"})
    void theUnitAndTheZeroChangeNothing(double unit, double zero) {
        for (int i = 0; i < 960; i++) {
            double flow = noisy(i >= 900 && i < 920 ? 39 : 30);
            site.receives(true, reading("b", time, Map.of("flow", zero + unit * flow)));
            runs(1, () -> flow);
        }

        List<CompositeEvent> composites = site.composites();
        assertThat(composites).map(CompositeEvent::key).containsExactly("b", "a", "b", "a");
        for (int i = 0; i < composites.size(); i += 2) {
            assertThat(composites.get(i).time()).isEqualTo(composites.get(i + 1).time());
            assertThat(composites.get(i).unusual().get("pump").score())
                    .isCloseTo(composites.get(i + 1).unusual().get("pump").score(), within(1e-4));
        }
    }

    @ParameterizedTest
    @CsvSource({"0", "0.1", "-7e20"})
    void aConstantSignalIsNormalUntilItMoves(double constant) {
        runs(1_000, () -> constant);
        assertThat(site.composites()).isEmpty();
        runs(1, () -> constant * 1.001 + 0.001);

        assertThat(firstFinding().score()).isEqualTo(100);
    }

    @ParameterizedTest
    @CsvSource({"3d, ''", "12h, 'adaptAfter: 12h, '"})
    void aFaultStaysUnusualUntilItHasLastedAdaptAfter(String lasts, String property) {
        site.registers(MODEL + property + "features: [flow]");
        runs(1_000, around(30));
        runs(550, around(15));
        runs(200, around(30));

        assertThat(site.composites()).hasSize(2);
        assertThat(site.composites().get(1).time() - site.composites().get(0).time())
                .isBetween(
                        Durations.parse(lasts).toMillis(),
                        Durations.parse(lasts).toMillis() + 3 * HOUR);
    }

    @Test
    void aFaultAtTheEdgeOfTheBandIsNotLearnedAndRaisesFewAlarms() {
        step = 60_000;
        runs(2_000, around(30));
        List<Assessment> before = baseline().features().get(0).bands();
        runs(2_500, around(31.6));

        assertThat(raises()).isBetween(1, 3);
        assertThat(baseline().features().get(0).status()).isEqualTo("unusual");
        runs(100, around(30));
        assertThat(baseline().features().get(0).status()).isEqualTo("normal");
        for (int i = 0; i < before.size(); i++) {
            assertThat(baseline().features().get(0).bands().get(i).expected())
                    .isCloseTo(before.get(i).expected(), within(0.1));
        }
    }

    @Test
    void neitherAnOutageNorMonthsMakeAFaultNormalWhenItMustNotBe() {
        runs(300, around(30));
        runs(5, around(15));
        time += 10 * 24 * HOUR;
        runs(50, around(15));
        site.registers(MODEL + "features: [flow], adaptAfter: never");
        runs(70 * 144, around(15));

        assertThat(site.composites()).hasSize(1);
    }

    @Test
    void aFaultThatEndedIsAsUnusualTheNextTime() {
        for (int i = 0; i < 5; i++) {
            runs(400, around(30));
            runs(12, around(20));
        }

        assertThat(raises()).isEqualTo(5);
    }

    @Test
    void aDailyRoutineIsLearnedAfterThreeDays() {
        step = 60_000;
        runs(8 * 24 * 60, () -> noisy(hour() == 14 ? 60 : 30));

        assertThat(site.composites()).isNotEmpty().allMatch(composite -> composite.time() < BEGINNING + 3 * 24 * HOUR);
    }

    @Test
    void aSlowDriftDoesNotCarryTheBandAlong() {
        step = 1_000;
        runs(8_000, around(30));
        int before = raises();
        long from = time;
        runs(2_000, () -> noisy(30 + (time - from) / 400_000.0));

        assertThat(raises()).isGreaterThan(before);
        assertThat(baseline().features().get(0).status()).isEqualTo("unusual");
    }

    @ParameterizedTest
    @CsvSource({"0", "100", "300"})
    void oneGarbledReadingLeavesTheBandNarrow(int position) {
        runs(position, around(30));
        runs(1, () -> 65_535);
        runs(400, around(30));

        assertThat(baseline().features().get(0).bands().get(0).high()).isLessThan(36);
    }

    @Test
    void featuresMayComeInMessagesOfTheirOwn() {
        site.registers(MODEL + "features: [flow, current, absent]");
        for (int i = 0; i < 320; i++) {
            double flow = i < 300 ? 30 : 10;
            sends(1, () -> Map.of("flow", noisy(flow)));
            sends(1, () -> Map.of("current", noisy(5)));
            sends(1, () -> Map.of("battery", 90.0, "flow", "n/a"));
        }

        assertThat(site.composites()).hasSize(1);
        assertThat(baseline().features())
                .map(BaselineView.FeatureBands::status)
                .containsExactly("missing", "normal", "unusual");
        assertThat(site.explain("odd", "a").warnings()).anyMatch(warning -> warning.contains("field 'absent'"));
    }

    @Test
    void aMisspeltFeatureRaisesTheAlarmForABlindRule() {
        sends(5, () -> Map.of("flwo", 30.0));

        assertThat(site.troubles().get(0).message()).contains("the event has no number in flow");
    }

    @Test
    void aLateReadingIsJudgedAndNotLearned() {
        site.registers(RULE + ", lateness: 1h");
        runs(200, around(30));
        site.receives(true, reading("a", time - 2 * step - 1, Map.of("flow", 90.0)));
        assertThat(baseline().features().get(0).samples()).isEqualTo(200);
        site.restores();
        runs(10, around(30));

        assertThat(firstFinding().value()).isCloseTo(90, within(1e-9));
        assertThat(site.composites()).hasSize(2);
    }

    @Test
    void aHoldEndsOnTheScoreOfItsOwnReading() {
        site.registers(RULE + ", for: 5m");
        runs(200, around(30));
        runs(1, () -> 37);
        runs(1, () -> 30);

        assertThat(firstFinding().value()).isCloseTo(37, within(1e-9));
    }

    @Test
    void patternsAndWindowsCanReadTheScore() {
        site = Site.with(
                MODEL + "features: [flow]",
                "name: twice, pattern: [{name: s, type: rig, where: unusual(\"pump\") > 1, times: 2}]",
                "name: long, type: rig, when: min(unusual(\"pump\") over 3) > 1");
        runs(200, around(30));
        runs(1, () -> 90);
        runs(2, () -> 50);

        assertThat(site.composites()).map(CompositeEvent::rule).containsExactly("twice", "long");
        assertThat(firstFinding().value()).isCloseTo(90, within(1e-9));
    }

    @Test
    void eachKeyAndContextHasItsOwnNormal() {
        site.registers(MODEL + "features: [flow], contextBy: mode, filter: mode != \"off\"");
        for (int i = 0; i < 200; i++) {
            site.receives(true, reading("b", time, Map.of("flow", noisy(80), "mode", "slow")));
            sends(1, () -> Map.of("flow", noisy(30), "mode", "slow"));
            sends(1, () -> Map.of("flow", noisy(80), "mode", "fast"));
            sends(1, () -> Map.of("flow", 0.0, "mode", "off"));
        }
        assertThat(site.why("odd", "a")).contains("the event fails the filter of model pump");
        assertThat(site.composites()).isEmpty();
        sends(1, () -> Map.of("flow", 80.0, "mode", "slow"));

        assertThat(site.composites()).hasSize(1);
        assertThat(baselines())
                .map(each -> each.key() + " " + each.context())
                .containsExactly("a all/fast", "a all/slow", "b all/slow");
    }

    @Test
    void historyMayComeInPartsBetweenLiveReadingsAndCountsOnce() {
        List<Reading> past = readings(400, () -> Map.of("flow", noisy(30)));
        runs(3, around(30));
        uploads(past.subList(0, 200));
        runs(1, around(30));
        site.restores();
        uploads(past.subList(200, 400));
        uploads(past);

        assertThat(baseline().features().get(0).samples()).isEqualTo(400);
        runs(1, () -> 12);
        assertThat(site.composites()).hasSize(1);
    }

    @Test
    void historyGetsItsDerivedFields() {
        site.registers("kind: derived, name: doubled, type: rig, fields: {twice: 2 * flow}");
        site.registers(MODEL + "features: [twice]");
        uploads(readings(200, () -> Map.of("flow", noisy(30))));

        assertThat(baseline().features().get(0).bands().get(0).expected()).isCloseTo(60, within(0.5));
    }

    @Test
    void aShortHistoryDoesNotReplaceALongerExperience() {
        List<Reading> past = readings(200, () -> Map.of("flow", noisy(70)));
        runs(300, around(30));
        uploads(past);

        assertThat(baseline().features().get(0).bands().get(0).expected()).isCloseTo(30, within(0.5));
    }

    @Test
    void itLearnsBeforeAnyRuleReadsIt() {
        site.deletes("odd");
        runs(200, around(30));
        site.registers(RULE);
        runs(1, () -> 12);

        assertThat(site.composites()).hasSize(1);
    }

    @Test
    void aChangedModelKeepsWhatStillMeansTheSame() {
        site.registers(MODEL + "features: [flow, current]");
        sends(200, () -> Map.of("flow", noisy(30), "current", noisy(5)));
        BaselineView before = baseline();

        site.registers(MODEL + "features: [current, flow], history: 60d");
        assertThat(baseline()).isEqualTo(before);
        site.registers(MODEL + "features: [heat, flow], contexts: [{name: always}], zone: Asia/Tokyo");
        assertThat(baseline().context()).isEqualTo("always");
        assertThat(baseline().features())
                .map(BaselineView.FeatureBands::samples)
                .containsExactly(200L, 0L);
        site.registers(MODEL + "features: [flow], per: [line]");
        assertThat(baselines()).isEmpty();
    }

    @Test
    void aRetiredSourceStartsAfresh() {
        runs(200, around(30));
        site.commands(new LogRecord.Retire("retire", null, "a"));
        runs(200, around(80));

        assertThat(site.composites()).isEmpty();
    }

    @Test
    void aFloodOfKeysIsShedAndTheOldKeyKept() {
        site.commands(new LogRecord.Budget("budget", 1 << 20, LogRecord.Budget.DEFAULT.steps()));
        runs(200, around(30));
        IntStream.range(0, 2_000).forEach(i -> site.receives(true, reading("n" + i, time, Map.of("flow", 1.0))));
        runs(1, () -> 12);

        assertThat(site.engine().inspect().usage().bytes()).isLessThan(1 << 20);
        assertThat(site.engine().inspect().usage().other().get("baselines")).isPositive();
        assertThat(site.troubleStory()).anyMatch(line -> line.contains("shedding"));
        assertThat(site.composites()).hasSize(1);
    }

    @Test
    void aRestoredEngineDecidesExactlyAsOneThatRanOn() {
        String[] definitions = {
            MODEL + "features: [flow, current], minSamples: 20, history: 2d, adaptAfter: 6h",
            RULE + ", for: 20m, lateness: 30m"
        };
        site = Site.with(definitions);
        Site restored = Site.with(definitions);
        for (int i = 0; i < 2_000; i++) {
            Map<String, Object> data = new LinkedHashMap<>();
            data.put("flow", random.nextInt(300) == 0 ? -1e300 : noisy(i % 400 > 340 ? 30 + i / 50 : 30));
            data.put(random.nextInt(9) == 0 ? "battery" : "current", noisy(5));
            time += random.nextInt(1_200_000);
            Reading reading = reading("a", time - (random.nextInt(20) == 0 ? step : 0), data);
            site.receives(true, reading);
            restored.receives(true, reading);
            if (random.nextInt(8) == 0) {
                restored.restores();
            }
        }

        assertThat(restored.composites()).hasSizeGreaterThan(6).isEqualTo(site.composites());
        assertThat(Site.snapshot(restored.engine())).isEqualTo(Site.snapshot(site.engine()));
    }

    @Test
    void aModelOfTheWrongKindIsNamed() {
        site.registers("kind: model, name: road, type: rig, features: [flow]");

        assertThat(warnings("type: rig, when: unusual(\"road\") > 1"))
                .containsExactly("model 'road' learns thresholds, and unusual needs a model with method: normal");
        assertThat(warnings("type: rig, when: flow > threshold(\"pump\").flow"))
                .containsExactly(
                        "model 'pump' has method: normal, which gives no thresholds; write unusual(\"pump\") > 1");
        assertThat(warnings("type: door, when: unusual(\"pump\") > 1"))
                .containsExactly("model 'pump' scores events of type rig, which the rule does not read");
        assertThatThrownBy(() -> site.registers(MODEL + "features: [flow], fallback: {flow: 3}"))
                .hasMessageContaining("fallback: is about thresholds");
        assertThatThrownBy(() -> site.registers("kind: model, name: m, type: t, features: [v], adaptAfter: 1d"))
                .hasMessageContaining("adaptAfter: applies only to a model with method: normal");
        assertThatThrownBy(() -> warnings("type: rig, when: unusual(\"pump\").flow > 1"))
                .hasMessageContaining("expected one of score, feature");
    }

    private List<String> warnings(String rule) {
        return site.engine().inspect().warnings((RuleDefinition) Site.definition("name: r, " + rule));
    }

    private double noisy(double level) {
        return level + random.nextGaussian();
    }

    private DoubleSupplier around(double level) {
        return () -> noisy(level);
    }

    private long hour() {
        return time / HOUR % 24;
    }

    private void runs(int count, DoubleSupplier flow) {
        sends(count, () -> Map.of("flow", flow.getAsDouble()));
    }

    private void sends(int count, Supplier<Map<String, Object>> data) {
        site.receives(true, readings(count, data).toArray(Reading[]::new));
    }

    private void uploads(List<Reading> readings) {
        site.applies(new LogRecord.History("upload", "pump", readings));
    }

    private List<Reading> readings(int count, Supplier<Map<String, Object>> data) {
        List<Reading> readings = new ArrayList<>();
        for (int i = 0; i < count; i++, time += step) {
            readings.add(reading("a", time, data.get()));
        }
        return readings;
    }

    private static Reading reading(String source, long time, Map<String, Object> data) {
        return new Reading(null, "rig", source, time, Fields.of(data));
    }

    private int raises() {
        return (site.composites().size() + 1) / 2;
    }

    private Assessment firstFinding() {
        return site.composites().get(0).unusual().get("pump");
    }

    private List<BaselineView> baselines() {
        return site.engine().inspect().baselines("pump", key -> true, null, 100).orElseThrow();
    }

    private BaselineView baseline() {
        return baselines().get(0);
    }
}
