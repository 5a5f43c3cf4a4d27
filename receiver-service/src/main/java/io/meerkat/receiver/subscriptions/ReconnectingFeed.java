package io.meerkat.receiver.subscriptions;

import io.meerkat.connectors.core.Backoff;
import io.meerkat.host.Host;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A feed whose client blocks and throws. After any failure it drops the client, and makes another. */
abstract class ReconnectingFeed implements Feed {
    private static final Backoff BACKOFF = new Backoff(Duration.ofMillis(250), Duration.ofSeconds(3));

    /** A connection that fails sooner, as on a message that it cannot take, does not earn a quick return. */
    private static final long STEADY_MILLIS = 10_000;

    /** A failure in Meerkat's own words, which follow the server's name. */
    static final class Refusal extends IOException {
        private static final long serialVersionUID = 1L;

        Refusal(String predicate) {
            super(predicate);
        }
    }

    final Host host;

    private final String server;
    private boolean dialled;
    private long dialAt;
    private int failures;
    private @Nullable String failure;

    ReconnectingFeed(String server, Host host) {
        this.server = server;
        this.host = host;
    }

    abstract void dial() throws IOException;

    /** Looks after the connection, and returns how many milliseconds may pass before the next call. */
    abstract long attend(Ownership standing) throws IOException;

    /** Must quote nothing of the failure, which could hold a secret. */
    abstract String describe(Throwable failure);

    @Override
    public final long step(Ownership standing) {
        if (!dialled && (host.elapsed() < dialAt || standing != Ownership.SURE)) {
            return standing == Ownership.SURE ? dialAt - host.elapsed() : Long.MAX_VALUE;
        }
        try {
            if (!dialled) {
                dialled = true;
                dial();
            }
            long pause = attend(standing);
            failure = isConnected() ? null : failure;
            return pause;
        } catch (IOException | RuntimeException | LinkageError e) {
            fail(e);
            return 0;
        }
    }

    final void fail(Throwable cause) {
        failure = server + " " + (cause instanceof Refusal ? cause.getMessage() : describe(cause));
        failures = host.elapsed() - dialAt >= STEADY_MILLIS ? 1 : failures + 1;
        close();
        dialled = false;
        dialAt = host.elapsed() + BACKOFF.millisAfter(failures);
    }

    @Override
    public final Optional<String> problem() {
        return Optional.ofNullable(failure);
    }
}
