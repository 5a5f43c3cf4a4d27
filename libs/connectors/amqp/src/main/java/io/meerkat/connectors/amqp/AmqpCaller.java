package io.meerkat.connectors.amqp;

import com.rabbitmq.client.AMQP;
import io.meerkat.connectors.core.MessageSender;
import io.meerkat.connectors.core.Network;
import io.meerkat.connectors.core.Placeholders;
import io.meerkat.connectors.core.QueuedCaller;
import io.meerkat.connectors.core.SendAttempt;
import io.meerkat.model.call.RoutingKeys;
import io.meerkat.model.definition.AmqpCall;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/**
 * Publishes for actions and sinks. Each exchange has one channel, since a channel keeps its messages in order and is
 * closed by the first that the broker refuses. A timeout ends neither, so no later message overtakes that one.
 */
public final class AmqpCaller extends QueuedCaller<AmqpCall, AmqpCaller.OutgoingMessage> {
    /** The broker returns the whole of a message that reaches no queue, so the client must accept one this large. */
    private static final int MAX_RETURN_BYTES = 64 << 20;

    private static final int PERSISTENT = 2;

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record OutgoingMessage(String exchange, String routingKey, AMQP.BasicProperties properties, byte[] body) {}

    public AmqpCaller(Network network, Duration idleTimeout) {
        super(AmqpCall.class, network, idleTimeout);
    }

    @Override
    protected Object serverOf(AmqpCall call) {
        return call.broker();
    }

    @Override
    protected String nameOf(AmqpCall call) {
        return AmqpConnection.nameOf(call.broker());
    }

    @Override
    protected OutgoingMessage prepare(AmqpCall call, Placeholders values, String idempotencyKey) {
        return new OutgoingMessage(
                call.exchange(),
                values.name(call.routingKey(), "routing key", RoutingKeys.LONGEST_AMQP_BYTES),
                new AMQP.BasicProperties.Builder()
                        .messageId(idempotencyKey)
                        .contentType(Placeholders.typeOf(call.payload()))
                        .deliveryMode(PERSISTENT)
                        .expiration(
                                call.ttl() == null
                                        ? null
                                        : Long.toString(call.ttl().toMillis()))
                        .build(),
                values.body(call.payload(), "payload"));
    }

    @Override
    protected MessageSender<OutgoingMessage> connect(AmqpCall call) throws IOException {
        return new AmqpSender(new AmqpConnection(call.broker(), network, "meerkat-output", MAX_RETURN_BYTES));
    }

    @Override
    protected String describe(Throwable failure) {
        return AmqpConnection.describe(failure);
    }

    private static final class AmqpSender implements MessageSender<OutgoingMessage> {
        private final AmqpConnection connection;
        private final Map<String, ConfirmedChannel> channels = new HashMap<>();

        AmqpSender(AmqpConnection connection) {
            this.connection = connection;
        }

        @Override
        public boolean isOpen() {
            return connection.connection().isOpen();
        }

        @Override
        public void send(OutgoingMessage message, SendAttempt attempt) throws IOException {
            ConfirmedChannel channel = channels.get(message.exchange());
            while (channel == null || !channel.isOpen() || !channel.publish(message, attempt)) {
                channel = new ConfirmedChannel(connection.connection());
                channels.put(message.exchange(), channel);
            }
        }

        @Override
        public void close() {
            connection.close();
        }
    }
}
