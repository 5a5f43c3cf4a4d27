package io.meerkat.system.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import io.meerkat.bus.testing.PrivateBroker;
import io.meerkat.connectors.testing.Target;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.TimeoutException;

/** A private RabbitMQ with the consistent-hash exchange {@code readings}, which also gets what is sent to sensors/# by MQTT. */
public final class HashExchange implements AutoCloseable {
    private final int mqttPort = Target.unusedPort();
    private final PrivateBroker broker = PrivateBroker.single(
            "mqtt.listeners.tcp.1 = 127.0.0.1:" + mqttPort, "rabbitmq_consistent_hash_exchange", "rabbitmq_mqtt");
    private final Connection connection;
    private final Channel channel;

    public HashExchange() {
        try {
            var factory = new ConnectionFactory();
            factory.setHost(broker.host());
            factory.setPort(broker.port());
            connection = factory.newConnection();
            channel = connection.createChannel();
            channel.exchangeDeclare("readings", "x-consistent-hash", true);
            channel.exchangeBind("readings", "amq.topic", "sensors.#");
            channel.confirmSelect();
        } catch (IOException | TimeoutException e) {
            broker.close();
            throw new IllegalStateException(e);
        }
    }

    public PrivateBroker broker() {
        return broker;
    }

    public int mqttPort() {
        return mqttPort;
    }

    /** Points definitions that name a broker on the usual port at this one. */
    public String named(String definitions) {
        return definitions.replace("127.0.0.1:5672", broker.address());
    }

    /** Sends each sensor's message, and returns once the broker has them all. */
    public void publish(Map<String, String> bySensor) {
        try {
            for (Map.Entry<String, String> each : bySensor.entrySet()) {
                channel.basicPublish(
                        "readings",
                        "sensors." + each.getKey(),
                        null,
                        each.getValue().getBytes(UTF_8));
            }
            channel.waitForConfirmsOrDie(Deployment.PATIENCE.toMillis());
        } catch (IOException | InterruptedException | TimeoutException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        connection.abort();
        broker.close();
    }
}
