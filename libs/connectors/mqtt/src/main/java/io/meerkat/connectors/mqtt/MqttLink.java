package io.meerkat.connectors.mqtt;

import io.meerkat.connectors.core.Backoff;
import io.meerkat.host.Host;
import io.meerkat.host.LogLimit;
import io.meerkat.model.definition.MqttBroker;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a connection to a broker, dialling again for as long as it takes. Its owner's worker steps it, and tells a new
 * connection from the last by identity. Only {@link #problem} may be called from another thread.
 */
public final class MqttLink implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(MqttLink.class);
    private static final Backoff BACKOFF = new Backoff(Duration.ofMillis(250), Duration.ofSeconds(3));

    /** A connection that ends sooner, as when two clients share a session, does not earn a quick return. */
    private static final long STEADY_MILLIS = 10_000;

    private final MqttConnection.Dialer dialer;
    private final MqttBroker broker;
    private final MqttSession session;
    private final Host host;
    private final Runnable wake;
    private final LogLimit logLimit;

    private volatile @Nullable MqttConnection connection;
    private volatile @Nullable String failure;
    private @Nullable String logged;
    private int failures;
    private long dialAt;

    public MqttLink(MqttConnection.Dialer dialer, MqttBroker broker, MqttSession session, Host host, Runnable wake) {
        this.dialer = dialer;
        this.broker = broker;
        this.session = session;
        this.host = host;
        this.wake = wake;
        this.logLimit = LogLimit.forConnection(host);
    }

    /** Returns how many milliseconds may pass before the next step. {@code mayDial} is asked only when it is time to. */
    public long step(BooleanSupplier mayDial) {
        long now = host.elapsed();
        MqttConnection current = connection;
        if (current == null) {
            if (now < dialAt) {
                return dialAt - now;
            }
            if (mayDial.getAsBoolean()) {
                dialAt = now;
                connection = dialer.dial(broker, session, wake);
            }
            return STEADY_MILLIS;
        }
        String ending = current.ending().orElse(null);
        if (Failures.SPENT.equals(ending)) {
            connection = null;
            return 0;
        }
        if (ending != null) {
            failures = failure == null && now - dialAt >= STEADY_MILLIS ? 1 : failures + 1;
            failure = ending;
            logChange();
            connection = null;
            dialAt = now + BACKOFF.millisAfter(failures);
            return dialAt - now;
        }
        if (current.isOpen()) {
            failure = null;
            logChange();
        }
        return STEADY_MILLIS;
    }

    /** A change that is over the limit is logged later, if it still holds then. */
    private void logChange() {
        String now = failure;
        if (!Objects.equals(now, logged) && logLimit.allows()) {
            logged = now;
            if (now == null) {
                LOG.info(describe("is connected"));
            } else {
                LOG.warn("{}; trying again until it works", describe(now));
            }
        }
    }

    /** The connection, while it is open. */
    public Optional<MqttConnection> open() {
        return Optional.ofNullable(connection).filter(MqttConnection::isOpen);
    }

    /** Whether the connection has a message. One that has ended keeps its messages until the next step. */
    public boolean hasMessages() {
        return Optional.ofNullable(connection)
                .filter(MqttConnection::hasMessages)
                .isPresent();
    }

    public Optional<MqttMessage> poll() {
        return Optional.ofNullable(connection).flatMap(MqttConnection::poll);
    }

    /** Names the broker and what is wrong with it. */
    public Optional<String> problem() {
        return Optional.ofNullable(failure)
                .or(() -> open().flatMap(MqttConnection::trouble))
                .map(this::describe);
    }

    /** A sentence about the broker. */
    public String describe(String predicate) {
        return "the MQTT broker " + broker.address() + " " + predicate;
    }

    @Override
    public void close() {
        Optional.ofNullable(connection).ifPresent(MqttConnection::close);
        connection = null;
    }
}
