package io.meerkat.receiver.subscriptions;

import static io.meerkat.receiver.subscriptions.Rig.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.connectors.core.Network;
import io.meerkat.connectors.mqtt.MqttConnection;
import io.meerkat.connectors.mqtt.MqttSession;
import io.meerkat.connectors.testing.Relay;
import io.meerkat.connectors.testing.mqtt.Mosquitto;
import io.meerkat.connectors.testing.mqtt.OlderBroker;
import io.meerkat.connectors.testing.mqtt.ScriptedBroker;
import io.meerkat.model.definition.MqttBroker;
import io.meerkat.model.event.Event;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MqttFeedTest extends BrokerContract {
    private static final String PINGREQ = "\300\0";

    private static Mosquitto mosquitto;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        mosquitto = new Mosquitto(folder).with("max_queued_messages 10000").start();
    }

    @AfterAll
    static void stop() {
        mosquitto.close();
    }

    static void publish(Mosquitto broker, String topic, List<String> payloads) {
        var address = new MqttBroker("127.0.0.1", broker.port(), false, null, null, List.of(), null, null, null);
        try (var client = MqttConnection.dial(Network.SYSTEM, address, new MqttSession("device", null, 1), () -> {})) {
            until(client::isOpen);
            payloads.stream()
                    .map(payload -> client.publish(topic, payload.getBytes(UTF_8), false))
                    .toList()
                    .forEach(answer -> assertThat(answer.join()).isEmpty());
        }
    }

    @Override
    String from(String topic) {
        return "{mqtt: {url: '%s', topic: %s}}".formatted(mosquitto.url(), topic);
    }

    @Override
    void publish(String topic, List<String> payloads) {
        publish(mosquitto, topic, payloads);
    }

    @Override
    void stopServer() {
        mosquitto.stop();
    }

    @Override
    void startServer() throws IOException {
        mosquitto.start();
    }

    @Override
    String clientThread() {
        return MqttConnection.THREAD_NAME;
    }

    private static List<Integer> oneTo(int last) {
        return IntStream.rangeClosed(1, last).boxed().toList();
    }

    /** Mosquitto 2.0.11 answers each acknowledgement with another window of messages, so it soon sends all that it has. */
    @ParameterizedTest
    @ValueSource(ints = {1_400, 3_000})
    void aBurstIsReadWithoutLosingTheConnection(int messages) {
        rig.define("from: " + from(topic));
        rig.connect();

        // So that the burst outruns the receiver on any machine.
        var published = new AtomicBoolean();
        rig.beforeStoring = () -> until(published::get);
        publish(topic, numbered(1, messages));
        published.set(true);

        assertThat(rig.upTo(messages)).isEqualTo(oneTo(messages));
        assertThat(rig.status().lastError()).isNull();
    }

    @ParameterizedTest
    @ValueSource(ints = {1_400, 3_000})
    void aBurstThatWaitedAtTheBrokerIsReadOnOneConnection(int messages) {
        rig.define("from: " + from(topic));
        rig.connect();
        rig.leave();
        publish(topic, numbered(1, messages));

        rig.takeUp();

        assertThat(rig.upTo(messages)).isEqualTo(oneTo(messages));
        assertThat(rig.status().lastError()).isNull();
    }

    @Test
    void aBacklogLargerThanTheMemoryForItComesWholeAndInOrder() {
        rig.define("from: " + from(topic));
        rig.connect();
        rig.leave();
        String padding = " ".repeat(8_000);
        publish(topic, numbered(1, 3_000).stream().map(json -> json + padding).toList());

        rig.takeUp();

        assertThat(rig.upTo(3_000)).isEqualTo(oneTo(3_000));
        assertThat(rig.status().lastError()).isNull();
    }

    @Test
    void aBacklogWhoseAcknowledgementsAreLostCountsOnce() throws IOException {
        try (var relay = new Relay("127.0.0.1", mosquitto.port())) {
            rig.define("from: {mqtt: {url: 'tcp://127.0.0.1:%d', topic: %s}}".formatted(relay.port(), topic));
            rig.connect();
            rig.leave();
            publish(topic, numbered(1, 4_000));
            rig.beforeStoring = () -> {
                if (rig.status().messages() >= 1_000) {
                    relay.hold();
                    rig.beforeStoring = () -> {};
                }
            };

            rig.takeUp();
            until(() -> relay.holds(PINGREQ));
            relay.loseClients();
            until(() -> relay.connectionsMade() > 2);
            publish(topic, numbered(4_001, 4_001));

            assertThat(rig.upTo(4_001)).isEqualTo(oneTo(4_001));
            rig.leave();
        }
    }

    /** With no event in the log, nothing can run an action or pass for a sign of life. */
    @Test
    void aRetainedMessageGivesNoEventHoweverOftenItReconnects() throws IOException {
        mosquitto.publish(topic, "{\"n\": 9, \"button\": \"pressed\"}", true);
        try (var older = new OlderBroker(mosquitto)) {
            for (String url : List.of(mosquitto.url(), mosquitto.url(), older.url(), older.url())) {
                rig.define("from: {mqtt: {url: '%s', topic: %s}}".formatted(url, topic));
                rig.connect();
                int marker = rig.decided.size();
                publish(topic, numbered(marker, marker));
                rig.upTo(marker);
                rig.leave();
            }
        }

        rig.define("from: " + from(topic));
        rig.connect();
        mosquitto.publish(topic, "", true);
        mosquitto.publish(topic, "{\"n\": 4, \"button\": \"pressed just now\"}", true);

        assertThat(rig.upTo(4)).containsExactly(0, 1, 2, 3, 4);
        assertThat(rig.rejections.list()).isEmpty();
    }

    @Test
    void aBrokerOfMqtt311KeepsTheSessionAndARedeliveryCountsOnce() throws IOException {
        try (var older = new OlderBroker(mosquitto)) {
            rig.define("from: {mqtt: {url: '%s', topic: %s}}".formatted(older.url(), topic));
            rig.connect();
            rig.storing = Rig.Storing.UNCONFIRMED;
            publish(topic, numbered(1, 1));
            until(() -> rig.failedAttempts.get() > 0);
            rig.leave();

            publish(topic, numbered(1, 2));
            rig.storing = Rig.Storing.WORKS;
            rig.connect();

            assertThat(rig.upTo(2)).containsExactly(1, 1, 2);
            rig.leave();
        }
    }

    @Test
    void aReceiverThatThawsLeavesWhatItHeldToItsSuccessor() {
        rig.define("from: " + from(topic));
        rig.connect();
        rig.storing = Rig.Storing.REFUSED;
        publish(topic, numbered(1, 3));
        rig.awaitProblem();

        rig.thawAmongOthers();
        rig.storing = Rig.Storing.WORKS;
        rig.connect();

        assertThat(rig.upTo(3)).containsExactly(1, 2, 3);
    }

    @Test
    void aResponseTopicWithAWildcardBlocksNothing() {
        rig.define("from: " + from(topic));
        rig.connect();

        mosquitto.publishWith(topic, "{\"n\": 1}", "response-topic answers/#", "user-property a b");
        publish(topic, numbered(2, 2));

        assertThat(rig.upTo(2)).containsExactly(1, 2);
        assertThat(rig.status().lastError()).isNull();
    }

    @Test
    void aMessageWithFaultyPropertiesIsReadOrSetAsideAndAcknowledged() throws IOException {
        try (var broker = new ScriptedBroker(
                "",
                ScriptedBroker.publish(1, "a/+", "00", "{\"n\": 1}"),
                ScriptedBroker.publish(2, "a/b", "027e01", "{\"n\": 2}"),
                ScriptedBroker.publish(3, "a/b", "05080002ff00", "{\"n\": 3}"),
                ScriptedBroker.publish(4, "a/b", "7f", "{\"n\": 4}"),
                ScriptedBroker.publish(5, "a/b", "00", "{\"n\": 5}"))) {
            rig.define("from: {mqtt: {url: '%s', topic: 'a/#'}}".formatted(broker.url()));
            rig.connect();

            assertThat(rig.upTo(5)).containsExactly(1, 2, 3, 5);
            until(() -> broker.acknowledged.equals(oneTo(5)));
            assertThat(rig.rejections.list())
                    .singleElement()
                    .matches(rejection -> rejection.reason().equals("its MQTT properties are damaged"));
        }
    }

    @Test
    void aMessageOverTheLimitFromABrokerOfMqtt311IsSetAside() throws IOException {
        try (var older = new OlderBroker(mosquitto)) {
            rig.define("from: {mqtt: {url: '%s', topic: %s}}".formatted(older.url(), topic));
            rig.connect();

            publish(topic, List.of("x".repeat(17 << 20), "{\"n\": 1}"));

            assertThat(rig.upTo(1)).containsExactly(1);
            until(() -> rig.status().rejected() == 1);
            assertThat(rig.status().lastRejected().reason()).isEqualTo("it is larger than 16 MiB");
            assertThat(rig.status().lastError()).isNull();
            rig.leave();
        }
    }

    @Test
    void theMessagesOfAQueueFilterComeWithoutItsPrefixAndAreRead() throws IOException {
        try (var emqx = new ScriptedBroker("", ScriptedBroker.publish(1, "tele/shed", "00", "{\"n\": 1}"))) {
            rig.define("source: '{topic[1]}', from: {mqtt: {url: '%s', topic: '$queue/tele/+'}}".formatted(emqx.url()));
            rig.connect();

            assertThat(rig.upTo(1)).containsExactly(1);
            assertThat(rig.decided).map(Event::source).containsExactly("shed");
        }
    }

    @Test
    void theStatusSaysHowLongTheBrokerKeepsTheSession() throws IOException {
        String expiresAfterAnHour = "1100000e10";
        try (var broker = new ScriptedBroker(expiresAfterAnHour)) {
            rig.define("from: {mqtt: {url: '%s', topic: a}}".formatted(broker.url()));
            rig.connect();

            until(() -> !rig.status().warnings().isEmpty());
            assertThat(rig.status().warnings())
                    .singleElement()
                    .asString()
                    .endsWith("keeps the session for only 1h, so its messages are lost if Meerkat is away for longer");
        }
    }

    @Test
    void theStatusSaysThatTheBrokerHasLostTheSession() throws IOException {
        rig.define("from: " + from(topic));
        rig.connect();
        publish(topic, numbered(1, 1));
        rig.upTo(1);
        assertThat(rig.status().warnings()).isEmpty();

        mosquitto.stop();
        rig.awaitProblem();
        mosquitto.start();
        rig.awaitConnected();
        publish(topic, numbered(2, 2));

        assertThat(rig.upTo(2)).containsExactly(1, 2);
        assertThat(rig.status().warnings()).singleElement().asString().contains("no longer had Meerkat's session");
    }

    @Test
    void theStatusSaysThatTheBrokerAllowsOnlyQos0(@TempDir Path folder) throws IOException {
        try (var limited = new Mosquitto(folder)) {
            int port = limited.addListener("max_qos 0");
            limited.start();
            rig.define("from: {mqtt: {url: 'tcp://127.0.0.1:%d', topic: a}}".formatted(port));
            rig.connect();

            publish(limited, "a", numbered(1, 1));

            assertThat(rig.upTo(1)).containsExactly(1);
            assertThat(rig.status().problem()).endsWith("only QoS 0, so messages can be lost");
        }
    }

    @Test
    void aBacklogComesWholeOverAWebSocket(@TempDir Path folder) throws IOException {
        try (var broker = new Mosquitto(folder).with("max_queued_messages 10000")) {
            int port = broker.addListener("protocol websockets");
            broker.start();
            rig.define("from: {mqtt: {url: 'ws://127.0.0.1:%d', topic: a}}".formatted(port));
            rig.connect();
            rig.leave();
            publish(broker, "a", numbered(1, 1_500));

            rig.takeUp();

            assertThat(rig.upTo(1_500)).isEqualTo(oneTo(1_500));
            assertThat(rig.status().lastError()).isNull();
            assertThat(rig.status().warnings()).isEmpty();
        }
    }

    @Test
    void wildcardsAndSeveralTopicsNameTheirSources() {
        rig.define("source: '{topic[1]}', from: {mqtt: {url: '%s', topic: ['tele/+/SENSOR', 'zigbee/#']}}"
                .formatted(mosquitto.url()));
        rig.connect();

        mosquitto.publish("tele/shed/STATE", "{\"n\": 9}", false);
        mosquitto.publish("tele/shed/SENSOR", "{\"n\": 1}", false);
        mosquitto.publish("zigbee/door/contact", "{\"n\": 2}", false);

        assertThat(rig.upTo(2)).containsExactly(1, 2);
        assertThat(rig.decided).map(Event::source).containsExactly("shed", "door");
    }

    @Test
    void nothingIsKeptForADeletedInputOrWithQos0() {
        String properties = "from: {mqtt: {url: '%s', topic: %s, clientId: farm-1, qos: %d}}";
        rig.define(properties.formatted(mosquitto.url(), topic, 1));
        rig.connect();
        rig.delete();
        publish(topic, numbered(8, 8));
        rig.define(properties.formatted(mosquitto.url(), topic, 1));
        rig.connect();
        publish(topic, numbered(1, 1));
        rig.upTo(1);

        rig.define(properties.formatted(mosquitto.url(), topic, 0));
        rig.connect();
        rig.leave();
        publish(topic, numbered(9, 9));
        rig.connect();
        publish(topic, numbered(2, 2));

        assertThat(rig.upTo(2)).containsExactly(1, 2);
    }

    @Test
    void largeMessagesHoldTheBrokerBackAndAreAllSetAsideWithTheLimitsName() {
        rig.define("from: " + from(topic));
        rig.connect();
        rig.storing = Rig.Storing.REFUSED;
        publish(topic, Collections.nCopies(14, "{\"text\": \"" + "x".repeat(1 << 20) + "\"}"));
        publish(topic, numbered(1, 1));

        rig.storing = Rig.Storing.WORKS;

        assertThat(rig.upTo(1)).containsExactly(1);
        until(() -> rig.rejections.list().size() == 14);
        assertThat(rig.rejections.list())
                .allMatch(rejection -> rejection.reason().contains("event-size"));
    }

    @Test
    void itLogsInOverTlsAndShowsNoSecret(@TempDir Path folder) throws Exception {
        try (var guarded = new Mosquitto(folder)) {
            String ca = guarded.requireTls("broker.test").replace("\r", "").replace("\n", "\\n");
            guarded.requireLogin("farm", "correct-horse", "#");
            guarded.start();
            rig.environment.put("MEERKAT_SECRET_MQTT", "wrong-horse");
            rig.define(
                    "from: {mqtt: {url: 'ssl://broker.test:%d', topic: a, ca: \"%s\", username: farm, password: '{secret.MQTT}'}}"
                            .formatted(guarded.port(), ca));
            rig.takeUp();
            assertThat(rig.awaitProblem()).endsWith("refused the connection: not authorized");

            rig.environment.put("MEERKAT_SECRET_MQTT", "correct-horse");
            rig.awaitConnected();

            assertThat(rig.status().toString()).doesNotContain("horse");
        }
    }

    @Test
    void aFilterThatWasNarrowedWhileDisconnectedGivesNoSecondCopy() {
        rig.define("from: " + from("'" + topic + "/#'"));
        rig.connect();
        rig.leave();

        rig.define("from: " + from(topic + "/+"));
        rig.connect();
        publish(topic + "/button", numbered(1, 2));

        assertThat(rig.upTo(2)).containsExactly(1, 2);
    }
}
