package io.meerkat.connectors.mqtt;

import static io.meerkat.host.testing.Waiting.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.meerkat.connectors.core.Network;
import io.meerkat.connectors.testing.mqtt.Mosquitto;
import io.meerkat.host.Host;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.ModelDefinition;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Against a real Mosquitto. Every host name leads to the loopback address. */
class MqttLinkTest {
    private static final String PASSWORD = "correct-horse";
    private static final MqttSession LISTENING = new MqttSession("listening", "in/#", 1);

    private final Map<String, String> environment = new ConcurrentHashMap<>();
    private final List<MqttLink> links = new ArrayList<>();
    private Network.Resolver resolver = host -> new InetAddress[] {InetAddress.getLoopbackAddress()};
    private Mosquitto mosquitto;

    @BeforeEach
    void prepare(@TempDir Path folder) throws IOException {
        mosquitto = new Mosquitto(folder);
    }

    @AfterEach
    void everyThreadEndsWithItsConnection() {
        links.forEach(MqttLink::close);
        try {
            until(() -> Thread.getAllStackTraces().keySet().stream()
                    .noneMatch(thread -> thread.getName().equals(MqttConnection.THREAD_NAME)));
        } finally {
            mosquitto.close();
        }
    }

    private static void until(Callable<Boolean> condition) {
        await().atMost(PATIENCE)
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(10))
                .until(condition);
    }

    private MqttLink link(Map<String, String> properties) {
        return link(properties, LISTENING);
    }

    private MqttLink link(Map<String, String> properties, MqttSession session) {
        Map<String, String> mqtt = new HashMap<>(properties);
        mqtt.put("subscribe", "in/#");
        var model = (ModelDefinition)
                Definition.parse(Map.of("kind", "model", "name", "m", "type", "t", "features", "f", "mqtt", mqtt));
        var network = new Network(environment::get, resolver);
        links.add(new MqttLink(network, model.mqtt().broker(), session, Host.SYSTEM, () -> {}));
        return links.get(links.size() - 1);
    }

    /** The broker answers in order, so the subscription stands once a message has been taken. */
    private static MqttConnection opened(MqttLink link) {
        until(() -> link.keepConnected(() -> true) > 0
                && link.open().isPresent()
                && link.problem().isEmpty());
        MqttConnection connection = link.open().orElseThrow();
        assertThat(connection.publish("in/own", new byte[1], false).join()).isEmpty();
        return connection;
    }

    private static String problem(MqttLink link) {
        until(() -> link.keepConnected(() -> true) > 0 && link.problem().isPresent());
        return link.problem().orElseThrow();
    }

    private static ReceivedMessage next(MqttConnection connection) {
        List<ReceivedMessage> taken = new ArrayList<>();
        until(() -> connection.poll().map(taken::add).orElse(false));
        return taken.get(0);
    }

    @Test
    void whatIsNotAcknowledgedGoesToWhoeverTakesTheSessionNext() throws IOException {
        mosquitto.start().publish("in/old", "0", true);
        MqttLink first = link(Map.of("url", mosquitto.url()));
        MqttConnection connection = opened(first);
        ReceivedMessage old = next(connection);
        old.acknowledge().run();
        mosquitto.publish("in/unsafe", "1", true);
        ReceivedMessage unsafe = next(connection);
        first.close();
        mosquitto.publish("in/meanwhile", "2", false);

        connection = opened(link(Map.of("url", mosquitto.url())));
        unsafe.acknowledge().run();
        ReceivedMessage again = next(connection);
        assertThat(connection.poll()).as("the window is one").isEmpty();
        again.acknowledge().run();

        assertThat(List.of(old, unsafe, again, next(connection)))
                .map(message -> message.topic() + " " + message.retained())
                .containsExactly("in/old true", "in/unsafe false", "in/unsafe false", "in/meanwhile false");
    }

    @Test
    void aBurstComesInOrderThroughAWindowOfOne() throws IOException {
        mosquitto.start();
        MqttLink link = link(Map.of("url", mosquitto.url()));
        MqttConnection connection = opened(link);
        List<String> topics = IntStream.range(0, 30).mapToObj(i -> "in/" + i).toList();
        topics.forEach(topic -> mosquitto.publish(topic, "1", false));

        for (String topic : topics) {
            ReceivedMessage message = next(connection);
            assertThat(message.topic()).isEqualTo(topic);
            assertThat(connection.poll()).isEmpty();
            message.acknowledge().run();
        }
    }

    @Test
    void aMessageOneByteOverTheSizeLimitDoesNotHoldUpThoseBehindIt() throws IOException {
        Map<String, String> broker = Map.of("url", mosquitto.start().url());
        MqttConnection sender = opened(link(broker, new MqttSession("sending", null, 1)));
        MqttConnection connection = opened(link(broker));
        int fits = Packets.MAX_BYTES - 10 - "in/large".length();

        for (int size = fits; size <= fits + 1; size++) {
            assertThat(sender.publish("in/large", new byte[size], false).join()).isEmpty();
        }
        mosquitto.publish("in/small", "1", false);

        ReceivedMessage message = next(connection);
        assertThat(message.payload().length).isEqualTo(fits);
        while (message.topic().equals("in/large")) {
            message.acknowledge().run();
            message = next(connection);
        }
        assertThat(connection.ending()).isEmpty();
    }

    @Test
    void aBrokerThatIsAwayIsNamedUntilItIsBack() throws IOException {
        MqttLink link = link(Map.of("url", mosquitto.url()));
        assertThat(problem(link)).isEqualTo("the MQTT broker 127.0.0.1:%d cannot be reached", mosquitto.port());
        mosquitto.start();
        MqttConnection before = opened(link);

        mosquitto.stop();
        CompletableFuture<String> lost = before.publish("out", new byte[1], true);
        assertThat(problem(link)).contains("is no longer connected");
        assertThat(lost).failsWithin(PATIENCE);
        mosquitto.start();
        MqttConnection after = opened(link);
        mosquitto.publish("in/new", "1", false);

        assertThat(next(after).topic()).isEqualTo("in/new");
    }

    @Test
    void tlsAndThePasswordMustBothBeRightAndNoSecretIsShown() throws Exception {
        String ca = mosquitto.requireTls("broker.test");
        mosquitto.requireLogin("farm", PASSWORD, "in/#");
        mosquitto.start();
        String url = "ssl://broker.test:" + mosquitto.port();
        Map<String, String> right = Map.of("url", url, "ca", ca, "username", "farm", "password", "{secret.MQTT}");

        assertThat(problem(link(right))).endsWith("set the environment variable MEERKAT_SECRET_MQTT");
        environment.put("MEERKAT_SECRET_MQTT", "wrong-" + PASSWORD);
        assertThat(problem(link(right))).endsWith(" refused the connection: not authorized");
        assertThat(problem(link(Map.of("url", url)))).contains("TLS handshake failed");
        assertThat(problem(link(Map.of("url", url.replace("broker", "other"), "ca", ca))))
                .contains("TLS handshake failed");
        assertThat(problem(link(Map.of("url", mosquitto.url())))).contains("cannot be reached");

        environment.put("MEERKAT_SECRET_MQTT", PASSWORD + "\n");
        MqttConnection connection = opened(link(right));
        assertThat(connection.publish("elsewhere", new byte[1], true).join()).isEqualTo("not authorized");
        assertThat(connection.publish("in/" + "x".repeat(70_000), new byte[1], true))
                .isCompletedWithValue("the topic is empty or too long");
        assertThat(connection.isOpen()).isTrue();
    }

    @Test
    void aNameWithALinkLocalAddressIsRefusedBeforeAnyConnection() {
        resolver = host -> InetAddress.getAllByName("169.254.7.7");

        // The secret is missing too, so that even without the guard nothing would be dialled.
        MqttLink link = link(Map.of("url", "tcp://inner.test", "username", "{secret.UNSET}"));

        assertThat(problem(link)).endsWith("inner.test has a link-local address, which Meerkat never calls");
    }
}
