package io.meerkat.producer.acting;

import io.meerkat.host.Host;

/**
 * Tells when thousands of FINALs are coming back to back. An urgent call may be right behind them in the stream, so for a short
 * while the processor goes to reading, and work that can wait does. Thread-safe.
 */
final class BurstDetector {
    /** A longer pause between two messages ends a burst. */
    static final long GAP_MILLIS = 100;

    private static final int LEAST_FINALS = 2_000;
    private static final long LONGEST_MILLIS = 2_000;

    private final Host host;
    private long startedAt;
    private long lastAt;
    private long finals;

    BurstDetector(Host host) {
        this.host = host;
    }

    synchronized void read(int more) {
        long now = host.elapsed();
        if (now - lastAt > GAP_MILLIS) {
            startedAt = now;
            finals = 0;
        }
        lastAt = now;
        finals += more;
    }

    synchronized boolean isUnderWay() {
        long now = host.elapsed();
        return finals >= LEAST_FINALS && now - lastAt <= GAP_MILLIS && now - startedAt < LONGEST_MILLIS;
    }
}
