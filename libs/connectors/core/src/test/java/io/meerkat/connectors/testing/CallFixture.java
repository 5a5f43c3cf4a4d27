package io.meerkat.connectors.testing;

import static io.meerkat.connectors.testing.Composites.composite;
import static io.meerkat.host.testing.Waiting.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.meerkat.connectors.core.CallResult;
import io.meerkat.connectors.core.CallResult.Verdict;
import io.meerkat.connectors.core.CallRouter;
import io.meerkat.connectors.core.Network;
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

/** Gives each test a caller of its own. No result may show a secret, and no thread may outlast the caller. */
@Timeout(300)
public abstract class CallFixture {
    /** It has what would end a quoted value in a client's settings. */
    protected static final String PASSWORD = "s3cr3t \"quoted\"; back\\slash";

    private static final Map<String, String> ENVIRONMENT =
            Map.of("MEERKAT_SECRET_RIGHT", PASSWORD, "MEERKAT_SECRET_WRONG", "s3cr3t-of-another");
    private static final String CLIENT_THREAD =
            "outbound-.*|(mqtt|amqp)-client|(kafka|jdbc)-output|kafka-producer.*meerkat";

    private static SelfSigned identity;

    @TempDir
    protected Path folder;

    protected CallRouter caller;
    protected Network.Resolver resolver = InetAddress::getAllByName;
    protected CompositeEvent event = composite("c1", "dry", "7");
    private Set<Thread> before;

    /** For 127.0.0.1 and not for localhost. Making one takes a second, so all share it. */
    protected static SelfSigned identity(Path folder) throws IOException, GeneralSecurityException {
        identity = identity != null ? identity : SelfSigned.of("ip:127.0.0.1", folder);
        return identity;
    }

    @BeforeEach
    protected void open() {
        before = Thread.getAllStackTraces().keySet();
        idleAfter(PATIENCE);
    }

    @AfterEach
    protected void everyThreadEndsWithTheCaller() {
        caller.close();
        awaitNoClientThread();
    }

    protected abstract CallRouter router(Duration idleTimeout);

    /** The property of a definition, such as {@code mqtt}. */
    protected abstract String protocol();

    /** The properties of a call that a test does not give. */
    protected abstract Map<String, ?> usual();

    protected Network network() {
        return new Network(ENVIRONMENT::get, host -> resolver.resolve(host));
    }

    protected void idleAfter(Duration idle) {
        caller = router(idle);
    }

    /** Takes properties as name, value, name, value. */
    protected SinkDefinition define(Object... properties) {
        Map<String, Object> call = new HashMap<>(usual());
        call.put("timeout", "2m");
        for (int i = 0; i < properties.length; i += 2) {
            call.put((String) properties[i], properties[i + 1]);
        }
        return (SinkDefinition) Definition.parse(Map.of("kind", "sink", "name", "s", protocol(), call));
    }

    protected CompletableFuture<CallResult> start(Object... properties) {
        return caller.call(define(properties).call(), event, "key-" + event.id())
                .whenComplete((result, failure) -> assertThat(result.reason()).doesNotContain("s3cr3t"));
    }

    protected CallResult call(Object... properties) {
        return start(properties).join();
    }

    protected void succeed(Object... properties) {
        expect(call(properties), Verdict.SUCCEEDED, "");
    }

    /** Tries again as a sink would, since a client may have yet to notice that its connection has gone. */
    protected void succeedInTheEnd(Object... properties) {
        until(() -> call(properties).verdict() == Verdict.SUCCEEDED);
    }

    protected static void expect(CallResult result, Verdict verdict, String reason) {
        assertThat(result.verdict()).as(result.reason()).isEqualTo(verdict);
        assertThat(result.reason()).contains(reason);
    }

    public static void until(Callable<Boolean> condition) {
        await().atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .until(condition);
    }

    protected void awaitNoClientThread() {
        await().atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .untilAsserted(() -> assertThat(clientThreads()).isEmpty());
    }

    protected List<String> clientThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !before.contains(thread))
                .map(Thread::getName)
                .filter(name -> name.matches(CLIENT_THREAD))
                .toList();
    }

    /** What holds for every protocol but HTTP: nothing runs before the first call or after the idle time, and calls go on. */
    protected void checkThatAnIdleClientEnds(Object... properties) {
        idleAfter(Duration.ofMillis(50));
        assertThat(clientThreads()).isEmpty();
        for (int round = 0; round < 2; round++) {
            succeed(properties);
            awaitNoClientThread();
        }
    }
}
