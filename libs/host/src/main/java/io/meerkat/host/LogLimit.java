package io.meerkat.host;

import java.time.Duration;

/** Keeps a fault that repeats from filling the service's log. Not thread-safe. */
public final class LogLimit {
    private static final int LINES = 10;

    private final Host host;
    private final long periodMillis;
    private long startedAt;
    private int lines;

    /** It allows ten lines in each period. */
    public LogLimit(Host host, Duration period) {
        this.host = host;
        this.periodMillis = period.toMillis();
    }

    /** For lines that say when a connection comes and goes. */
    public static LogLimit forConnection(Host host) {
        return new LogLimit(host, Duration.ofMinutes(10));
    }

    /** Whether a line may be written now. If so, it is counted. */
    public boolean allows() {
        long now = host.elapsed();
        if (lines == 0 || now - startedAt >= periodMillis) {
            startedAt = now;
            lines = 0;
        }
        if (lines == LINES) {
            return false;
        }
        lines++;
        return true;
    }
}
