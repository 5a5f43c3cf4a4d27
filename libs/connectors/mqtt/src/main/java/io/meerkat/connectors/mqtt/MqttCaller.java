package io.meerkat.connectors.mqtt;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.meerkat.connectors.core.CallResult.Verdict;
import io.meerkat.connectors.core.MessageSender;
import io.meerkat.connectors.core.Network;
import io.meerkat.connectors.core.Placeholders;
import io.meerkat.connectors.core.QueuedCaller;
import io.meerkat.connectors.core.SendAttempt;
import io.meerkat.model.definition.MqttCall;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Semaphore;

/**
 * Publishes for actions and sinks. No message overtakes an earlier one: a timeout does not end the connection, and the
 * next connection has the same client id, so the broker closes the last one before it takes anything more.
 */
public final class MqttCaller extends QueuedCaller<MqttCall, Publication> {
    /**
     * This is less than brokers allow in flight. Beyond their limit, the connection would queue messages past their
     * timeouts.
     */
    static final int WINDOW = 8;

    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(15);

    private final String owner = UUID.randomUUID().toString();

    public MqttCaller(Network network, Duration idleTimeout) {
        super(MqttCall.class, network, idleTimeout);
    }

    @Override
    protected Object serverOf(MqttCall call) {
        return call.broker();
    }

    @Override
    protected String nameOf(MqttCall call) {
        return MqttLink.nameOf(call.broker());
    }

    @Override
    protected Publication prepare(MqttCall call, Placeholders values, String idempotencyKey) {
        return new Publication(
                values.name(call.topic(), "topic", BrokerLimits.LONGEST_TOPIC_BYTES),
                values.body(call.payload(), "payload"),
                call.retain(),
                idempotencyKey,
                Placeholders.typeOf(call.payload()),
                call.ttl());
    }

    @Override
    protected MessageSender<Publication> connect(MqttCall call) throws IOException, InterruptedException {
        var session = new MqttSession(owner + call.broker(), null, 1);
        MqttConnection connection = MqttConnection.dial(network, call.broker(), session, () -> {});
        connection.awaitOpen(CONNECT_TIMEOUT);
        return new MqttSender(connection);
    }

    @Override
    protected String describe(Throwable failure) {
        return MqttFailures.describe(failure);
    }

    private static final class MqttSender implements MessageSender<Publication> {
        private static final long STUCK_NANOS = Duration.ofSeconds(30).toNanos();

        private final MqttConnection connection;
        private final Semaphore window = new Semaphore(WINDOW);
        private long sentAt = System.nanoTime();

        MqttSender(MqttConnection connection) {
            this.connection = connection;
        }

        /** A broker that drops messages without a word, and still answers pings, would keep the window shut for good. */
        @Override
        public boolean isOpen() {
            return connection.isOpen() && (window.availablePermits() > 0 || System.nanoTime() - sentAt < STUCK_NANOS);
        }

        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // Every outcome reaches the attempt.
        public void send(Publication message, SendAttempt attempt) throws InterruptedException {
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
            connection.publish(message).whenComplete((refusal, failure) -> {
                window.release();
                if (failure == null) {
                    settle(attempt, refusal, connection.limits().flatMap(limits -> limits.risk(message)));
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
            return connection.ending().orElse(MqttFailures.LOST);
        }

        /** The refusals are the protocol's reason codes, in words. */
        private static void settle(SendAttempt attempt, String refusal, Optional<String> risk) {
            String what = "refused the message: " + refusal;
            switch (refusal) {
                case "" ->
                    attempt.end(
                            Verdict.SUCCEEDED,
                            risk.map(words -> "has the message, but " + words).orElse("acknowledged the message"));
                case "not authorized" -> attempt.end(Verdict.REJECTED, what);
                case "topic name invalid", "payload format invalid", MqttFailures.TOO_LARGE -> attempt.unfit(what);
                default -> attempt.end(Verdict.UNAVAILABLE, what);
            }
        }
    }
}
