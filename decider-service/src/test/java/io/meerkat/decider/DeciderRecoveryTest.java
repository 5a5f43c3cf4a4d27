package io.meerkat.decider;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.meerkat.host.testing.Waiting;
import io.meerkat.messages.Signal;
import io.meerkat.service.testing.RunningService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.FileSystemUtils;

class DeciderRecoveryTest {
    private static final String PAIR = "pattern: [{name: a, type: a}, {name: b, type: b}]";

    @Test
    @Tag("long")
    void anOpenRunSurvivesARestartEvenIfEverySnapshotIsDamaged(@TempDir Path folder) throws IOException {
        try (Rig rig = Rig.in(folder, Map.of())) {
            rig.decider().put("/api/v1/rules/pair", PAIR).expect(201);
            Stream.of("x", "y").forEach(source -> rig.receives("a", source, Map.of()));
            rig.decider().restart();
            rig.receives("b", "x", Map.of());
            Signal.Final first = rig.finals("pair", 1).get(0);

            rig.decider().stop();
            for (String name : List.of("snapshot", "snapshot.previous")) {
                Path file = folder.resolve("data/decider").resolve(name);
                byte[] bytes = Files.readAllBytes(file);
                bytes[bytes.length / 2] ^= 1;
                Files.write(file, bytes);
            }
            rig.decider().start();
            rig.receives("b", "y", Map.of());

            // The replay repeats the first FINAL exactly, which is what lets producers drop it.
            List<Signal.Final> finals = rig.finals("pair", 3);
            assertThat(finals.subList(0, 2)).containsExactly(first, first);
            assertThat(finals.get(2).composite().key()).isEqualTo("y");
            assertThat(folder.resolve("data/decider/snapshot.damaged")).exists();
        }
    }

    @Test
    void rulesComeBackFromTheStoredViewWhenBothSnapshotAndLogAreGone(@TempDir Path folder) throws IOException {
        try (Rig rig = Rig.in(folder, Map.of())) {
            rig.decider().put("/api/v1/rules/pair", PAIR).expect(201);
        }
        FileSystemUtils.deleteRecursively(folder.resolve("bus"));
        FileSystemUtils.deleteRecursively(folder.resolve("data/decider"));

        try (Rig rig = Rig.in(folder, Map.of())) {
            Stream.of("a", "b").forEach(type -> rig.receives(type, "x", Map.of()));

            assertThat(rig.finals("pair", 1)).hasSize(1);
        }
    }

    @Test
    void aFinalThatCannotBePublishedWaitsAndItsRecordIsNotAppliedTwice(@TempDir Path folder) {
        try (Rig rig = Rig.in(folder, Map.of())) {
            RunningService decider = rig.decider();
            decider.put("/api/v1/rules/each", "pattern: [{name: a, type: a}]").expect(201);

            decider.brokerAway(true);
            rig.receives("a", "x", Map.of());
            await().atMost(Waiting.PATIENCE)
                    .until(() ->
                            decider.get("/actuator/prometheus").text().contains("meerkat_decider_finals_total 1.0"));
            decider.brokerAway(false);
            rig.receives("a", "y", Map.of());

            assertThat(rig.finals("each", 2))
                    .extracting(signal -> signal.composite().key())
                    .containsExactly("x", "y");
        }
    }
}
