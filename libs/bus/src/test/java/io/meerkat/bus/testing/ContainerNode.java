package io.meerkat.bus.testing;

import java.io.IOException;
import java.util.List;
import org.testcontainers.rabbitmq.RabbitMQContainer;

/** RabbitMQ in a container. */
final class ContainerNode implements TestBroker {
    private static final String IMAGE = "rabbitmq:4.2";
    private static final int AMQP_PORT = 5672;

    private final RabbitMQContainer container = new RabbitMQContainer(IMAGE).withExposedPorts(AMQP_PORT);

    ContainerNode() {
        container.setPortBindings(List.of("127.0.0.1::" + AMQP_PORT));
        container.start();
    }

    @Override
    public String host() {
        return container.getHost();
    }

    @Override
    public int port() {
        return container.getAmqpPort();
    }

    // The container itself keeps running, because Docker would give it another port.
    @Override
    public void stop() {
        control("stop_app");
    }

    @Override
    public void restart() {
        stop();
        control("start_app");
    }

    private void control(String command) {
        try {
            var result = container.execInContainer("rabbitmqctl", command);
            if (result.getExitCode() != 0) {
                throw new IOException(result.getStderr());
            }
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException("rabbitmqctl " + command + " failed", e);
        }
    }

    @Override
    public void close() {
        container.stop();
    }

    @Override
    public String toString() {
        return "Testcontainers with " + IMAGE;
    }
}
