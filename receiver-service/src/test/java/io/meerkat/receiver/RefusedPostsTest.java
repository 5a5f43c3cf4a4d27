package io.meerkat.receiver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.meerkat.host.testing.Waiting;
import io.meerkat.service.testing.RunningService;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RefusedPostsTest {
    private static final String REFUSED = "meerkat_receiver_posts_refused_total";

    @Test
    void aLogThatStoresNothingShowsInTheMetrics(@TempDir Path folder) {
        try (var receiver = RunningService.start(folder, ReceiverService.class)) {
            assertThat(receiver.get("/actuator/prometheus").text())
                    .contains(REFUSED + "{status=\"503\"} 0.0", "meerkat_bus_outages_total 0.0");

            receiver.brokerAway(true);
            receiver.put("/api/v1/inputs/probe", "{type: water}").expect(503);
            receiver.post("/api/v1/events", "{}").expect(400);
            receiver.post("/api/v1/events", "{\"type\": \"water\", \"source\": \"a\"}")
                    .expect(503);

            await().atMost(Waiting.PATIENCE)
                    .untilAsserted(() -> assertThat(
                                    receiver.get("/actuator/prometheus").text())
                            .contains(REFUSED + "{status=\"503\"} 1.0", REFUSED + "{status=\"429\"} 0.0")
                            .contains("meerkat_bus_up 0.0", "meerkat_bus_outages_total 1.0"));
        }
    }
}
