package io.meerkat.standalone.backup;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a site of separate services does to the world once it has been restored. */
class RestoredSiteTest {
    private static final String FARM = """
            {kind: action, name: page, http: {url: "http://simulated/page"}}
            ---
            kind: action
            name: water
            steps: [{http: {url: "http://simulated/on"}}, {wait: 1m}]
            finally: [{http: {url: "http://simulated/off"}}]
            ---
            {kind: sink, name: archive, http: {url: "http://simulated/sink"}}
            ---
            {kind: rule, name: twice, pattern: [{name: a, type: knock, times: 2}], within: 7d, actions: [page]}
            ---
            {kind: rule, name: dry, pattern: [{name: a, type: low}], actions: [water]}
            ---
            {kind: rule, name: each, pattern: [{name: a, type: count}], actions: [page]}
            ---
            {kind: rule, name: silent, type: alive, silentFor: 2m, actions: [page]}
            ---
            {kind: rule, name: ajar, type: door, when: "true", for: 1m, actions: [page]}
            """;

    @TempDir
    Path folder;

    private static SimulatedFarm running(long seed) {
        var farm = new SimulatedFarm(seed);
        farm.start(null);
        farm.define(FARM);
        return farm;
    }

    private static SimulatedFarm restored(Path backup, Duration later) {
        var farm = new SimulatedFarm(-1);
        farm.site.world.runFor(later.toMillis());
        farm.start(backup);
        return farm;
    }

    private Path backUp(SimulatedFarm farm) throws IOException {
        return farm.backUp(folder.resolve("farm.backup"), () -> {});
    }

    @Test
    void onANewBrokerADayLaterRunsCarryOnAndNothingOldIsDoneAgain() throws IOException {
        Path backup;
        try (SimulatedFarm farm = running(1)) {
            farm.post("count", "gate");
            farm.post("knock", "barn");
            farm.post("low", "tank");
            farm.post("alive", "probe");
            farm.post("door", "store");
            assertThat(farm.callsAfter(ofSeconds(10)))
                    .containsExactlyInAnyOrder("page each gate", "sink each gate", "on dry tank", "sink dry tank");
            backup = backUp(farm);
        }

        try (SimulatedFarm farm = restored(backup, Duration.ofDays(1))) {
            assertThat(farm.callsAfter(ofSeconds(60)))
                    .as("the pump is switched off, and the alarm from a day ago is paged because it is still active")
                    .containsExactlyInAnyOrder("off dry tank", "sink ajar store", "page ajar store");
            farm.post("knock", "barn");
            assertThat(farm.callsAfter(ofSeconds(10))).containsExactlyInAnyOrder("page twice barn", "sink twice barn");
            assertThat(farm.callsAfter(ofSeconds(60)))
                    .as("silence counts only the time in which somebody listened")
                    .containsExactlyInAnyOrder("page silent probe", "sink silent probe");
        }
    }

    @Test
    void aCallThatWasUnderWayIsRepeatedAsAfterACrash() throws IOException {
        Path backup;
        try (SimulatedFarm farm = running(2)) {
            farm.hanging = true;
            farm.post("count", "gate");
            farm.site.await("both calls", () -> farm.calls.size() == 2);
            backup = backUp(farm);
        }

        try (SimulatedFarm farm = restored(backup, Duration.ofHours(1))) {
            assertThat(farm.callsAfter(ofMinutes(1))).containsExactlyInAnyOrder("page each gate", "sink each gate");
        }
    }

    @Test
    void onTheSameBrokerWhatCameAfterTheBackupIsCaughtUpWithAndNotRepeated() throws IOException {
        try (SimulatedFarm farm = running(3)) {
            farm.post("knock", "barn");
            Path backup = backUp(farm);
            farm.post("count", "gate");
            farm.post("knock", "shed");
            assertThat(farm.callsAfter(ofSeconds(10))).hasSize(2);

            farm.start(backup);
            farm.post("knock", "barn");
            farm.post("knock", "shed");

            assertThat(farm.callsAfter(ofSeconds(30)))
                    .containsExactlyInAnyOrder(
                            "page twice barn", "sink twice barn", "page twice shed", "sink twice shed");
        }
    }

    /**
     * No call is answered at the old site, so all are still owed. Each key has a match and then opens a run, which shows
     * how far the decider's copy had got.
     */
    @ParameterizedTest
    @ValueSource(longs = {10, 11, 12, 13, 14, 15})
    void underLoadNoMatchFallsBetweenTheServices(long seed) throws IOException {
        Path backup;
        List<String> keys = new ArrayList<>();
        try (SimulatedFarm farm = running(seed)) {
            farm.hanging = true;
            farm.site.broker.unruly(true);
            Runnable load = () -> {
                keys.add("gate" + keys.size());
                farm.post("count", keys.get(keys.size() - 1));
                farm.post("knock", keys.get(keys.size() - 1));
            };
            load.run();
            backup = farm.backUp(folder.resolve("farm.backup"), load);
        }

        try (SimulatedFarm farm = restored(backup, ofMinutes(2))) {
            keys.forEach(key -> farm.post("knock", key));
            List<String> calls = farm.callsAfter(ofMinutes(1));

            assertThat(calls).doesNotHaveDuplicates();
            assertThat(keys.stream().filter(key -> calls.contains("sink twice " + key)))
                    .isNotEmpty()
                    .allSatisfy(key -> assertThat(calls).contains("page each " + key, "sink each " + key));
        }
    }
}
