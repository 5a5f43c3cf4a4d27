package io.meerkat.connectors.outlets;

import static io.meerkat.connectors.testing.Composites.composite;
import static io.meerkat.host.testing.Waiting.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.meerkat.connectors.core.CallResult;
import io.meerkat.connectors.core.CallResult.Verdict;
import io.meerkat.connectors.core.Network;
import io.meerkat.connectors.testing.SelfSigned;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.SinkDefinition;
import io.meerkat.model.event.CompositeEvent;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Each test has outlets of its own. No result may show a secret, and no thread may outlast them. */
@Timeout(300)
abstract class OutletsFixture {
    /** It has what would end a quoted value in a client's settings. */
    static final String PASSWORD = "s3cr3t \"quoted\"; back\\slash";

    private static final Map<String, String> ENVIRONMENT =
            Map.of("MEERKAT_SECRET_RIGHT", PASSWORD, "MEERKAT_SECRET_WRONG", "s3cr3t-of-another");
    private static final String CLIENT_THREAD =
            "outbound-.*|(mqtt|amqp)-client|(kafka|jdbc)-output|kafka-producer.*meerkat";

    private static SelfSigned identity;

    @TempDir
    Path folder;

    Outlets outlets;
    Network.Resolver resolver = InetAddress::getAllByName;
    CompositeEvent event = composite("c1", "dry", "7");
    private Set<Thread> before;

    /** For 127.0.0.1 and not for localhost. Making one takes a second, so all share it. */
    static SelfSigned identity(Path folder) throws IOException, GeneralSecurityException {
        identity = identity != null ? identity : SelfSigned.of("ip:127.0.0.1", folder);
        return identity;
    }

    @BeforeEach
    void open() {
        before = Thread.getAllStackTraces().keySet();
        idleAfter(PATIENCE);
    }

    @AfterEach
    void everyThreadEndsWithTheOutlets() {
        outlets.close();
        awaitNoClientThread();
    }

    /** The property of a definition, such as {@code mqtt}. */
    abstract String protocol();

    /** The properties of a call that a test does not give. */
    abstract Map<String, ?> usual();

    Network network() {
        return new Network(ENVIRONMENT::get, host -> resolver.resolve(host));
    }

    void idleAfter(Duration idle) {
        outlets = new Outlets(network(), folder, idle);
    }

    /** Takes properties as name, value, name, value. */
    SinkDefinition define(Object... properties) {
        Map<String, Object> call = new HashMap<>(usual());
        call.put("timeout", "2m");
        for (int i = 0; i < properties.length; i += 2) {
            call.put((String) properties[i], properties[i + 1]);
        }
        return (SinkDefinition) Definition.parse(Map.of("kind", "sink", "name", "s", protocol(), call));
    }

    CompletableFuture<CallResult> start(Object... properties) {
        return outlets.call(define(properties).call(), event, "key-" + event.id())
                .whenComplete((result, failure) -> assertThat(result.reason()).doesNotContain("s3cr3t"));
    }

    CallResult call(Object... properties) {
        return start(properties).join();
    }

    void succeed(Object... properties) {
        expect(call(properties), Verdict.SUCCEEDED, "");
    }

    /** Tries again as a sink would, since a client may have yet to notice that its connection has gone. */
    void succeedInTheEnd(Object... properties) {
        until(() -> call(properties).verdict() == Verdict.SUCCEEDED);
    }

    static void expect(CallResult result, Verdict verdict, String reason) {
        assertThat(result.verdict()).as(result.reason()).isEqualTo(verdict);
        assertThat(result.reason()).contains(reason);
    }

    static void until(Callable<Boolean> condition) {
        await().atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .until(condition);
    }

    void awaitNoClientThread() {
        await().atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .untilAsserted(() -> assertThat(clientThreads()).isEmpty());
    }

    List<String> clientThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !before.contains(thread))
                .map(Thread::getName)
                .filter(name -> name.matches(CLIENT_THREAD))
                .toList();
    }

    /** What holds for every protocol but HTTP: nothing runs before the first call or after the idle time, and calls go on. */
    void checkThatAnIdleClientEnds(Object... properties) {
        idleAfter(Duration.ofMillis(50));
        assertThat(clientThreads()).isEmpty();
        for (int round = 0; round < 2; round++) {
            succeed(properties);
            awaitNoClientThread();
        }
    }
}
