package io.meerkat.system.releases;

import io.meerkat.service.testing.Response;
import io.meerkat.system.deployment.Deployment;
import io.meerkat.system.deployment.Site;
import java.time.Duration;
import java.util.List;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import tools.jackson.databind.JsonNode;

/** A site's REST API, wherever its services run. Paths are given without {@code /api/v1}. */
interface Api {
    Response request(String method, String path, String body);

    default JsonNode get(String path) {
        return Site.json(request("GET", path, "").expect(200).text());
    }

    /** The first page, which holds all of so small a site. */
    default List<JsonNode> list(String path) {
        return get(path).required("items").valueStream().toList();
    }

    default JsonNode post(String path, String body) {
        return Site.json(request("POST", path, body).expect(200).text());
    }

    /** Sends an event, with more of its properties written as JSON. */
    default void send(String type, String source, String... more) {
        String rest = more.length == 0 ? "" : ", " + String.join(", ", more);
        request("POST", "/events", "{\"type\": \"%s\", \"source\": \"%s\"%s}".formatted(type, source, rest))
                .expect(202);
    }

    static void eventually(ThrowingRunnable assertion) {
        Awaitility.await()
                .atMost(Deployment.PATIENCE)
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(100))
                .untilAsserted(assertion);
    }
}
