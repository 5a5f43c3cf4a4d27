package io.meerkat.connectors.core;

import io.meerkat.host.Host;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a connection to a server for as long as it is stepped. After any failure it drops the connection, pauses, and
 * makes another. Only {@link #problem} may be called from a thread other than the one that steps it.
 */
public abstract class ReconnectingClient {
    private static final Backoff BACKOFF = new Backoff(Duration.ofMillis(250), Duration.ofSeconds(3));

    /** A connection that fails sooner than this, as when two clients share a session, does not reset the back-off. */
    private static final long STEADY_MILLIS = 10_000;

    protected final Host host;
    private final String server;
    private boolean started;
    private long connectAt;
    private int failures;
    private volatile @Nullable String failure;

    /** {@code server} names the server for people, such as "the MQTT broker barn:1883". */
    protected ReconnectingClient(String server, Host host) {
        this.server = server;
        this.host = host;
    }

    /** Makes a connection, or starts to. */
    protected abstract void connect() throws IOException;

    /** Throws if the connection has failed. Otherwise returns how many milliseconds may pass before the next call. */
    protected abstract long maintain() throws IOException;

    /** Says why the connection failed, in words that follow the server's name and hold no secret. */
    protected abstract String describe(Throwable failure);

    public abstract boolean isConnected();

    public abstract void close();

    /**
     * Returns how many milliseconds may pass before the next call. {@code mayConnect} is asked only when a new
     * connection is due.
     */
    public final long keepConnected(BooleanSupplier mayConnect) {
        try {
            if (!started) {
                long now = host.elapsed();
                if (now < connectAt || !mayConnect.getAsBoolean()) {
                    return now < connectAt ? connectAt - now : STEADY_MILLIS;
                }
                started = true;
                connectAt = now;
                connect();
            }
            long pause = maintain();
            if (isConnected()) {
                failure = null;
            }
            return pause;
        } catch (IOException | RuntimeException | LinkageError e) {
            return fail(e);
        }
    }

    /** Says what is wrong, in a sentence that names the server. */
    public Optional<String> problem() {
        return Optional.ofNullable(failure);
    }

    /** Makes a sentence about the server. */
    public final String about(String predicate) {
        return server + " " + predicate;
    }

    /** Drops a connection that has not failed. The next step makes another. */
    protected final void reconnectAtOnce() {
        close();
        started = false;
    }

    /** Drops the connection, and returns how many milliseconds will pass before the next is made. */
    protected final long fail(Throwable cause) {
        failures = failure == null && host.elapsed() - connectAt >= STEADY_MILLIS ? 1 : failures + 1;
        failure = about(describe(cause));
        close();
        started = false;
        long pause = BACKOFF.millisAfter(failures);
        connectAt = host.elapsed() + pause;
        return pause;
    }
}
