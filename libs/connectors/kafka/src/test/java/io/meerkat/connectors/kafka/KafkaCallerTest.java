package io.meerkat.connectors.kafka;

import static io.meerkat.connectors.testing.Composites.composite;
import static io.meerkat.host.testing.Waiting.PATIENCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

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
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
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

    /** Clients that come to the broker by {@link #misleadingPort} are told that it is here. */
    private static ServerSocket advertised;

    private static int misleadingPort;

    @BeforeAll
    static void startBroker(@TempDir Path data) throws Exception {
        advertised = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        broker = new KafkaBroker(data).with("auto.create.topics.enable", "false");
        misleadingPort = broker.addListenerAdvertisedAs("127.0.0.1:" + advertised.getLocalPort());
        broker.start().createTopic("any", 1);
    }

    @AfterAll
    static void stopBroker() throws IOException {
        broker.close();
        advertised.close();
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
    void aBrokerThatTheClusterNamesGetsNoConnectionUnlessItPassesTheGuard() throws IOException {
        resolver = host -> {
            if (host.equals("localhost")) {
                return new InetAddress[] {InetAddress.getLoopbackAddress()};
            }
            throw new InvalidCallException("the guard refuses " + host);
        };
        String url = "kafka://localhost:" + misleadingPort;

        expect(call("url", url), Verdict.UNREACHABLE, "the guard refuses 127.0.0.1");
        var clients = new KafkaClients(cluster(url), network());
        try (var consumer = clients.consumer(Map.of("group.id", "misled"))) {
            consumer.subscribe(List.of("any"));
            await().atMost(PATIENCE)
                    .pollInSameThread()
                    .until(() -> consumer.poll(Duration.ofMillis(300)).isEmpty()
                            && clients.refusal().isPresent());
        }

        // The system would have queued any connection, even one that was closed at once.
        advertised.setSoTimeout(1);
        assertThatThrownBy(advertised::accept).isInstanceOf(SocketTimeoutException.class);

        resolver = InetAddress::getAllByName;
        var unused = start("url", url);
        advertised.setSoTimeout((int) PATIENCE.toMillis());
        try (Socket allowed = advertised.accept()) {
            assertThat(allowed.getInputStream().read()).isNotNegative();
        }
    }

    @Test
    void aNameThatTurnsForbiddenAfterItsFirstCheckIsSentNothing() throws IOException {
        var lookUps = new AtomicInteger();
        resolver = host -> {
            if (lookUps.incrementAndGet() == 2) {
                throw new InvalidCallException("the guard refuses " + host);
            }
            return new InetAddress[] {InetAddress.getLoopbackAddress()};
        };
        try (var server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            server.setSoTimeout((int) PATIENCE.toMillis());
            var unused = start("url", "kafka://127.0.0.1:" + server.getLocalPort());

            // The second connection shows that the refusal stands although the name is allowed again.
            for (int i = 0; i < 2; i++) {
                try (Socket client = server.accept()) {
                    assertThat(client.getInputStream().read()).isNegative();
                }
            }
        }
    }

    @Test
    void recordsThatSpanManyBuffersArriveWhole() throws IOException {
        broker.createTopic("large", 1);
        List<String> values = IntStream.range(0, 40)
                .mapToObj(i -> Integer.toString(i + 10).repeat(8_150 + 499 * i))
                .toList();
        var clients = new KafkaClients(cluster("kafka://" + broker.address()), network());
        try (var producer = clients.producer(Map.of())) {
            values.forEach(value -> {
                var unused = producer.send(new ProducerRecord<>("large", value.getBytes(UTF_8)));
            });
        }

        List<String> read = new ArrayList<>();
        try (var consumer = clients.consumer(Map.of("auto.offset.reset", "earliest"))) {
            consumer.assign(List.of(new TopicPartition("large", 0)));
            await().atMost(PATIENCE).pollInSameThread().until(() -> {
                consumer.poll(Duration.ofMillis(100)).forEach(record -> read.add(new String(record.value(), UTF_8)));
                return read.size() >= values.size();
            });
        }
        assertThat(read).isEqualTo(values);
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

    /** It comes late, as the broker then lets nobody else in. */
    @Test
    @Order(Integer.MAX_VALUE - 1)
    void logsInWithoutTls() {
        String quoted = '"' + PASSWORD.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
        broker.stop();
        broker.with("listener.security.protocol.map", "CLIENTS:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT,OTHER:PLAINTEXT")
                .with("sasl.enabled.mechanisms", "PLAIN")
                .with("sasl.mechanism.inter.broker.protocol", "PLAIN")
                .with(
                        "listener.name.clients.plain.sasl.jaas.config",
                        "org.apache.kafka.common.security.plain.PlainLoginModule required username=barn password=%s user_barn=%s;"
                                .formatted(quoted, quoted))
                .start();

        succeedInTheEnd("username", "barn", "password", "{secret.RIGHT}");
        expect(call("username", "barn", "password", "{secret.WRONG}"), Verdict.UNREACHABLE, "username or password");
    }

    /** Last, as the broker then lets nobody else in. */
    @Test
    @Order(Integer.MAX_VALUE)
    void logsInOverTls() throws Exception {
        SelfSigned identity = identity(folder);
        String quoted = '"' + PASSWORD.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
        broker.stop();
        broker.with("listener.security.protocol.map", "CLIENTS:SASL_SSL,CONTROLLER:PLAINTEXT,OTHER:PLAINTEXT")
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
        expect(
                call(
                        "url",
                        "kafkas://localhost:" + broker.port(),
                        "username",
                        "barn",
                        "password",
                        "{secret.RIGHT}",
                        "ca",
                        identity.certificate()),
                Verdict.UNREACHABLE,
                "TLS handshake");
    }

    private KafkaCluster cluster(String url) {
        return ((KafkaCall) define("url", url).call()).cluster();
    }
}
