package io.meerkat.connectors.http;

import static io.meerkat.connectors.testing.Composites.composite;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.connectors.core.CallResult;
import io.meerkat.connectors.core.CallResult.Verdict;
import io.meerkat.connectors.core.Network;
import io.meerkat.connectors.testing.Target;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.HttpCall;
import io.meerkat.model.definition.InputDefinition;
import io.meerkat.model.definition.SinkDefinition;
import io.meerkat.model.definition.SubscriptionDefinition;
import io.meerkat.model.event.CompositeEvent;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;

/** Each test has a client and a server of its own. */
@Timeout(120)
abstract class CallerFixture {
    private static final Map<String, String> ENVIRONMENT = Map.of("MEERKAT_SECRET_PAGER", "T0/s3cr3t\n", "HOME", "/h");

    final Target target = new Target();
    volatile Network.Resolver resolver = InetAddress::getAllByName;
    CompositeEvent event = composite("c1", "dry", "7");

    private final Network network = new Network(ENVIRONMENT::get, host -> resolver.resolve(host));
    final HttpCaller caller = new HttpCaller(network);

    @AfterEach
    void stop() {
        caller.close();
        target.close();
    }

    static HttpCall define(String url, Map<String, ?> properties) {
        var sink = Map.of("kind", "sink", "name", "s", "http", with(url, properties));
        return (HttpCall) ((SinkDefinition) Definition.parse(sink)).call();
    }

    CompletableFuture<CallResult> start(String url, Map<String, ?> properties) {
        return caller.call(define(url, properties), event, "key-1");
    }

    CallResult call(String url, Map<String, ?> properties) {
        return start(url, properties).join();
    }

    void succeed(String url) {
        expect(call(url, Map.of()), Verdict.SUCCEEDED, "");
    }

    Fetcher.Result poll(String url, Map<String, ?> properties) {
        var input = Map.of("kind", "input", "name", "i", "type", "t", "from", Map.of("poll", with(url, properties)));
        try (var fetcher = new Fetcher(network, 1 << 20)) {
            return fetcher.get(
                            (SubscriptionDefinition.Poll) ((InputDefinition) Definition.parse(input)).from(), Map.of())
                    .join();
        }
    }

    static void expect(CallResult result, Verdict verdict, String reason) {
        assertThat(result.verdict()).as(result.reason()).isEqualTo(verdict);
        assertThat(result.reason()).contains(reason).doesNotContain("s3cr3t");
    }

    private static Map<String, Object> with(String url, Map<String, ?> properties) {
        Map<String, Object> all = new HashMap<>(properties);
        all.put("url", url);
        all.putIfAbsent("timeout", "1m");
        return all;
    }
}
