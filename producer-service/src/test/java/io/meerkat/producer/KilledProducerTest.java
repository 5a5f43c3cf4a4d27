package io.meerkat.producer;

import static io.meerkat.host.testing.Waiting.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.meerkat.bus.Topic;
import io.meerkat.bus.embedded.EmbeddedBus;
import io.meerkat.connectors.testing.Target;
import io.meerkat.messages.BatchHeader;
import io.meerkat.messages.LogRecord.ActionOutcome;
import io.meerkat.messages.LogRecord.DefinitionChange;
import io.meerkat.messages.Message;
import io.meerkat.messages.Signal;
import io.meerkat.model.definition.Definition;
import io.meerkat.replication.following.Publisher;
import io.meerkat.service.testing.RunningService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KilledProducerTest {
    @TempDir
    Path folder;

    @Test
    @Tag("long")
    void aKillRepeatsOnlyTheUnfinishedAtLeastOnceCall() throws Exception {
        try (var target = new Target()) {
            Runnable releasePump = target.holds("/pump");
            Runnable releaseDose = target.holds("/dose");
            try (var bus = EmbeddedBus.open(folder.resolve("data/bus"))) {
                var publisher = new Publisher(bus);
                define(publisher, "page", target, "at-least-once");
                define(publisher, "pump", target, "at-least-once");
                define(publisher, "dose", target, "at-most-once");
                publisher.publishAndConfirm(
                        Topic.SIGNALS,
                        new Signal.Finals(
                                new BatchHeader("", 0, 0),
                                "",
                                List.of(Finals.next("dry", "a", "page", "pump", "page"))));
                publisher.publishAndConfirm(
                        Topic.SIGNALS,
                        new Signal.Finals(new BatchHeader("", 0, 0), "", List.of(Finals.next("dry", "b", "dose"))));
            }

            killOnceCalled(target);
            releasePump.run();
            releaseDose.run();

            Files.move(folder.resolve("data/bus"), folder.resolve("bus"));
            try (var producer = RunningService.start(folder, ProducerService.class)) {
                await().atMost(PATIENCE)
                        .untilAsserted(() -> assertThat(producer.messages(Topic.LOG, ActionOutcome.class).stream()
                                        .distinct())
                                .extracting(outcome -> outcome.action() + " " + outcome.status())
                                .containsExactlyInAnyOrder(
                                        "page succeeded", "pump succeeded", "page succeeded", "dose unknown"));
                assertThat(producer.messages(Topic.COMPOSITES, Message.Composites.class).stream()
                                .flatMap(message -> message.composites().stream())
                                .distinct())
                        .hasSize(2);
                assertThat(producer.get("/api/v1/executions?action=pump").text())
                        .containsSubsequence("interrupted", "succeeded");
            }
            assertThat(target.received("/page").stream().map(request -> request.header("Idempotency-Key")))
                    .hasSize(2)
                    .doesNotHaveDuplicates();
            assertThat(target.received("/dose")).hasSize(1);
            assertThat(target.received("/pump").stream().map(request -> request.header("Idempotency-Key")))
                    .hasSize(2)
                    .containsOnly(target.received("/pump").get(0).header("Idempotency-Key"));
        }
    }

    /** Polls closely, so that the kill comes before H2 would have written its commits unasked. */
    private void killOnceCalled(Target target) throws IOException, InterruptedException {
        Path output = folder.resolve("producer.log");
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        ProducerApplication.class.getName(),
                        "--server.port=0",
                        "--meerkat.bus=embedded",
                        "--meerkat.data-dir=" + folder.resolve("data"))
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            await().atMost(PATIENCE)
                    .pollInterval(5, TimeUnit.MILLISECONDS)
                    .until(() -> !process.isAlive()
                            || (target.received("/pump").size() == 1
                                    && target.received("/dose").size() == 1));
            assertThat(process.isAlive()).as(Files.readString(output)).isTrue();
        } finally {
            process.destroyForcibly().waitFor();
        }
    }

    private static void define(Publisher publisher, String name, Target target, String delivery) {
        Map<String, Object> http = Map.of("url", target.url("/" + name), "timeout", "5m");
        var action = Definition.parse(Map.of("kind", "action", "name", name, "delivery", delivery, "http", http));
        publisher.publishAndConfirm(Topic.LOG, DefinitionChange.put(name, action));
    }
}
