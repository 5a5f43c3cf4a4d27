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
import io.meerkat.bus.testing.TestBroker;
import io.meerkat.connectors.amqp.AmqpConnection;
import io.meerkat.connectors.core.Ownership;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class AmqpFeedTest extends BrokerContract {
    private static final String EXCHANGE = "amq.topic";
    private static TestBroker broker;

    private boolean withIds = true;

    private interface Work {
        void on(Channel channel) throws Exception;
    }

    @BeforeAll
    static void start() {
        broker = TestBroker.start();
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
}
