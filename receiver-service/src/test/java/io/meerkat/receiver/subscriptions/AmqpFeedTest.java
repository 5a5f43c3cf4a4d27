package io.meerkat.receiver.subscriptions;

import static io.meerkat.receiver.subscriptions.Rig.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.GetResponse;
import io.meerkat.bus.testing.PrivateBroker;
import io.meerkat.connectors.amqp.AmqpConnection;
import io.meerkat.connectors.core.Ownership;
import io.meerkat.connectors.testing.Relay;
import io.meerkat.connectors.testing.SelfSigned;
import io.meerkat.connectors.testing.SilentAddress;
import io.meerkat.connectors.testing.Target;
import io.meerkat.model.value.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AmqpFeedTest extends BrokerContract {
    private static final String EXCHANGE = "amq.topic";
    private static final String LOGIN = "username: reader, password: '{secret.AMQP}'";
    private static PrivateBroker broker;
    private static SelfSigned identity;
    private static int tlsPort;

    private boolean withIds = true;

    private interface Work {
        void on(Channel channel) throws Exception;
    }

    @BeforeAll
    static void start(@TempDir Path keys) throws Exception {
        identity = SelfSigned.of("dns:*.farm.test", keys);
        tlsPort = Target.unusedPort();
        broker = PrivateBroker.single("""
                listeners.ssl.1 = 127.0.0.1:%d
                ssl_options.certfile = %s
                ssl_options.keyfile = %s
                ssl_options.verify = verify_none
                """.formatted(
                        tlsPort,
                        Files.writeString(keys.resolve("server.crt"), identity.certificate()),
                        Files.writeString(keys.resolve("server.key"), identity.key())));
        broker.control("eval", """
                rabbit_auth_backend_internal:add_user(<<"reader">>, <<"s3cr3t">>, <<"test">>),
                rabbit_auth_backend_internal:set_permissions(<<"reader">>, <<"/">>, <<"^$">>, <<"^$">>, <<"^topic">>, <<"test">>).""");
    }

    @AfterAll
    static void stop() {
        broker.close();
    }

    private static void with(Work work) throws Exception {
        var factory = new ConnectionFactory();
        factory.setHost(broker.host());
        factory.setPort(broker.port());
        try (Connection connection = factory.newConnection()) {
            work.on(connection.createChannel());
        }
    }

    private static String amqp(String properties) {
        return "{amqp: {url: 'amqp://127.0.0.1:%d', %s}}".formatted(broker.port(), properties);
    }

    @Override
    String from(String topic) {
        return amqp("exchange: " + EXCHANGE + ", routingKey: " + topic);
    }

    @Override
    void publish(String topic, List<String> payloads) throws Exception {
        with(channel -> {
            channel.confirmSelect();
            for (String payload : payloads) {
                var properties = new AMQP.BasicProperties.Builder()
                        .messageId(withIds ? UUID.randomUUID().toString() : null);
                channel.basicPublish(EXCHANGE, topic, properties.build(), payload.getBytes(UTF_8));
            }
            channel.waitForConfirmsOrDie();
        });
    }

    @Override
    void stopServer() {
        broker.stop();
    }

    @Override
    void startServer() {
        broker.restart();
    }

    @Override
    String clientThread() {
        return AmqpConnection.THREAD_NAME;
    }

    @Test
    void aQueueIsAwaitedAndItsDeadLetterExchangeGetsWhatIsUnreadable() throws Exception {
        rig.define("from: " + amqp("queue: " + topic));
        rig.takeUp();
        assertThat(rig.awaitProblem()).endsWith("has no such exchange or queue (404)");
        with(channel -> {
            channel.queueDeclare("dead", true, false, false, Map.of());
            channel.queueDeclare(
                    topic,
                    true,
                    false,
                    false,
                    Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", "dead"));
            channel.queueBind(topic, EXCHANGE, topic);
        });

        publish(topic, List.of("{oops", "{\"n\": 1}"));

        assertThat(rig.upTo(1)).containsExactly(1);
        with(channel -> {
            until(() -> channel.messageCount("dead") == 1);
            GetResponse dead = channel.basicGet("dead", true);
            assertThat(new String(dead.getBody(), UTF_8)).isEqualTo("{oops");
            channel.queueDelete(topic);
        });
        assertThat(rig.awaitProblem()).containsAnyOf("no longer has the queue", "(404)");
    }

    @Test
    void equalReadingsWithNoIdAreNeverTakenForRedeliveries() throws Exception {
        withIds = false;
        rig.define("from: " + from(topic));
        rig.connect();
        publish(topic, numbered(1, 1));
        until(() -> rig.status().messages() == 1);
        rig.storing = Rig.Storing.REFUSED;
        publish(topic, List.of("{\"n\": 1}", "{\"n\": 2}"));
        rig.awaitProblem();

        rig.leave();
        rig.storing = Rig.Storing.WORKS;
        rig.connect();

        assertThat(rig.upTo(2)).containsExactly(1, 1, 2);
    }

    @Test
    void moreThanItCanHoldIsTakenAFewAtATime() throws Exception {
        rig.define("from: " + from(topic));
        rig.connect();
        rig.storing = Rig.Storing.REFUSED;
        publish(topic, Collections.nCopies(22, "{\"text\": \"" + "x".repeat(1 << 20) + "\"}"));
        publish(topic, numbered(1, 1));

        rig.storing = Rig.Storing.WORKS;

        assertThat(rig.upTo(1)).containsExactly(1);
        until(() -> rig.rejections.list().size() == 22);
    }

    @Test
    void aHolderThatIsCutOffLetsGoAndADeletedInputLeavesNoQueue() throws Exception {
        rig.define("from: " + from(topic));
        rig.connect();
        String queue = rig.nameAtServer();

        rig.ownership = Ownership.CUT_OFF;
        with(channel -> until(() -> channel.consumerCount(queue) == 0));
        rig.ownership = Ownership.SURE;
        with(channel -> until(() -> channel.consumerCount(queue) == 1));
        rig.awaitConnected();
        rig.delete();

        assertThatIOException().isThrownBy(() -> with(channel -> channel.queueDeclarePassive(queue)));
        assertThatIOException().isThrownBy(() -> with(channel -> channel.queueDeclarePassive(queue + ".position")));
    }

    @Test
    void aBindingThatWasDroppedWhileDisconnectedIsRemovedEvenIfItsExchangeHasGone() throws Exception {
        with(channel -> channel.exchangeDeclare(topic, "topic"));
        for (String from : List.of(amqp("exchange: " + topic), from(topic))) {
            rig.define("from: " + from);
            rig.connect();
            rig.leave();
        }
        with(channel -> channel.exchangeDelete(topic));

        rig.define("from: " + from(topic + "b"));
        rig.connect();
        publish(topic, numbered(9, 9));
        publish(topic + "b", numbered(1, 1));

        assertThat(rig.upTo(1)).containsExactly(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"own", "classic", "quorum", "stream"})
    void messagesWithNoIdThatWereStoredButNotAcknowledgedCountOnce(String type) throws Exception {
        withIds = false;
        rig.define("from: " + (type.equals("own") ? from(topic) : amqp(declare(type))));
        rig.connect();
        publish(topic, numbered(1, 1));
        until(() -> rig.status().messages() == 1);
        rig.storing = Rig.Storing.UNCONFIRMED;
        publish(topic, List.of("{\"n\": 1}", "{\"n\": 1}", "{\"n\": 2}"));
        until(() -> rig.failedAttempts.get() > 0);
        leaveAndAwaitRelease(type);

        rig.storing = Rig.Storing.WORKS;
        rig.connect();
        publish(topic, numbered(2, 3));

        assertThat(rig.upTo(3)).containsExactly(1, 1, 1, 2, 2, 3);
    }

    @Test
    void messagesWithNoIdWhoseAcknowledgementsWereLostCountOnce() throws Exception {
        withIds = false;
        try (var relay = new Relay(broker.host(), broker.port())) {
            rig.define("from: {amqp: {url: 'amqp://127.0.0.1:%d', exchange: %s, routingKey: %s}}"
                    .formatted(relay.port(), EXCHANGE, topic));
            rig.connect();
            relay.hold();
            for (int sent = 1; sent <= 3; sent++) {
                int count = sent;
                publish(topic, numbered(1, 1));
                until(() -> rig.status().messages() == count);
            }
            relay.cut();
            publish(topic, numbered(1, 2));

            assertThat(rig.upTo(2)).containsExactly(1, 1, 1, 1, 2);
            until(() -> rig.status().messages() == 8);
        }
    }

    @Test
    void aSuccessorThatWaitedItsTurnTakesNoEqualReadingForOneThatWasAcknowledgedMeanwhile() throws Exception {
        withIds = false;
        with(channel -> {
            channel.queueDeclare(topic, true, false, false, Map.of("x-single-active-consumer", true));
            channel.queueBind(topic, EXCHANGE, topic);
        });
        rig.define("from: " + amqp("queue: " + topic));
        rig.connect();
        Subscription predecessor = rig.connectBeside();
        publish(topic, numbered(1, 1));
        until(() -> predecessor.stats.status("old").messages() == 1);
        rig.storing = Rig.Storing.REFUSED;
        publish(topic, numbered(1, 2));
        until(() -> rig.failedAttempts.get() > 0);

        predecessor.leave();
        until(predecessor::closeIfEnded);
        rig.storing = Rig.Storing.WORKS;

        assertThat(rig.upTo(2)).containsExactly(1, 1, 2);
    }

    @Test
    void aStreamStartsAtItsEndAndResumesAfterALostConnectionAndAtAnotherReceiver() throws Exception {
        withIds = false;
        String stream = declare("stream");
        publish(topic, numbered(9, 9));
        try (var relay = new Relay(broker.host(), broker.port())) {
            rig.define("from: {amqp: {url: 'amqp://127.0.0.1:%d', %s}}".formatted(relay.port(), stream));
            rig.connect();
            publish(topic, List.of("{oops", "{\"n\": 1}"));
            until(() -> rig.status().messages() == 2);

            whileDisconnected(relay, numbered(2, 3));
            until(() -> rig.status().messages() == 4);
            rig.leave();
            publish(topic, numbered(4, 1_500));
            rig.connect();
            until(() -> rig.status().messages() >= 1_497);
            rig.leave();
            publish(topic, numbered(1_501, 1_501));
            rig.connect();

            assertThat(rig.upTo(1_501))
                    .isEqualTo(IntStream.rangeClosed(1, 1_501).boxed().toList());
            assertThat(rig.rejections.list()).hasSize(1);
        }
    }

    @Test
    void aStreamResumesEvenBeforeItsFirstMessage() throws Exception {
        rig.define("from: " + amqp(declare("stream")));
        rig.connect();
        rig.leave();
        publish(topic, numbered(1, 2));

        rig.connect();

        assertThat(rig.upTo(2)).containsExactly(1, 2);
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 9})
    void aStreamThatWasMadeAnewIsReadFromItsStartWhetherItIsShorterOrLonger(int last) throws Exception {
        rig.define("from: " + amqp(declare("stream")));
        rig.connect();
        publish(topic, numbered(1, 3));
        until(() -> rig.status().messages() == 3);
        rig.leave();
        with(channel -> channel.queueDelete(topic));
        declare("stream");
        publish(topic, numbered(4, last));

        rig.takeUp();

        assertThat(rig.upTo(last))
                .isEqualTo(IntStream.rangeClosed(1, last).boxed().toList());
    }

    @Test
    void aUserWhoMayOnlyReadStillResumesAStreamAfterALostConnection() throws Exception {
        rig.environment.put("MEERKAT_SECRET_AMQP", "s3cr3t");
        try (var relay = new Relay(broker.host(), broker.port())) {
            rig.define("from: {amqp: {url: 'amqp://127.0.0.1:%d', %s, %s}}"
                    .formatted(relay.port(), declare("stream"), LOGIN));
            rig.connect();
            publish(topic, numbered(1, 1));
            until(() -> rig.status().messages() == 1);

            whileDisconnected(relay, numbered(2, 3));

            assertThat(rig.upTo(3)).containsExactly(1, 2, 3);
            assertThat(rig.status().warnings()).singleElement().asString().contains(rig.nameAtServer() + ".position");
        }
    }

    @Test
    void itLogsInOverTlsAtAHostWithAnUnderscoreWhoseFirstAddressIsDead() throws Exception {
        String queue = declare("classic");
        String ca = "ca: " + Json.write(identity.certificate());
        String from = "from: {amqp: {url: 'amqps://%s:" + tlsPort + "', " + queue + ", " + LOGIN + ", %s}}";
        rig.environment.put("MEERKAT_SECRET_AMQP", "s3cr3t-of-another");
        for (String untrusted :
                List.of(from.formatted("hub_1.farm.test", ""), from.formatted("hub_1.other.test", ca))) {
            rig.define(untrusted);
            rig.takeUp();
            assertThat(rig.awaitProblem()).contains("TLS handshake failed");
        }

        try (var silent = new SilentAddress(tlsPort)) {
            rig.resolver = silent.beforeLoopback();
            rig.define(from.formatted("hub_1.farm.test", ca));
            rig.takeUp();
            assertThat(rig.awaitProblem()).endsWith("refused the username or password");
            rig.environment.put("MEERKAT_SECRET_AMQP", "s3cr3t");
            publish(topic, numbered(1, 1));

            assertThat(rig.upTo(1)).containsExactly(1);
        }
    }

    /** Makes a queue of this type for the test's topic, and returns the property that names it. */
    private String declare(String type) throws Exception {
        with(channel -> {
            channel.queueDeclare(topic, true, false, false, Map.of("x-queue-type", type));
            channel.queueBind(topic, EXCHANGE, topic);
        });
        return "queue: " + topic;
    }

    /** A successor could otherwise get new messages ahead of those that the broker has yet to take back. */
    private void leaveAndAwaitRelease(String type) throws Exception {
        rig.leave();
        if (type.equals("classic") || type.equals("quorum")) {
            with(channel -> until(() -> channel.consumerCount(topic) == 0));
        }
    }

    private void whileDisconnected(Relay relay, List<String> payloads) throws Exception {
        rig.ownership = Ownership.DOUBTFUL;
        relay.cut();
        rig.awaitProblem();
        publish(topic, payloads);
        rig.ownership = Ownership.SURE;
    }
}
