package io.meerkat.connectors.amqp;

import static io.meerkat.connectors.testing.Composites.composite;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.GetResponse;
import io.meerkat.bus.testing.TestBroker;
import io.meerkat.connectors.core.CallResult;
import io.meerkat.connectors.core.CallResult.Verdict;
import io.meerkat.connectors.core.CallRouter;
import io.meerkat.connectors.testing.CallFixture;
import io.meerkat.connectors.testing.Relay;
import io.meerkat.connectors.testing.SelfSigned;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AmqpCallerTest extends CallFixture {
    private static TestBroker broker;
    private static Channel channel;

    private final String queue = "q" + UUID.randomUUID();
    private String url = "amqp://" + broker.address();

    @BeforeAll
    static void startBroker() throws IOException, TimeoutException {
        broker = TestBroker.start();
        connect();
    }

    @AfterAll
    static void stopBroker() {
        channel.getConnection().abort();
        broker.close();
    }

    @BeforeEach
    void declare() throws IOException {
        channel.queueDeclare(queue, true, false, false, Map.of());
    }

    @Override
    protected CallRouter router(Duration idleTimeout) {
        return new CallRouter(new AmqpCaller(network(), idleTimeout));
    }

    @Override
    protected String protocol() {
        return "amqp";
    }

    @Override
    protected Map<String, ?> usual() {
        return Map.of("url", url, "routingKey", queue);
    }

    @Test
    void aMessageIsPersistentAndItsValuesStayInTheirWord() throws IOException {
        channel.queueBind(queue, "amq.topic", "pump.*.on");
        event = composite("c1", "dry", "7.#");

        succeed("exchange", "amq.topic", "routingKey", "pump.{shelf}.on", "ttl", "1h");

        GetResponse message = channel.basicGet(queue, true);
        assertThat(message.getEnvelope().getRoutingKey()).isEqualTo("pump.7%2E%23.on");
        assertThat(message.getBody()).asString(UTF_8).contains("\"id\":\"c1\"");
        assertThat(message.getProps().getMessageId()).isEqualTo("key-c1");
        assertThat(message.getProps().getContentType()).isEqualTo("application/json");
        assertThat(message.getProps().getDeliveryMode()).isEqualTo(2);
        assertThat(message.getProps().getExpiration()).isEqualTo("3600000");
    }

    @Test
    void eachOfManyCallsGetsItsOwnResult() throws IOException {
        List<CompletableFuture<CallResult>> results = new ArrayList<>();
        for (int i = 0; i < 60; i++) {
            event = composite("c" + i, "dry", "7");
            results.add(start(
                    "payload",
                    "n" + i,
                    "routingKey",
                    i % 3 == 1 ? "nowhere" : queue,
                    "exchange",
                    i % 3 == 2 ? "absent" : ""));
        }

        for (int i = 0; i < 60; i += 3) {
            expect(results.get(i).join(), Verdict.SUCCEEDED, "confirmed");
            expect(results.get(i + 1).join(), Verdict.UNAVAILABLE, "has no queue");
            expect(results.get(i + 2).join(), Verdict.UNAVAILABLE, "no such exchange");
        }
        assertThat(drain())
                .isEqualTo(IntStream.range(0, 20).mapToObj(i -> "n" + 3 * i).toList());
    }

    @Test
    void refusalsAreToldApart() throws IOException {
        channel.queueDeclare("full", true, false, false, Map.of("x-max-length", 0, "x-overflow", "reject-publish"));

        expect(call("routingKey", "full"), Verdict.UNAVAILABLE, "a queue may be full");
        expect(call("exchange", "amq.rabbitmq.trace"), Verdict.REJECTED, "(403)");
        expect(call("url", url + "/elsewhere"), Verdict.UNREACHABLE, "no such virtual host");
        expect(call("username", "guest", "password", "{secret.WRONG}"), Verdict.UNREACHABLE, "username or password");
        event = composite("c2", "dry", "7".repeat(256));
        expect(call("routingKey", "{shelf}"), Verdict.INVALID, "255 bytes");
    }

    @Test
    void anOnThatWasNotConfirmedInTimeStaysAheadOfTheOff() throws IOException {
        try (Relay relay = relay()) {
            CallResult on = call("payload", "ON", "timeout", "300ms");
            CompletableFuture<CallResult> off = start("payload", "OFF");
            until(() -> relay.holds("OFF"));
            relay.release();

            expect(off.join(), Verdict.SUCCEEDED, "");
            assertThat(on.reason()).endsWith("within 300ms");
            assertThat(drain())
                    .isEqualTo(
                            on.verdict() == Verdict.UNANSWERED
                                    ? List.of("first", "ON", "OFF")
                                    : List.of("first", "OFF"));
        }
    }

    @Test
    void anOnWhoseConnectionWasLostIsUnknownAndIsNotSentAgain() throws IOException {
        try (Relay relay = relay()) {
            CompletableFuture<CallResult> on = start("payload", "ON!");
            until(() -> relay.holds("ON!"));
            relay.loseClients();
            expect(on.join(), Verdict.UNANSWERED, "ended the connection");

            succeed("payload", "OFF");

            assertThat(drain()).containsExactly("first", "OFF");
        }
    }

    @Test
    void itGoesOnAfterTheBrokerRestartsAndSendsNothingFromMeanwhile() throws IOException, TimeoutException {
        succeed("payload", "first");
        broker.stop();
        until(() -> call("payload", "ON").verdict() == Verdict.UNREACHABLE);

        broker.restart();
        connect();
        succeed("payload", "OFF");

        assertThat(drain()).containsExactly("first", "OFF");
    }

    @Test
    void tlsChecksTheCertificateAndItsHost() throws Exception {
        SelfSigned identity = identity(folder);
        try (var relay =
                new Relay(broker.host(), broker.port(), identity.server().getServerSocketFactory())) {
            succeed("url", "amqps://127.0.0.1:" + relay.port(), "ca", identity.certificate());
            expect(call("url", "amqps://127.0.0.1:" + relay.port()), Verdict.UNREACHABLE, "TLS handshake");
            expect(
                    call("url", "amqps://localhost:" + relay.port(), "ca", identity.certificate()),
                    Verdict.UNREACHABLE,
                    "TLS handshake");
        }
    }

    @Test
    void anIdleClientEnds() {
        checkThatAnIdleClientEnds();
    }

    /** One message has gone through it, and it holds back the rest. */
    private Relay relay() throws IOException {
        var relay = new Relay(broker.host(), broker.port());
        url = "amqp://127.0.0.1:" + relay.port();
        succeed("payload", "first");
        relay.hold();
        return relay;
    }

    private List<String> drain() throws IOException {
        List<String> bodies = new ArrayList<>();
        for (GetResponse got = channel.basicGet(queue, true); got != null; got = channel.basicGet(queue, true)) {
            bodies.add(new String(got.getBody(), UTF_8));
        }
        return bodies;
    }

    private static void connect() throws IOException, TimeoutException {
        var factory = new ConnectionFactory();
        factory.setHost(broker.host());
        factory.setPort(broker.port());
        factory.setAutomaticRecoveryEnabled(false);
        channel = factory.newConnection().createChannel();
    }
}
