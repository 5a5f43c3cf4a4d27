package io.meerkat.connectors.mqtt;

import static io.meerkat.connectors.testing.Composites.composite;
import static io.meerkat.host.testing.Waiting.PATIENCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.hivemq.client.mqtt.MqttGlobalPublishFilter;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.Mqtt5BlockingClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5Client;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import io.meerkat.connectors.core.CallResult;
import io.meerkat.connectors.core.CallResult.Verdict;
import io.meerkat.connectors.core.CallRouter;
import io.meerkat.connectors.testing.CallFixture;
import io.meerkat.connectors.testing.Relay;
import io.meerkat.connectors.testing.mqtt.Mosquitto;
import io.meerkat.connectors.testing.mqtt.OlderBroker;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class MqttCallerTest extends CallFixture {
    private Mosquitto mosquitto;
    private String url;
    private Mqtt5BlockingClient.Mqtt5Publishes pump;

    @BeforeEach
    void startBroker() throws IOException {
        mosquitto = new Mosquitto(folder).start();
        url = mosquitto.url();
    }

    @AfterEach
    void stopBroker() {
        mosquitto.close();
        if (pump != null) {
            pump.close();
        }
    }

    @Override
    protected CallRouter router(Duration idleTimeout) {
        return new CallRouter(new MqttCaller(network(), idleTimeout));
    }

    @Override
    protected String protocol() {
        return "mqtt";
    }

    @Override
    protected Map<String, ?> usual() {
        return Map.of("url", url, "topic", "cmnd/pump-{shelf}/POWER");
    }

    @Test
    void aMessageHasItsKeyAndItsValuesStayInTheirLevel() throws InterruptedException {
        listen();
        event = composite("c1", "dry", "7/#");

        succeed("payload", Map.of("shelf", "{shelf}"), "ttl", "1h");

        Mqtt5Publish message = next();
        assertThat(message.getTopic()).hasToString("cmnd/pump-7%2F%23/POWER");
        assertThat(message.getPayloadAsBytes()).asString(UTF_8).isEqualTo("{\"shelf\":\"7/#\"}");
        assertThat(message.getUserProperties().asList()).hasToString("[(Idempotency-Key, key-c1)]");
        assertThat(message.getContentType().orElseThrow()).hasToString("application/json");
        assertThat(message.getMessageExpiryInterval().orElseThrow()).isBetween(1L, 3600L);
    }

    @Test
    void onlyWhatIsToldToBeRetainedIs() {
        succeed("payload", "ON");
        succeed("topic", "state/{shelf}", "retain", true);

        assertThat(mosquitto.firstMessages("#", 1))
                .hasEntrySatisfying("state/7", json -> assertThat(json).contains("\"id\":\"c1\""));
    }

    @Test
    void manyCallsShareOneConnectionAndKeepTheirOrder() throws IOException, InterruptedException {
        try (Relay relay = relay()) {
            List<String> payloads =
                    IntStream.range(0, 100).mapToObj(i -> "n" + i).toList();

            payloads.stream()
                    .map(payload -> start("payload", payload))
                    .toList()
                    .forEach(result -> expect(result.join(), Verdict.SUCCEEDED, "acknowledged"));

            assertThat(heard()).isEqualTo(payloads);
            assertThat(relay.connectionsMade()).isEqualTo(1);
        }
    }

    @Test
    void whatIsCalledWhileTheBrokerIsDownIsNeverSentLater() throws IOException, InterruptedException {
        succeed("payload", "first");
        mosquitto.stop();
        until(() -> call("payload", "ON").verdict() == Verdict.UNREACHABLE);

        mosquitto.start();
        listen();
        succeed("payload", "OFF");

        assertThat(heard()).containsExactly("OFF");
    }

    @Test
    void anOnThatTheNetworkHeldBackCannotFollowAnOffOnTheNextConnection() throws IOException, InterruptedException {
        try (Relay relay = relay()) {
            succeed("payload", "first");
            relay.hold();
            CompletableFuture<CallResult> on = start("payload", "ON!");
            until(() -> relay.holds("ON!"));
            relay.loseClients();
            expect(on.join(), Verdict.UNANSWERED, "had not acknowledged");

            succeed("payload", "OFF");
            relay.release();

            assertThat(heard()).containsExactly("first", "OFF");
        }
    }

    @Test
    void afterATimeoutOnlyWhatWasReportedAsUnknownArrivesAndBeforeTheOff() throws IOException, InterruptedException {
        try (Relay relay = relay()) {
            succeed("payload", "first");
            relay.hold();
            var results = IntStream.range(0, 30)
                    .mapToObj(i -> start("payload", "ON" + i, "timeout", "300ms"))
                    .toList();
            List<String> expected = new ArrayList<>(List.of("first"));
            IntStream.range(0, 30)
                    .filter(i -> results.get(i).join().verdict() != Verdict.UNREACHABLE)
                    .forEach(i -> expected.add("ON" + i));
            assertThat(expected).hasSizeLessThan(10);

            CompletableFuture<CallResult> off = start("payload", "OFF");
            relay.release();

            expect(off.join(), Verdict.SUCCEEDED, "");
            expected.add("OFF");
            assertThat(heard()).isEqualTo(expected);
        }
    }

    @Test
    void aBrokerOfMqtt311GetsNoPropertiesAndNoMessageThatNeedsATtl() throws IOException, InterruptedException {
        listen();
        try (var older = new OlderBroker(mosquitto)) {
            assertThat(call("url", older.url(), "payload", "BRIEFLY", "ttl", "1h")
                            .reason())
                    .contains("a ttl needs MQTT 5");
            succeed("url", older.url(), "payload", "ON");

            Mqtt5Publish message = next();
            assertThat(message.getPayloadAsBytes()).asString(UTF_8).isEqualTo("ON");
            assertThat(message.getUserProperties().asList()).isEmpty();
        }
    }

    @Test
    void aCallWithATtlDoesNotCutOffTheOneBeforeItAtABrokerOfMqtt311() throws IOException {
        try (var older = new OlderBroker(mosquitto)) {
            for (int round = 0; round < 20; round++) {
                CompletableFuture<CallResult> plain = start("url", older.url(), "payload", "OFF");
                CompletableFuture<CallResult> brief = start("url", older.url(), "payload", "ON", "ttl", "1h");

                expect(plain.join(), Verdict.SUCCEEDED, "acknowledged");
                assertThat(brief.join().reason()).contains("a ttl needs MQTT 5");
            }
        }
    }

    @Test
    void aSilentBrokerDelaysNoOther() throws IOException {
        try (var silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            CompletableFuture<CallResult> slow = start("url", "tcp://127.0.0.1:" + silent.getLocalPort());

            succeed();

            assertThat(slow).isNotDone();
        }
    }

    @Test
    void refusalsAreToldApart() throws IOException {
        mosquitto.stop();
        mosquitto.requireLogin("barn", PASSWORD, "cmnd/#");
        mosquitto.start();

        succeed("username", "barn", "password", "{secret.RIGHT}");
        expect(
                call("username", "barn", "password", "{secret.RIGHT}", "topic", "x"),
                Verdict.REJECTED,
                "not authorized");
        expect(call("username", "barn", "password", "{secret.WRONG}"), Verdict.UNREACHABLE, "refused the connection");
        expect(call("username", "barn", "password", "{secret.NONE}"), Verdict.INVALID, "MEERKAT_SECRET_NONE");
        expect(call("topic", "cmnd/{absent}"), Verdict.INVALID, "{absent} in the topic has no value");
        event = composite("c2", "dry", "");
        expect(call(), Verdict.INVALID, "{shelf} in the topic is empty");
    }

    @Test
    void whatTheBrokerSaysItDoesNotAllowIsNotSent() throws IOException {
        mosquitto.stop();
        mosquitto.with("max_packet_size 500").with("retain_available false").start();

        expect(call("payload", "x".repeat(500)), Verdict.REJECTED, "larger than the broker allows");
        expect(call("payload", "ON", "retain", true), Verdict.SUCCEEDED, "does not allow retained messages");
        succeed("payload", "x".repeat(400));

        assertThat(mosquitto.log()).containsOnlyOnce("New client connected");
    }

    @Test
    void aMessageOverALimitThatTheBrokerDidNotAnnounceIsRejected() throws IOException {
        mosquitto.stop();
        mosquitto.with("message_size_limit 100").start();

        expect(call("payload", "x".repeat(101)), Verdict.REJECTED, "larger than the broker allows");
        succeed("payload", "x".repeat(100));
    }

    @Test
    void aBrokerOfOnlyQos0AndNoRetainGetsEachMessageOnceAndTheResultSaysWhatCanBeLost()
            throws IOException, InterruptedException {
        mosquitto.stop();
        int port = mosquitto.with("retain_available false").addListener("max_qos 0");
        mosquitto.start();
        listen();
        url = "tcp://127.0.0.1:" + port;

        expect(call("payload", "ON"), Verdict.SUCCEEDED, "allows only QoS 0, so a message can be lost");
        expect(call("payload", "OFF", "retain", true), Verdict.SUCCEEDED, "does not allow retained messages");

        assertThat(List.of(next(), next()))
                .map(message -> new String(message.getPayloadAsBytes(), UTF_8))
                .containsExactly("ON", "OFF");
        assertThat(heard()).isEmpty();
    }

    @Test
    void aCallGoesOverAWebSocket() throws IOException, InterruptedException {
        mosquitto.stop();
        url = "ws://127.0.0.1:" + mosquitto.addListener("protocol websockets");
        mosquitto.start();
        listen();

        succeed("payload", "ON");

        assertThat(heard()).containsExactly("ON");
    }

    @Test
    void anIdleClientEnds() {
        checkThatAnIdleClientEnds();
    }

    private Relay relay() throws IOException {
        listen();
        var relay = new Relay("127.0.0.1", mosquitto.port());
        url = "tcp://127.0.0.1:" + relay.port();
        return relay;
    }

    private void listen() {
        Mqtt5BlockingClient client = Mqtt5Client.builder()
                .serverHost("127.0.0.1")
                .serverPort(mosquitto.port())
                .buildBlocking();
        pump = client.publishes(MqttGlobalPublishFilter.ALL);
        client.connect();
        client.subscribeWith().topicFilter("cmnd/#").qos(MqttQos.AT_LEAST_ONCE).send();
    }

    private Mqtt5Publish next() throws InterruptedException {
        return pump.receive(PATIENCE.toSeconds(), SECONDS).orElseThrow();
    }

    /** All that the broker has passed on by now. */
    private List<String> heard() throws InterruptedException {
        mosquitto.publish("cmnd/end", "end", false);
        List<String> payloads = new ArrayList<>();
        for (Mqtt5Publish message = next(); !message.getTopic().toString().equals("cmnd/end"); message = next()) {
            payloads.add(new String(message.getPayloadAsBytes(), UTF_8));
        }
        return payloads;
    }
}
