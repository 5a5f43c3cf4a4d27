package io.meerkat.receiver;

import static io.meerkat.host.testing.Waiting.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.meerkat.bus.Topic;
import io.meerkat.messages.LogRecord.EventBatch;
import io.meerkat.replication.following.Followers;
import io.meerkat.replication.testing.FollowerBuilder;
import io.meerkat.replication.testing.MemoryBookmarks;
import io.meerkat.service.testing.Response;
import io.meerkat.service.testing.RunningService;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** In one process, where there are no heartbeats. The decider is a reader of its name that can be held up. */
class OverloadTest {
    private static final String EVENTS = "/api/v1/events";
    private static final String BATCH =
            ("{\"type\": \"t\", \"source\": \"s\", \"text\": \"" + "x".repeat(1_000) + "\"}\n").repeat(100);

    @Test
    void postsGet429WhileTheDeciderInTheSameProcessIsBehind(@TempDir Path folder) {
        var released = new CompletableFuture<Void>();
        try (var site = RunningService.start(folder, Map.of("meerkat.retention", "4MB"), ReceiverService.class)) {
            try {
                new FollowerBuilder(site.bean(Followers.class), new MemoryBookmarks(), "decider.engine", Topic.LOG)
                        .on(EventBatch.class, (batch, delivery) -> released.join())
                        .register()
                        .awaitCaughtUp(PATIENCE);

                Response answer = await().atMost(PATIENCE)
                        .pollInterval(Duration.ofMillis(10))
                        .until(() -> site.post(EVENTS, BATCH), each -> each.status() != 202);

                assertThat(answer.expect(429).text()).contains("the deciders are behind", "none was accepted");
                assertThat(answer.header("Retry-After")).isEqualTo("2");
                site.awaitReady();
            } finally {
                released.complete(null);
            }
            await().atMost(PATIENCE).until(() -> site.post(EVENTS, BATCH).status() == 202);
        }
    }
}
