package io.meerkat.forwarder.retention;

import io.meerkat.forwarder.history.CompositeHistory;
import io.meerkat.forwarder.sinks.Sinks;
import io.meerkat.host.Host;
import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Removes old composite events from the history, but none that a sink has yet to deliver. Age is counted from arrival, so last
 * year's data that is replayed today is kept as long as any other.
 */
public final class Retention {
    private static final int BATCH_ROWS = 1_000;
    private static final Duration INTERVAL = Duration.ofMinutes(1);

    private final Host host;
    private final CompositeHistory history;
    private final Sinks sinks;
    private final long keptMillis;

    /** The properties under {@code meerkat.history}. */
    @ConfigurationProperties("meerkat.history")
    public record Settings(@DefaultValue("30d") Duration retention) {
        public Settings {
            if (retention.toSeconds() < 1) {
                throw new IllegalArgumentException("meerkat.history.retention must be at least 1s; write it like 30d");
            }
        }
    }

    public Retention(Host host, CompositeHistory history, Sinks sinks, Settings settings) {
        this.host = host;
        this.history = history;
        this.sinks = sinks;
        this.keptMillis = settings.retention().toMillis();
    }

    /** Removes one batch, and returns in how many milliseconds it should be called again. */
    public long prune() {
        if (history.prune(host.wall() - keptMillis, sinks::needs, BATCH_ROWS) == BATCH_ROWS) {
            return 0;
        }
        sinks.forgetDeleted();
        return Math.min(keptMillis, INTERVAL.toMillis());
    }
}
