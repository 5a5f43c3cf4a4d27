package io.meerkat.standalone;

import static io.meerkat.standalone.Call.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.meerkat.connectors.testing.mqtt.Mosquitto;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** All of Meerkat between Mosquitto's own clients. */
class MosquittoTest {
    private static final String DEFINITIONS = """
            {kind: input, name: tanks, type: water, source: "{topic[1]}", from: {mqtt: {url: "URL", topic: "tele/+/SENSOR"}}}
            ---
            {kind: action, name: fill, mqtt: {url: "URL", topic: "cmnd/pump-{source}/POWER", payload: "ON"}}
            ---
            {kind: rule, name: low, pattern: [{name: a, type: water, where: level < 500}], actions: [fill]}
            ---
            {kind: rule, name: silent, type: water, silentFor: 1h}
            """;

    private static void until(Callable<Boolean> condition) {
        await().atMost(Serving.PATIENCE).pollInterval(Duration.ofMillis(50)).until(condition);
    }

    private static List<String> keys(Serving meerkat, String rule) throws Exception {
        return meerkat.list("/composites?rule=" + rule).stream()
                .map(composite -> composite.get("key").text())
                .distinct()
                .toList();
    }

    @Test
    void aReadingLeadsToACommandAndNeitherARetainedOneNorAnOutageAlarms(@TempDir Path dir) throws Exception {
        try (var mosquitto = new Mosquitto(dir.resolve("mosquitto")).start()) {
            mosquitto.publish("tele/long-ago/SENSOR", "{\"level\": 1}", true);
            Path definitions = write(dir, "farm.yaml", DEFINITIONS.replace("URL", mosquitto.url()));
            try (var meerkat = new Serving("up", "--port", 0, "--data-dir", dir.resolve("data"), "-f", definitions)) {
                until(() -> meerkat.get("/api/v1/inputs/tanks/status").body().contains("\"ignored\":1"));

                // mosquitto_sub does not say when it has subscribed, so the tank goes on reporting.
                var commands = CompletableFuture.supplyAsync(() -> mosquitto.firstMessages("cmnd/#", 1));
                await().atMost(Serving.PATIENCE)
                        .pollInterval(Duration.ofMillis(250))
                        .until(() -> {
                            mosquitto.publish("tele/north/SENSOR", "{\"level\": 420}", false);
                            return commands.isDone();
                        });
                assertThat(commands.join()).isEqualTo(Map.of("cmnd/pump-north/POWER", "ON"));

                mosquitto.stop();
                until(() -> meerkat.get("/api/v1/rules/silent/explain?key=north")
                        .body()
                        .contains("'tanks' is not connected"));
                until(() -> meerkat.get("/actuator/health").body().contains("\"tanks\":\"the MQTT broker"));
                assertThat(meerkat.get("/actuator/health/readiness").statusCode())
                        .isEqualTo(200);
                assertThat(meerkat.post("/rules", "name: silent\ntype: water\nsilentFor: 200ms"))
                        .isEqualTo(200);
                assertThat(meerkat.post("/events", "{\"type\": \"water\", \"source\": \"posted\", \"level\": 900}"))
                        .isEqualTo(202);
                until(() -> keys(meerkat, "silent").contains("posted"));
                assertThat(keys(meerkat, "silent")).containsExactly("posted");

                mosquitto.start();
                until(() -> keys(meerkat, "silent").contains("north"));
                assertThat(keys(meerkat, "silent")).containsExactly("posted", "north");
                assertThat(keys(meerkat, "low")).containsExactly("north");
            }
        }
    }
}
