package io.meerkat.embedded;

import static io.meerkat.embedded.Engines.restarted;
import static io.meerkat.embedded.Engines.snapshot;
import static io.meerkat.embedded.Engines.told;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.meerkat.model.BadInputException;
import io.meerkat.model.event.CompositeEvent;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedEngineTest {
    private static final String WARM = "{kind: rule, name: warm, type: t, when: v > 8, for: 20m}\n---\n";
    private static final String SILENT = "{kind: rule, name: silent, type: t, silentFor: 10m}\n---\n";
    private static final String HIGH = "{kind: rule, name: high, type: t, when: 'v > threshold(\"level\").v'}\n---\n";
    private static final String LEVEL = "{kind: model, name: level, type: t, features: [v], filter: v >= 0}\n---\n";

    @Test
    void timeThatPassesIsSilenceUnlessNobodyWasListening() {
        EmbeddedEngine engine = Engines.with(WARM + SILENT);
        engine.accept(at("10:00"), reading(9));
        engine.advanceTo(at("10:04"));

        EmbeddedEngine stopped = restarted(engine);

        assertThat(told(engine.advanceTo(at("11:00")))).containsExactly("10:10 silent RAISED a", "10:20 warm RAISED a");
        assertThat(told(stopped.resumeAt(at("11:00")))).containsExactly("10:20 warm RAISED a");
        assertThat(told(stopped.advanceTo(at("11:30")))).containsExactly("11:06 silent RAISED a");
    }

    @Test
    void aFolderIsReadWithItsSubfolders(@TempDir Path folder) throws IOException {
        Files.writeString(folder.resolve("silent.yaml"), SILENT);
        Files.writeString(Files.createDirectory(folder.resolve("rules")).resolve("warm.yaml"), WARM);
        var engine = new EmbeddedEngine();
        engine.define(folder);

        engine.accept(at("10:00"), reading(9));

        assertThat(told(engine.advanceTo(at("11:00")))).containsExactly("10:10 silent RAISED a", "10:20 warm RAISED a");
    }

    @Test
    void anEarlierNowLosesNoEvent() {
        EmbeddedEngine engine = Engines.with(WARM);
        engine.advanceTo(at("10:30"));

        engine.accept(at("10:00"), reading(9));

        assertThat(told(engine.advanceTo(at("11:00")))).containsExactly("10:50 warm RAISED a");
    }

    @Test
    void aDeviceWhoseClockIsBehindTheCallersCounts() {
        EmbeddedEngine engine = Engines.with(WARM);
        engine.advanceTo(at("10:02"));

        engine.accept(at("10:02"), Map.of("type", "t", "source", "a", "time", at("10:00"), "v", 9));

        assertThat(told(engine.advanceTo(at("11:00")))).containsExactly("10:20 warm RAISED a");
    }

    @Test
    void aRestoredEngineGivesTheSameIdsAndDigest() {
        EmbeddedEngine engine = Engines.with(WARM + SILENT);
        engine.accept(at("10:00"), reading(9));
        EmbeddedEngine twin = restarted(engine);

        assertThat(twin.accept(at("10:30"), reading(1))).hasSize(4).isEqualTo(engine.accept(at("10:30"), reading(1)));
        assertThat(twin.digest())
                .isEqualTo(engine.digest())
                .isNotEqualTo(Engines.with(WARM + SILENT).digest());
    }

    @Test
    void definingTheSameAgainChangesNothing() {
        Path examples = Path.of(System.getProperty("meerkat.root"), "examples");
        for (String example : List.of("cold-store", "city-traffic", "first-fault", "greenhouse")) {
            var engine = new EmbeddedEngine();
            engine.define(examples.resolve(example));
            engine.advanceTo(at("10:00"));
            EmbeddedEngine twin = restarted(engine);

            assertThat(twin.define(examples.resolve(example))).isEmpty();
            assertThat(snapshot(twin)).as(example).isEqualTo(snapshot(engine));
        }
    }

    @Test
    void anEditJudgesTheLastValuesAndARuleThatIsLeftOutIsDeleted() {
        EmbeddedEngine engine = Engines.with(SILENT + "{kind: rule, name: hot, type: t, when: v > 20}");
        engine.accept(at("10:00"), reading(9));

        assertThat(told(engine.define("{kind: rule, name: hot, type: t, when: v > 5}")))
                .containsExactly("10:00 hot RAISED a");
        assertThat(engine.advanceTo(at("11:00"))).isEmpty();
    }

    @Test
    void editsThatClashWithEachOthersOldFormsAllTakeEffect() {
        String template = """
                {kind: table, name: one, rows: [{source: a, %s: 1}]}
                ---
                {kind: table, name: two, rows: [{source: a, %s: 2}]}
                ---
                {kind: rule, name: first, type: %s, when: %s}
                ---
                {kind: rule, name: second, type: %s, when: %s}
                """;
        String raised = "state == \"raised\"";
        EmbeddedEngine engine = Engines.with(template.formatted("x", "y", "t", "x == 1", "rule.first", raised));

        engine.define(template.formatted("y", "x", "rule.second", raised, "t", "x == 2 && y == 1"));

        assertThat(told(engine.accept(at("10:00"), reading(0))))
                .containsExactly("10:00 second RAISED a", "10:00 first RAISED a");
    }

    @Test
    void anEditedModelKeepsWhatItHasLearned() {
        EmbeddedEngine engine = Engines.with(LEVEL + HIGH);
        engine.learnFrom(IntStream.range(0, 400)
                .mapToObj(i -> "{\"type\": \"t\", \"source\": \"a\", \"time\": \"%s\", \"v\": %d}"
                        .formatted(at("00:00").plusSeconds(60L * i), i / 20 % 2 * 100 + i % 7))
                .collect(Collectors.joining("\n")));

        engine = restarted(engine);
        engine.define(LEVEL.replace("features", "every: 2h, features") + HIGH);

        assertThat(engine.accept(at("10:00"), reading(40))).isEmpty();
        assertThat(told(engine.accept(at("10:01"), reading(60)))).containsExactly("10:01 high RAISED a");
    }

    @Test
    void badInputNamesItsPlaceAndChangesNothing() {
        EmbeddedEngine engine = Engines.with(WARM);
        engine.accept(at("10:00"), reading(9));
        byte[] before = snapshot(engine);
        Map<String, Object> endless = new HashMap<>();
        endless.put("again", endless);

        Map.<String, Runnable>of(
                        "line 3", () -> engine.define(SILENT + "{kind: rule, name: x, type: t, when: v >}"),
                        "level", () -> engine.define(HIGH),
                        "line 2",
                                () -> engine.accept(at("11:00"), "{\"type\":\"t\",\"source\":\"a\"}\n{\"type\":\"t\"}"),
                        "v: expected text", () -> engine.accept(at("11:00"), reading(LocalDate.EPOCH)),
                        "nested", () -> engine.accept(at("11:00"), reading(endless)),
                        "time: missing", () -> engine.learnFrom("{\"type\":\"t\",\"source\":\"a\"}"),
                        "now: must be", () -> engine.advanceTo(Instant.MAX),
                        "bytes: must be", () -> engine.limitMemory(1))
                .forEach((cause, call) -> assertThatThrownBy(call::run)
                        .isInstanceOf(BadInputException.class)
                        .hasMessageContaining(cause));

        assertThat(snapshot(engine)).isEqualTo(before);
    }

    @Test
    void javaNumbersCountAsTheyAreWritten() {
        for (Object same : List.of(8.1f, 8.1, new BigDecimal("8.10"), "8.1")) {
            assertThat(Engines.with("{kind: rule, name: r, type: t, when: v == 8.1}")
                            .accept(at("10:00"), reading(same)))
                    .hasSize(1);
        }
        EmbeddedEngine engine = Engines.with("{kind: rule, name: r, type: t, when: v > 0, per: [serial]}");
        assertThat(told(engine.accept(
                        at("10:00"), Map.of("type", "t", "source", 7, "v", 1L, "serial", Long.MAX_VALUE))))
                .containsExactly("10:00 r RAISED 9223372036854775807");
        assertThat(engine.accept(at("10:00"), Map.of("type", "t", "source", 7, "v", 1 / 0.0, "serial", 1)))
                .isEmpty();
    }

    @Test
    void aMisspeltFieldIsWarnedOf() {
        EmbeddedEngine engine = Engines.with("{kind: rule, name: r, type: t, when: celcius > 8}");

        engine.accept(at("10:00"), Map.of("type", "t", "source", "a", "celsius", 9));

        assertThat(engine.warnings()).anyMatch(warning -> warning.contains("celcius") && warning.contains("celsius"));
    }

    @Test
    void stateThatIsShedRaisesAnAlarm() {
        EmbeddedEngine engine = Engines.with(WARM);
        engine.limitMemory(1 << 20);
        engine = restarted(engine);

        List<CompositeEvent> composites = new ArrayList<>();
        for (int i = 0; i < 10_000; i++) {
            composites.addAll(engine.accept(at("10:00"), Map.of("type", "t", "source", "s" + i, "v", 9)));
        }

        assertThat(composites).anyMatch(each -> each.rule().startsWith("meerkat."));
    }

    @Test
    void aSnapshotWithAnyByteChangedOrMissingIsRefused() {
        byte[] whole = snapshot(Engines.with(WARM));

        for (int i = 0; i < whole.length; i++) {
            byte[] changed = whole.clone();
            changed[i] ^= (byte) 0x81;
            for (byte[] bad : List.of(changed, Arrays.copyOf(whole, i))) {
                assertThatIOException()
                        .isThrownBy(() -> EmbeddedEngine.restore(new ByteArrayInputStream(bad)))
                        .withMessageContaining("snapshot");
            }
        }
    }

    private static Instant at(String time) {
        return Instant.parse("2026-01-05T" + time + ":00Z");
    }

    private static Map<String, Object> reading(Object value) {
        return Map.of("type", "t", "source", "a", "v", value);
    }
}
