package io.meerkat.connectors.kafka;

import static io.meerkat.connectors.testing.Composites.composite;
import static io.meerkat.host.testing.Waiting.PATIENCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.meerkat.connectors.core.CallResult;
import io.meerkat.connectors.core.CallResult.Verdict;
import io.meerkat.connectors.core.CallRouter;
import io.meerkat.connectors.core.InvalidCallException;
import io.meerkat.connectors.testing.CallFixture;
import io.meerkat.connectors.testing.SelfSigned;
import io.meerkat.connectors.testing.kafka.KafkaBroker;
import io.meerkat.model.definition.KafkaCall;
import io.meerkat.model.definition.KafkaCluster;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class KafkaCallerTest extends CallFixture {
    private static KafkaBroker broker;

    @BeforeAll
    static void startBroker(@TempDir Path data) throws Exception {
        broker =
                new KafkaBroker(data).with("auto.create.topics.enable", "false").start();
        broker.createTopic("any", 1);
    }

    @AfterAll
    static void stopBroker() {
        broker.close();
    }

    @Override
    protected CallRouter router(Duration idleTimeout) {
        return new CallRouter(new KafkaCaller(network(), idleTimeout));
    }

    @Override
    protected String protocol() {
        return "kafka";
    }

    @Override
    protected Map<String, ?> usual() {
        return Map.of("url", "kafka://" + broker.address(), "topic", "any");
    }

    @Test
    void aRecordHasItsKeyAndItsValuesStayInTheTopic() {
        broker.createTopic("shelf.7_2E1", 1);
        event = composite("c1", "dry", "7.1");

        succeed("topic", "shelf.{shelf}");

        ConsumerRecord<String, String> record =
                broker.messages("shelf.7_2E1", 1).get(0);
        assertThat(record.key()).isEqualTo("7.1");
        assertThat(record.value()).contains("\"id\":\"c1\"");
        assertThat(record.headers().lastHeader("Idempotency-Key").value())
                .asString(UTF_8)
                .isEqualTo("key-c1");
    }

    @Test
    void aMissingTopicDelaysNoOtherAndALargeRecordIsRefusedAlone() {
        succeed();
        CompletableFuture<CallResult> missing = start("topic", "missing");

        succeed();
        assertThat(missing).isNotDone();

        event = composite("c2", "dry", "7", 0, Map.of("picture", "x".repeat(2 << 20)));
        assertThat(call().aboutEvent()).isTrue();
        event = composite("c3", "dry", "7");
        succeed();
    }

    @Test
    void attemptsWhileTheBrokerRestartsLeaveOneRecord() {
        broker.createTopic("outage", 1);
        succeed("topic", "outage", "payload", "before");
        broker.stop();
        event = composite("c2", "dry", "7");
        for (int attempt = 0; attempt < 3; attempt++) {
            assertThat(call("topic", "outage", "payload", "during", "timeout", "100ms")
                            .verdict())
                    .isIn(Verdict.UNANSWERED, Verdict.UNREACHABLE);
        }
        CompletableFuture<CallResult> last = start("topic", "outage", "payload", "during");

        broker.start();

        if (last.join().verdict() != Verdict.SUCCEEDED) {
            succeedInTheEnd("topic", "outage", "payload", "during");
        }
        assertThat(broker.messages("outage", 2))
                .extracting(ConsumerRecord::value)
                .containsExactly("before", "during");
    }

    @Test
    void aBrokerThatTheClusterNamesMustPassTheGuardToo() throws IOException {
        var refusals = new AtomicInteger();
        resolver = host -> {
            if (host.equals("localhost")) {
                return new InetAddress[] {InetAddress.getLoopbackAddress()};
            }
            refusals.incrementAndGet();
            throw new InvalidCallException("the guard refuses " + host);
        };
        String url = "kafka://localhost:" + broker.port();

        CompletableFuture<CallResult> result = start("url", url);
        until(() -> refusals.get() > 1);
        assertThat(result.getNow(CallResult.of(Verdict.UNREACHABLE, "")).verdict())
                .isNotEqualTo(Verdict.SUCCEEDED);

        try (var consumer = KafkaClients.consumer(cluster(url), network(), Map.of())) {
            var partitions = List.of(new TopicPartition("any", 0));
            assertThat(consumer.partitionsFor("any", PATIENCE)).hasSize(1);
            assertThatThrownBy(() -> consumer.endOffsets(partitions, Duration.ofMillis(300)))
                    .isInstanceOf(TimeoutException.class);
        }
    }

    @Test
    void anAnswerThatClaimsToBeHugeEndsItsConnection() throws IOException {
        try (var impostor = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            impostor.setSoTimeout((int) PATIENCE.toMillis());
            var unused = start("url", "kafka://127.0.0.1:" + impostor.getLocalPort());
            try (Socket client = impostor.accept()) {
                // As a length, this is 1.2 GB. A client that tried to make room for it would lose its thread.
                client.getOutputStream().write("HTTP".getBytes(UTF_8));

                try (Socket again = impostor.accept()) {
                    assertThat(again.getInputStream().read()).isNotNegative();
                }
            }
        }
    }

    @Test
    void anIdleClientEnds() {
        checkThatAnIdleClientEnds();
    }

    /** Last, as the broker then lets nobody else in. */
    @Test
    @Order(Integer.MAX_VALUE)
    void logsInOverTls() throws Exception {
        SelfSigned identity = identity(folder);
        String quoted = '"' + PASSWORD.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
        broker.stop();
        broker.with("listener.security.protocol.map", "CLIENTS:SASL_SSL,CONTROLLER:PLAINTEXT")
                .with("sasl.enabled.mechanisms", "PLAIN")
                .with("sasl.mechanism.inter.broker.protocol", "PLAIN")
                .with(
                        "listener.name.clients.plain.sasl.jaas.config",
                        "org.apache.kafka.common.security.plain.PlainLoginModule required username=barn password=%s user_barn=%s;"
                                .formatted(quoted, quoted))
                .with("ssl.keystore.type", "PEM")
                .with("ssl.keystore.key", identity.key())
                .with("ssl.keystore.certificate.chain", identity.certificate())
                .with("ssl.truststore.type", "PEM")
                .with("ssl.truststore.certificates", identity.certificate())
                .start();
        String url = "kafkas://" + broker.address();

        succeedInTheEnd("url", url, "username", "barn", "password", "{secret.RIGHT}", "ca", identity.certificate());
        expect(
                call("url", url, "username", "barn", "password", "{secret.WRONG}", "ca", identity.certificate()),
                Verdict.UNREACHABLE,
                "username or password");
        expect(
                call("url", url, "username", "barn", "password", "{secret.RIGHT}"),
                Verdict.UNREACHABLE,
                "TLS handshake");
    }

    private KafkaCluster cluster(String url) {
        return ((KafkaCall) define("url", url).call()).cluster();
    }
}
