package io.meerkat.system.faults;

import static io.meerkat.system.deployment.Site.each;
import static io.meerkat.system.deployment.Site.event;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.system.deployment.Deployment;
import io.meerkat.system.deployment.Instance;
import io.meerkat.system.deployment.Service;
import io.meerkat.system.deployment.Site;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/**
 * What goes on beside the load while a site is upgraded: an alarm that stands throughout, doors whose timers run, a
 * learned threshold, a model that learns from the load, and operators at work. The previous release can do all of it.
 */
final class ColdStore {
    private static final String BROKEN = "broken-siren";
    private static final String SENSOR = "g0s0";

    private final Trial trial;
    private final Site site;
    private final String alarm;
    private final List<String> doors = new ArrayList<>();
    private final List<String> leaks = new ArrayList<>();

    ColdStore(Trial trial) {
        this.trial = trial;
        this.site = trial.site;
        List.of("page", "all-clear", "shut-door", BROKEN).forEach(action -> site.createCall("/actions/" + action));
        site.target().answers("/actions/" + BROKEN + "/", 400);
        site.create("/models/load", "{type: %s, features: [round], minSamples: 10, every: 1s}".formatted(trial.name));
        site.create("/models/light", "{type: light, features: [lux]}");
        site.create("/rules/lit", "{type: light, when: lux > threshold(\"light\").lux, message: '{lux} lux'}");
        site.create("/rules/warm", "{type: air, when: celsius > 8, actions: [page], onClear: [all-clear]}");
        site.create("/rules/door", "{type: door, when: open, for: 5s, actions: [shut-door]}");
        site.create("/rules/leak", "{type: floor, when: wet, actions: [%s]}".formatted(BROKEN));
        learnLight();
        site.post(event("air", "freezer", Map.of("celsius", 9)));
        alarm = awaitAlarm("warm", "freezer");
    }

    /** The threshold is 50. */
    private void learnLight() {
        String history = IntStream.range(0, 60)
                .mapToObj(i ->
                        "{\"type\": \"light\", \"source\": \"hall\", \"time\": \"2020-03-02T10:%02d:00Z\", \"lux\": %d}"
                                .formatted(i, 19 + i % 2 * 60 + i % 3))
                .collect(joining("\n"));
        site.request("POST", "/models/light/history", history).expect(200);
        site.await(1, () -> site.list("/thresholds?model=light"));
    }

    /** Starts a timer. */
    void openADoor() {
        doors.add("door-" + doors.size());
        site.post(event("door", doors.get(doors.size() - 1), Map.of("open", true)));
    }

    /**
     * An action fails, its alarm is acknowledged and muted, and a definition is registered. At a new process, each of
     * these gives a message that the previous release did not have.
     */
    void keepOperatorsBusy() {
        String key = "leak-" + leaks.size();
        leaks.add(key);
        site.post(event("floor", key, Map.of("wet", true)));
        site.await(1, () -> site.list("/executions?status=failed&key=" + key));
        site.request("POST", "/alarms/" + awaitAlarm("leak", key) + "/ack", "").expect(200);
        site.request("POST", "/rules/leak/mute?for=1h&key=" + key, "").expect(200);
        site.createCall("/actions/" + key);
    }

    private String awaitAlarm(String rule, String key) {
        return each("id", site.await(1, () -> site.list("/alarms?rule=" + rule + "&key=" + key)))
                .get(0);
    }

    /** Whether one of the cluster's problems is of this store's own making. */
    boolean isExpected(String problem) {
        return problem.contains(BROKEN);
    }

    /** For when the load has ended. */
    void assertNothingWasLostOrRepeated() {
        for (Instance decider : trial.deployment.all(Service.DECIDER)) {
            assertThat(each("id", decider.list("/alarms?rule=warm"))).containsExactly(alarm);
            assertThat(decider.list("/alarms?rule=leak"))
                    .hasSameSizeAs(leaks)
                    .allMatch(leak -> leak.required("acknowledged").asBoolean());
            assertThat(decider.list("/mutes")).hasSameSizeAs(leaks);
        }
        site.post(event("air", "freezer", Map.of("celsius", 10)));
        site.post(event("air", "freezer", Map.of("celsius", 4)));
        site.post(event("light", "hall", Map.of("lux", 49)));
        site.post(event("light", "hall", Map.of("lux", 51)));
        site.await(doors.size(), () -> site.composites("door"));
        site.settle();

        assertThat(each("state", site.composites("warm"))).containsExactly("raised", "cleared");
        assertThat(each("alarmId", site.composites("warm"))).containsOnly(alarm);
        assertThat(keysOfCalls("page")).containsExactly("freezer");
        assertThat(keysOfCalls("all-clear")).containsExactly("freezer");
        assertThat(keysOfCalls("shut-door")).containsExactlyInAnyOrderElementsOf(doors);
        assertThat(keysOfCalls(BROKEN)).isEqualTo(leaks);
        assertThat(each("message", site.composites("lit"))).containsExactly("51 lux");
        assertThatEachReadingIsOneSample();
        assertThatEveryTroubleIsInTheHistory();
    }

    private List<String> keysOfCalls(String action) {
        return site.calls("/actions/" + action).stream()
                .map(call -> call.field("key"))
                .toList();
    }

    private void assertThatEachReadingIsOneSample() {
        long sent = trial.sensors().accepted().stream()
                .filter(event -> event.sensor().equals(SENSOR))
                .count();
        for (Instance clustering : trial.deployment.all(Service.CLUSTERING)) {
            clustering
                    .send("POST", "/api/v1/models/load/retrain", "", Deployment.PATIENCE)
                    .expect(200);
            JsonNode fit =
                    clustering.list("/models/load/thresholds?key=" + SENSOR).get(0);
            assertThat(fit.required("samples").asLong())
                    .as("samples at %s", clustering)
                    .isEqualTo(sent);
        }
    }

    /** A trouble that began at a new process while old ones were left must still be told. */
    private void assertThatEveryTroubleIsInTheHistory() {
        if (!leaks.isEmpty()) {
            assertThat(each("key", site.await(1, () -> site.composites("meerkat.action-failed"))))
                    .containsExactly(BROKEN);
        }
    }
}
