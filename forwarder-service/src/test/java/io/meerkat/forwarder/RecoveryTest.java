package io.meerkat.forwarder;

import static io.meerkat.host.testing.Waiting.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.meerkat.bus.Topic;
import io.meerkat.bus.embedded.EmbeddedBus;
import io.meerkat.connectors.testing.Target;
import io.meerkat.messages.Message;
import io.meerkat.replication.following.Publisher;
import io.meerkat.replication.trouble.TroubleReporter;
import io.meerkat.service.testing.H2Files;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.util.FileSystemUtils;

/** A lone forwarder whose database loses its last writes, or all of them. */
class RecoveryTest {
    private final Target target = new Target();

    @TempDir
    Path folder;

    private RunningForwarder forwarder;

    @BeforeEach
    void start() {
        forwarder = RunningForwarder.start(folder, Map.of());
    }

    @AfterEach
    void stop() {
        try (target) {
            forwarder.close();
        }
    }

    @Test
    void whatAFailedWriteLostIsReadAgainAndNothingIsDeliveredTwice() {
        registerSink();
        JdbcTemplate jdbc = forwarder.service().bean(JdbcTemplate.class);
        jdbc.execute("set write_delay 3600000");
        forwarder.publish("dry", "c1", "c2");
        awaitDelivered("c1", "c2");

        jdbc.execute("shutdown immediately");
        forwarder.publish("dry", "c3");

        awaitDelivered("c1", "c2", "c3");
        assertThat(forwarder.ids("rule=dry")).containsExactly("c1", "c2", "c3");
        forwarder.service().awaitReady();
    }

    @Test
    void aSinkOutlivesBothItsDatabaseAndItsRecordInTheLog() throws IOException {
        registerSink();
        forwarder.publish("dry", "c1");
        awaitDelivered("c1");
        forwarder.close();
        removeByRetention(Topic.LOG);
        removeByRetention(Topic.COMPOSITES);
        H2Files.zeroHeader(folder.resolve("data"));

        start();
        forwarder.publish("dry", "c2");

        awaitDelivered("c1", "c2");
        assertThat(awaitReport())
                .contains("meerkat.mv.db.damaged-1", "older composite events")
                .doesNotContain("definitions");
    }

    @Test
    void definitionsThatNothingCanBringBackAreReported() throws IOException {
        registerSink();
        forwarder.close();
        removeByRetention(Topic.LOG);
        Files.write(folder.resolve("data/meerkat.mv.db"), new byte[0]);
        FileSystemUtils.deleteRecursively(folder.resolve("data/definitions"));

        start();

        assertThat(awaitReport()).contains("older definitions of the forwarder").doesNotContain("composite events");
    }

    private void registerSink() {
        forwarder
                .service()
                .put("/api/v1/sinks/archive", "{rules: [dry], http: {url: '%s'}}".formatted(target.url("/archive")))
                .expect(201);
    }

    private void awaitDelivered(String... ids) {
        await().atMost(PATIENCE).until(() -> delivered().contains(ids[ids.length - 1]));
        assertThat(delivered()).containsExactly(ids);
    }

    private List<String> delivered() {
        return target.received("/archive").stream()
                .map(call -> call.field("id"))
                .toList();
    }

    private String awaitReport() {
        TroubleReporter troubles = forwarder.service().bean(TroubleReporter.class);
        return await().atMost(PATIENCE)
                .until(troubles::problems, problems -> !problems.isEmpty())
                .get(0);
    }

    private void removeByRetention(Topic topic) {
        try (var bus = EmbeddedBus.open(folder.resolve("bus"), new EmbeddedBus.Options(64 << 10, 256 << 10, false))) {
            for (int filler = 0; filler < 10; filler++) {
                new Publisher(bus).publishAndConfirm(topic, new Message.Marker("x".repeat(64 << 10)));
            }
        }
    }
}
