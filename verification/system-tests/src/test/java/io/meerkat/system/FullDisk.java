package io.meerkat.system;

import static io.meerkat.system.deployment.Site.each;
import static io.meerkat.system.deployment.Site.event;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.system.deployment.Deployment;
import io.meerkat.system.deployment.Instance;
import io.meerkat.system.deployment.Service;
import io.meerkat.system.deployment.Site;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.awaitility.core.ConditionTimeoutException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** The disk of every process fills while a pump is on and matches are on their way. Then room is made, and none restarts. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class FullDisk {
    private static final Duration WAIT = Duration.ofSeconds(4);

    /** Far more than a loaded machine needs. A process that waits for room would need for ever. */
    private static final Duration OFF_PATIENCE = WAIT.plusSeconds(20);

    private static final List<String> SENSORS =
            IntStream.range(0, 20).mapToObj(number -> "sensor-" + number).toList();

    private final Site site;
    private final Deployment deployment;
    private boolean offWhileFull;
    private int answerWhileFull;

    FullDisk(Site site) {
        this.site = site;
        this.deployment = site.deployment();
    }

    @BeforeAll
    void fillTheDiskAndMakeRoom() {
        deployment.start(Deployment.OFTEN);
        site.create("/actions/water", """
                steps: [{http: {url: '%s'}}, {wait: %s}]
                finally: [{http: {url: '%s'}}]
                """.formatted(
                        site.target().url("/pump/on/"), WAIT, site.target().url("/pump/off/")));
        site.create("/rules/thirsty", "{pattern: [{name: it, type: thirsty}], actions: [water]}");
        site.create("/rules/drip", "{pattern: [{name: it, type: drip}]}");
        site.createCall("/sinks/drips", "rules: [drip]");
        site.post(event("thirsty", "shelf", Map.of()));
        site.await(1, () -> site.calls("/pump/on"));
        if (!deployment.together(Service.FORWARDER, Service.RECEIVER)) {
            deployment.first(Service.FORWARDER).fillDisk();
        }
        // Accepted at the last moment, so that the forwarder cannot flush their matches.
        site.post(
                SENSORS.stream().map(sensor -> event("drip", sensor, Map.of())).toList());

        deployment.running().forEach(Instance::fillDisk);
        try {
            answerWhileFull =
                    site.offer(List.of(event("ignored", "sensor", Map.of()))).status();
            offWhileFull = comesInTime("/pump/off");
            deployment
                    .await()
                    .untilAsserted(() -> assertThat(health(Service.FORWARDER)).contains("has closed"));
            deployment
                    .await()
                    .untilAsserted(() -> assertThat(health(Service.DECIDER)).contains("is full"));
        } finally {
            deployment.running().forEach(Instance::freeDisk);
        }
        deployment.awaitReady(deployment.running());
        for (Service service : Service.values()) {
            deployment.await().untilAsserted(() -> assertThat(health(service)).doesNotContain("is full", "has closed"));
        }
    }

    @Test
    void eventsAreRefusedMeanwhile() {
        assertThat(answerWhileFull).isEqualTo(503);
    }

    @Test
    void thePumpIsSwitchedOffMeanwhile() {
        assertThat(offWhileFull).isTrue();
    }

    @Test
    void actionsRunAfterwards() {
        site.createCall("/actions/after-full-disk");
        site.create("/rules/later", "{pattern: [{name: it, type: later}], actions: [after-full-disk]}");
        site.post(event("later", "sensor", Map.of()));
        site.settle();

        assertThat(site.calls("/actions/after-full-disk")).hasSize(1);
    }

    @Test
    void whatWasAcceptedReachesHistoryAndTheSinkOnceAndInOrder() {
        site.post(event("drip", "last", Map.of()));
        site.await(SENSORS.size() + 1, () -> site.calls("/sinks/drips"));

        List<String> keys = each("key", site.composites("drip"));
        assertThat(keys).hasSize(SENSORS.size() + 1).containsSequence(SENSORS).endsWith("last");
        assertThat(site.calls("/sinks/drips")).map(call -> call.field("key")).isEqualTo(keys);
    }

    @Test
    void anAlarmIsRaisedAndClears() {
        site.await(2, () -> site.composites("meerkat.disk-full"));
        deployment
                .await()
                .until(() -> site.list("/alarms?rule=meerkat.disk-full").isEmpty());

        assertThat(site.composites("meerkat.disk-full")
                        .get(0)
                        .required("message")
                        .asString())
                .contains("is full");
    }

    private boolean comesInTime(String path) {
        try {
            deployment
                    .await()
                    .atMost(OFF_PATIENCE)
                    .until(() -> !site.calls(path).isEmpty());
            return true;
        } catch (ConditionTimeoutException e) {
            return false;
        }
    }

    private String health(Service service) {
        return deployment.get(service, "/actuator/health").text();
    }
}
