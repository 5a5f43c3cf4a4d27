package io.meerkat.connectors.mqtt;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.meerkat.connectors.core.CallResult.Verdict;
import io.meerkat.connectors.core.Causes;
import io.meerkat.connectors.core.MessageSender;
import io.meerkat.connectors.core.Network;
import io.meerkat.connectors.core.Placeholders;
import io.meerkat.connectors.core.QueuedCaller;
import io.meerkat.connectors.core.SendAttempt;
import io.meerkat.model.definition.MqttBroker;
import io.meerkat.model.definition.MqttCall;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.Semaphore;

/**
 * Publishes for actions and sinks. No message overtakes an earlier one: a timeout does not end the connection, and the
 * next connection has the same client id, so the broker closes the last one before it takes anything more.
 */
public final class MqttCaller extends QueuedCaller<MqttCall, MqttCaller.Message> {
    /** Under what brokers allow in flight, beyond which the client would queue messages past their timeouts. */
    static final int WINDOW = 8;

    private static final int LONGEST_TOPIC_BYTES = 65_535;
    private static final Duration CONNECT_PATIENCE = Duration.ofSeconds(15);

    private final String owner = UUID.randomUUID().toString();

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Message(String topic, byte[] payload, boolean retain, MqttProperties properties) {}

    public MqttCaller(Network network, Duration idleTimeout) {
        super(MqttCall.class, network, idleTimeout);
    }

    @Override
    protected Object serverOf(MqttCall call) {
        return call.broker();
    }

    @Override
    protected String nameOf(MqttCall call) {
        return "the MQTT broker " + call.broker().address();
    }

    @Override
    protected Message prepare(MqttCall call, Placeholders values, String idempotencyKey) {
        return new Message(
                values.name(call.topic(), "topic", LONGEST_TOPIC_BYTES),
                values.body(call.payload(), "payload"),
                call.retain(),
                new MqttProperties(idempotencyKey, Placeholders.typeOf(call.payload()), call.ttl()));
    }

    @Override
    protected MessageSender<Message> connect(MqttCall call) throws IOException, InterruptedException {
        MqttBroker broker = call.broker();
        // The dialer would refuse these too, but only in words.
        var address = network.addressOf(broker.host());
        if (broker.username() != null) {
            network.fill(broker.username(), "username");
        }
        if (broker.password() != null) {
            network.fill(broker.password(), "password");
        }
        var changes = new Semaphore(0);
        MqttConnection connection = new NetworkDialer(
                        new Network(network.environment(), host -> new InetAddress[] {address}))
                .dial(broker, new MqttSession(owner + broker, null, 1), changes::release);
        while (!connection.isOpen()) {
            if (connection.ending().isPresent() || !changes.tryAcquire(CONNECT_PATIENCE.toMillis(), MILLISECONDS)) {
                String why = connection.ending().orElse("cannot be reached: it did not answer");
                connection.close();
                throw new NotConnectedException(why);
            }
        }
        return new Publishing(connection);
    }

    @Override
    protected String describe(Throwable failure) {
        return failure instanceof NotConnectedException own
                ? String.valueOf(own.getMessage())
                : Causes.unreachable(failure);
    }

    /** Its message is safe to show. */
    private static final class NotConnectedException extends IOException {
        private static final long serialVersionUID = 1L;

        NotConnectedException(String why) {
            super(why);
        }
    }

    private static final class Publishing implements MessageSender<Message> {
        private static final long STUCK_NANOS = Duration.ofSeconds(30).toNanos();

        private final MqttConnection connection;
        private final Semaphore window = new Semaphore(WINDOW);
        private long sentAt = System.nanoTime();

        Publishing(MqttConnection connection) {
            this.connection = connection;
        }

        /** A broker that drops messages without a word, and still answers pings, would keep the window shut for good. */
        @Override
        public boolean isOpen() {
            return connection.isOpen() && (window.availablePermits() > 0 || System.nanoTime() - sentAt < STUCK_NANOS);
        }

        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // Every outcome reaches the attempt.
        public void send(Message message, SendAttempt attempt) throws InterruptedException {
            if (!window.tryAcquire(attempt.nanosLeft(), NANOSECONDS)) {
                return;
            }
            if (!connection.isOpen()) {
                attempt.lose(ending());
            }
            if (!attempt.begin()) {
                window.release();
                return;
            }
            sentAt = System.nanoTime();
            connection
                    .publish(message.topic(), message.payload(), message.retain(), message.properties())
                    .whenComplete((refusal, failure) -> {
                        window.release();
                        if (failure == null) {
                            settle(attempt, refusal);
                        } else {
                            attempt.lose(ending() + ", and had not acknowledged the message");
                        }
                    });
        }

        @Override
        public void close() {
            connection.close();
        }

        private String ending() {
            return connection.ending().orElse("is no longer connected");
        }

        /** The refusals are the protocol's reason codes, in words. */
        private static void settle(SendAttempt attempt, String refusal) {
            String what = "refused the message: " + refusal;
            switch (refusal) {
                case "" -> attempt.end(Verdict.SUCCEEDED, "acknowledged the message");
                case "not authorized" -> attempt.end(Verdict.REJECTED, what);
                case "topic name invalid", "payload format invalid", Failures.TOO_LARGE -> attempt.unfit(what);
                default -> attempt.end(Verdict.UNAVAILABLE, what);
            }
        }
    }
}
