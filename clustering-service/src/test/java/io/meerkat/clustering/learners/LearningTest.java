package io.meerkat.clustering.learners;

import static io.meerkat.clustering.Roads.QUARTER;
import static io.meerkat.clustering.Roads.START;
import static io.meerkat.clustering.Roads.WALL;
import static io.meerkat.clustering.Roads.definition;
import static io.meerkat.clustering.Roads.readings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.meerkat.bus.Bookmark;
import io.meerkat.learning.Fit;
import io.meerkat.model.catalog.Registered;
import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Reading;
import io.meerkat.model.message.LogRecord;
import io.meerkat.model.message.LogRecord.DefinitionChange;
import io.meerkat.model.message.LogRecord.EventBatch;
import io.meerkat.model.message.LogRecord.Thresholds;
import io.meerkat.model.message.LogRecord.Tick;
import io.meerkat.model.message.Stamp;
import io.meerkat.support.settings.CannotStartException;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LearningTest {
    private final Learning learning = new Learning();

    @TempDir
    Path folder;

    private static Stamp stamp(String receiver, long elapsed) {
        return new Stamp(receiver, WALL, elapsed, List.of());
    }

    private static DefinitionChange road(String revision, String properties) {
        return DefinitionChange.put(revision, definition("road", properties));
    }

    private void train() {
        learning.apply(road("r1", ""));
        Uploads.records("road", readings("road", "a", 0, 100, 20, 100), WALL).forEach(learning::apply);
        learning.apply(Uploads.fitRequest("road"));
    }

    @Test
    void aThresholdIsOwedUntilItIsReadBackUnderTheCurrentRevision() {
        train();
        Thresholds due = learning.due().get(0);

        learning.apply(new Thresholds("road", "stale", false, due.entries()));
        assertThat(learning.due()).containsExactly(due);

        learning.apply(due);
        assertThat(learning.due()).isEmpty();
    }

    @Test
    void aRecordThatLandsAfterANewerOneIsPutRight() {
        train();
        Thresholds newer = learning.due().get(0);
        var older =
                new Thresholds("road", "r1", false, List.of(new Thresholds.Entry("a", "all", Map.of("speed", 1.0))));

        learning.apply(newer);
        learning.apply(older);
        learning.audit(older);

        assertThat(learning.due()).containsExactly(newer);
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
        learning.apply(Uploads.fitRequest("road"));

        assertThat(learning.fits("road")).extracting(Fit::samples).containsExactly(4);
    }

    @Test
    void onlyElapsedTimeBringsACheckAndTwoReceiversDoNotDoubleIt() {
        learning.apply(road("r1", ""));
        learning.apply(new EventBatch(stamp("one", 5), 0, readings("road", "a", 0, 1, 20, 100), true));

        learning.apply(new Tick(stamp("two", 1000 * QUARTER)));
        learning.apply(new Tick(new Stamp("one", WALL + 1000 * QUARTER, QUARTER + 4, List.of())));
        learning.apply(new Tick(stamp("two", 1001 * QUARTER - 1)));
        assertThat(learning.fits("road")).isEmpty();

        learning.apply(new Tick(stamp("two", 1001 * QUARTER)));
        assertThat(learning.fits("road")).hasSize(1);
    }

    @Test
    void afterAGapLostModelsAreTakenOnAndThresholdsAreSentAgain() {
        train();
        learning.due().forEach(learning::apply);

        learning.bridgeGap(List.of(new Registered(definition("lost", ""), 1, "r7", "r7")));
        learning.apply(new EventBatch(stamp("one", 0), 0, readings("lost", "a", 0, 2, 20, 100), true));

        assertThat(learning.fits("lost")).hasSize(1);
        assertThat(learning.due()).extracting(Thresholds::complete).containsExactly(true);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void aCrashAtAnyPointLeavesTheSameFitsAndTheSameDebts(long seed) {
        Random random = new Random(seed);
        LearningFile file = new LearningFile(folder);
        List<LogRecord> log = new ArrayList<>(List.of(road("r0", "'minSamples':8,'refitEvery':'2h'")));
        Learning crashing = new Learning();
        for (int read = 0; read < 150; read++) {
            learning.apply(log.get(read));
            crashing.apply(log.get(read));
            if (random.nextInt(15) == 0) {
                file.save(crashing, new Bookmark(Integer.toString(read + 1)));
            }
            if (random.nextInt(15) == 0) {
                crashing = new Learning();
                String from = file.load(crashing).text();
                log.subList(from.isEmpty() ? 0 : Integer.parseInt(from), read + 1)
                        .forEach(crashing::apply);
            }
            assertThat(crashing.due()).isEqualTo(learning.due());
            assertThat(crashing.current(crashing.fits("road"))).isEqualTo(learning.current(learning.fits("road")));
            while (log.size() <= read + 1) {
                log.addAll(somethingNew(random, log.size()));
            }
        }
        log.subList(150, log.size()).forEach(learning::apply);
        log.addAll(learning.due());

        Map<String, Map<String, Double>> learned = new HashMap<>();
        learning.fits("road").stream()
                .filter(fit -> !fit.inForce().isEmpty())
                .forEach(fit -> learned.put(fit.key() + fit.context(), fit.inForce()));
        assertThat(heldByDeciders(log)).isNotEmpty().isEqualTo(learned);
    }

    private List<? extends LogRecord> somethingNew(Random random, int place) {
        List<Reading> readings = readings("road", "k" + random.nextInt(3), place * 4, 4, random.nextInt(40), 100);
        String contexts = random.nextBoolean() ? "" : ",'contexts':[{'name':'am','to':'12:00'}]";
        return switch (random.nextInt(20)) {
            case 0 -> List.of(road("r" + place, "'minSamples':" + (5 + random.nextInt(5)) + contexts));
            case 1 -> Uploads.records("road", readings, WALL);
            case 2 -> List.of(Uploads.fitRequest("road"));
            case 3, 4, 5, 6, 7 -> learning.due();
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

    @Test
    void aDamagedSaveOrOneFromALaterReleaseIsRefused() throws IOException {
        train();
        LearningFile file = new LearningFile(folder);
        file.save(learning, Bookmark.START);
        Path saved = folder.resolve("learning.gz");
        byte[] bytes = Files.readAllBytes(saved);
        bytes[bytes.length / 2] ^= 1;
        Files.write(saved, bytes);

        assertThatThrownBy(() -> file.load(new Learning()))
                .isInstanceOf(CannotStartException.class)
                .hasMessageContaining(saved.toString());

        try (var out = new DataOutputStream(new GZIPOutputStream(Files.newOutputStream(saved)))) {
            out.writeInt(2);
        }
        assertThatThrownBy(() -> file.load(new Learning())).hasMessageContaining("later release");
    }
}
