package io.meerkat.clustering.learners;

import static io.meerkat.clustering.Roads.QUARTER;
import static io.meerkat.clustering.Roads.START;
import static io.meerkat.clustering.Roads.WALL;
import static io.meerkat.clustering.Roads.definition;
import static io.meerkat.clustering.Roads.readings;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.bus.Bookmark;
import io.meerkat.host.Host;
import io.meerkat.learning.Fit;
import io.meerkat.messages.LogRecord;
import io.meerkat.messages.LogRecord.DefinitionChange;
import io.meerkat.messages.LogRecord.EventBatch;
import io.meerkat.messages.LogRecord.History;
import io.meerkat.messages.LogRecord.ModelCommand;
import io.meerkat.messages.LogRecord.ModelCommand.Target;
import io.meerkat.messages.LogRecord.ModelCommand.Verb;
import io.meerkat.messages.LogRecord.Spooled;
import io.meerkat.messages.LogRecord.Thresholds;
import io.meerkat.messages.LogRecord.Tick;
import io.meerkat.messages.Stamp;
import io.meerkat.messages.Wire;
import io.meerkat.messages.catalog.Registered;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.definition.ModelDefinition;
import io.meerkat.model.definition.RowChange;
import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Reading;
import io.meerkat.model.value.Json;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LearningTest {
    private final Learning learning = new Learning();

    private int commands;

    @TempDir
    Path folder;

    private static Stamp stamp(String receiver, long elapsed) {
        return new Stamp(receiver, WALL, elapsed, List.of());
    }

    private static DefinitionChange road(String revision, String properties) {
        return DefinitionChange.put(revision, definition("road", properties));
    }

    private static List<Thresholds> due(Learning state) {
        return state.due().stream().flatMap(due -> due.records().stream()).toList();
    }

    private static List<CurrentThresholds> current(Learning state, String model) {
        return state.current(model, (key, context) -> true);
    }

    private List<Fit> fits(String model) {
        return current(learning, model).stream().map(CurrentThresholds::fit).toList();
    }

    private ModelCommand command(Verb verb, Target... targets) {
        return new ModelCommand("c" + commands++, "road", verb, List.of(targets), null, WALL);
    }

    private void train() {
        learning.apply(road("r1", ""));
        Uploads.records("road", readings("road", "a", 0, 100, 20, 100), WALL).forEach(learning::apply);
        learning.apply(command(Verb.FIT));
    }

    @Test
    void aThresholdIsOwedUntilItIsReadBackUnderTheCurrentRevision() {
        train();
        Thresholds due = due(learning).get(0);

        learning.apply(new Thresholds("road", "stale", false, due.entries()));
        assertThat(due(learning)).containsExactly(due);

        learning.apply(due);
        assertThat(due(learning)).isEmpty();
    }

    @Test
    void everyLearnedVersionIsDatedByTheSitesWallClock() {
        learning.apply(road("r1", "'minSamples':2"));
        learning.apply(Spooled.opening(stamp("r", 0), List.of()));
        learning.apply(new EventBatch(stamp("r", 0), 0, readings("road", "live", 0, 100, 20, 100), true));
        learning.apply(History.preview("p", readings("road", "uploaded", 0, 100, 20, 100), WALL));
        learning.apply(road("r2", "'minSamples':2,'bounds':{'speed':{'max':30}}"));

        for (String key : List.of("live", "uploaded")) {
            assertThat(learning.history("road", key, "all"))
                    .hasSizeGreaterThan(1)
                    .allSatisfy(version -> assertThat(version.time()).isEqualTo(WALL));
        }
    }

    @Test
    void aChangeOfTheSiteSortsTheSamplesAgainAndIsStored() throws IOException {
        learning.apply(road("r1", "'minSamples':2,'contexts':[{'name':'night','to':'06:00'}]"));
        Uploads.records("road", readings("road", "a", 0, 24, 20, 100), WALL).forEach(learning::apply);
        learning.apply(command(Verb.FIT));
        assertThat(fits("road").get(0).samples()).isEqualTo(24);

        learning.apply(DefinitionChange.put(
                "r2", Definition.parse(Map.of("kind", "site", "name", "city", "zone", "Europe/Madrid"))));
        assertThat(fits("road").get(0).samples()).isEqualTo(20);

        var bytes = new ByteArrayOutputStream();
        learning.writeTo(new DataOutputStream(bytes));
        var restored = new Learning();
        restored.readFrom(new DataInputStream(new ByteArrayInputStream(bytes.toByteArray())), 2);
        assertThat(restored.models()).isEqualTo(learning.models());

        restored.apply(DefinitionChange.delete("r3", Kind.SITE, "city"));
        assertThat(((ModelDefinition) restored.models().get(0).definition()).zone())
                .isEqualTo(ZoneOffset.UTC);
    }

    @Test
    void aModelLearnsByAColumnAndFromADerivedFieldAfterARestore() throws IOException {
        Stream.of(
                        "{'kind':'table','name':'lanes','rows':[{'source':'a','street':'high'}]}",
                        "{'kind':'derived','name':'units','type':'road','fields':{'twice':'speed * 2'}}",
                        "{'kind':'model','name':'road','type':'road','per':['street'],'features':['twice']}")
                .map(json -> Definition.parse(Json.parse(json.replace('\'', '"'))))
                .forEach(definition -> learning.apply(DefinitionChange.put("r1", definition)));
        learning.apply(
                DefinitionChange.ofRow("r2", "lanes", new RowChange("b", Map.of("street", "high"), false), null));
        var bytes = new ByteArrayOutputStream();
        learning.writeTo(new DataOutputStream(bytes));
        var restored = new Learning();
        restored.readFrom(new DataInputStream(new ByteArrayInputStream(bytes.toByteArray())), 2);

        Uploads.records("road", readings("road", "a", 0, 50, 20, 100), WALL).forEach(restored::apply);
        restored.apply(new LogRecord.EventBatch(stamp("r", 0), 0, readings("road", "b", 50, 50, 20, 100), true));
        restored.apply(command(Verb.FIT));

        Fit fit = current(restored, "road").get(0).fit();
        assertThat(List.of(fit.key(), fit.samples())).containsExactly("high", 100);
        assertThat(fit.thresholds().get("twice")).isBetween(101.0, 199.0);
    }

    @Test
    void aRecordThatLandsAfterANewerOneIsPutRight() {
        train();
        Thresholds newer = due(learning).get(0);
        var older =
                new Thresholds("road", "r1", false, List.of(new Thresholds.Entry("a", "all", Map.of("speed", 1.0))));

        learning.apply(newer);
        learning.apply(older);

        assertThat(due(learning)).containsExactly(newer);
    }

    @Test
    void thresholdsOfWhichAReplicaKnowsNothingAreLeftInForce() {
        learning.apply(road("r1", ""));
        learning.apply(
                new Thresholds("road", "r1", false, List.of(new Thresholds.Entry("a", "all", Map.of("speed", 1.0)))));
        learning.bridgeGap(List.of());

        assertThat(due(learning)).isEmpty();
    }

    @Test
    void aRestatedModelBringsAllItsThresholdsAgainForADeciderThatHasLostThem() {
        train();
        Thresholds told = due(learning).get(0);
        learning.apply(told);

        learning.apply(new DefinitionChange(
                "r1", Kind.MODEL, "road", road("r1", "").document(), null, new DefinitionChange.Restated(1, "r1")));

        assertThat(due(learning)).containsExactly(new Thresholds("road", "r1", true, told.entries()));
    }

    @Test
    void aRollBackThatTheLogRepeatsGoesBackOnce() {
        learning.apply(road("r1", ""));
        for (double speed : new double[] {10, 20, 30}) {
            learning.apply(command(Verb.SET, new Target("a", null, Map.of("speed", speed), null)));
        }
        ModelCommand back = command(Verb.ROLL_BACK, new Target("a", null, Map.of(), null));
        learning.apply(back);
        learning.apply(back);

        assertThat(learning.refusal(back)).isEmpty();
        assertThat(due(learning).get(0).entries())
                .containsExactly(new Thresholds.Entry("a", "all", Map.of("speed", 20.0)));
    }

    @Test
    void retriesAndResentBatchesCountOnce() {
        learning.apply(road("r1", ""));
        var withId = new Reading("e1", "road", "a", START, Fields.of(Map.of("speed", 50.0)));
        var batch = new EventBatch(stamp("one", 0), 0, readings("road", "a", 1, 3, 20, 100), true);

        learning.apply(batch);
        learning.apply(batch);
        learning.apply(new EventBatch(stamp("one", 1), 3, List.of(withId), true));
        learning.apply(new EventBatch(stamp("two", 2), 0, List.of(withId), true));
        learning.apply(command(Verb.FIT));

        assertThat(fits("road")).extracting(Fit::samples).containsExactly(4);
    }

    @Test
    void onlyElapsedTimeBringsACheckAndTwoReceiversDoNotDoubleIt() {
        learning.apply(road("r1", ""));
        learning.apply(new EventBatch(stamp("one", 5), 0, readings("road", "a", 0, 1, 20, 100), true));

        learning.apply(new Tick(stamp("two", 1000 * QUARTER)));
        learning.apply(new Tick(new Stamp("one", WALL + 1000 * QUARTER, QUARTER + 4, List.of())));
        learning.apply(new Tick(new Stamp("two", WALL + QUARTER - 1, 1001 * QUARTER - 1, List.of())));
        assertThat(fits("road")).isEmpty();

        learning.apply(new Tick(new Stamp("two", WALL + QUARTER, 1001 * QUARTER, List.of())));
        assertThat(fits("road")).hasSize(1);
    }

    @Test
    void afterAGapLostModelsAreTakenOnAndThresholdsAreSentAgain() {
        train();
        due(learning).forEach(learning::apply);

        learning.bridgeGap(List.of(new Registered(definition("lost", ""), 1, "r7", "r7")));
        learning.apply(new EventBatch(stamp("one", 0), 0, readings("lost", "a", 0, 2, 20, 100), true));

        assertThat(fits("lost")).hasSize(1);
        assertThat(due(learning)).extracting(Thresholds::complete).containsExactly(true);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void aCrashAtAnyPointLeavesTheSameFitsAndTheSameDebts(long seed) {
        Random random = new Random(seed);
        List<LogRecord> log = new ArrayList<>(List.of(road("r0", "'method':'paper','minSamples':8,'refitEvery':'2h'")));
        LearningStore crashing = new LearningStore(folder, Host.SYSTEM);
        for (int read = 0; read < 150; read++) {
            learning.apply(log.get(read));
            crashing.apply(log.get(read), Wire.encode(log.get(read)));
            if (random.nextInt(4) == 0) {
                crashing.save(new Bookmark(Integer.toString(read + 1)));
            }
            if (random.nextInt(15) == 0) {
                crashing = new LearningStore(folder, Host.SYSTEM);
                String from = crashing.load().text();
                for (LogRecord record : log.subList(from.isEmpty() ? 0 : Integer.parseInt(from), read + 1)) {
                    crashing.apply(record, Wire.encode(record));
                }
            }
            assertThat(due(crashing.learning())).isEqualTo(due(learning));
            assertThat(current(crashing.learning(), "road")).isEqualTo(current(learning, "road"));
            while (log.size() <= read + 1) {
                log.addAll(somethingNew(random, log.size()));
            }
        }
        log.subList(150, log.size()).forEach(learning::apply);
        log.addAll(due(learning));

        Map<String, Map<String, Double>> learned = new HashMap<>();
        current(learning, "road").stream()
                .map(CurrentThresholds::version)
                .filter(version -> version != null && !version.thresholds().isEmpty())
                .forEach(version -> learned.put(version.key() + version.context(), version.thresholds()));
        assertThat(heldByDeciders(log)).isNotEmpty().isEqualTo(learned);
    }

    private List<? extends LogRecord> somethingNew(Random random, int place) {
        List<Reading> readings = readings("road", "k" + random.nextInt(3), place * 4, 4, random.nextInt(40), 100);
        String contexts = random.nextBoolean() ? "" : ",'contexts':[{'name':'am','to':'12:00'}]";
        return switch (random.nextInt(20)) {
            case 0 ->
                List.of(road(
                        "r" + place,
                        (place % 2 == 0 ? "'method':'paper'," : "") + "'minSamples':" + (5 + random.nextInt(5))
                                + contexts));
            case 1 -> Uploads.records("road", readings, WALL);
            case 2 -> List.of(command(Verb.FIT));
            case 8, 9 ->
                List.of(command(
                        List.of(Verb.PIN, Verb.UNPIN, Verb.ROLL_BACK, Verb.SET).get(random.nextInt(4)),
                        new Target("k" + random.nextInt(4), null, Map.of("speed", 30.0 + random.nextInt(3)), null)));
            case 3, 4, 5, 6, 7 -> due(learning);
            default -> List.of(new EventBatch(stamp("one", place * 60_000L), place * 4L, readings, true));
        };
    }

    private static Map<String, Map<String, Double>> heldByDeciders(List<LogRecord> log) {
        Map<String, Map<String, Double>> held = new HashMap<>();
        for (LogRecord record : log) {
            if (record instanceof Thresholds thresholds) {
                if (thresholds.complete()) {
                    held.clear();
                }
                thresholds.entries().forEach(entry -> held.put(entry.key() + entry.context(), entry.values()));
            }
        }
        held.values().removeIf(Map::isEmpty);
        return held;
    }
}
