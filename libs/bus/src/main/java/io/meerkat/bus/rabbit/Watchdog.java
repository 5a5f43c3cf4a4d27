package io.meerkat.bus.rabbit;

import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * Tells a subscription that has stopped working from a topic that is idle. It has stopped if this process published a
 * message after the last one arrived, that was confirmed, and still nothing comes. Only the subscription's thread uses
 * it.
 */
final class Watchdog {
    private final LongSupplier newestStored;
    private final LongSupplier nanoClock;
    private final long graceNanos;
    private boolean suspicious;
    private long suspectedAtNanos;

    /** Takes the time at which the newest confirmed message was published. */
    Watchdog(LongSupplier newestStored, LongSupplier nanoClock, Duration grace) {
        this.newestStored = newestStored;
        this.nanoClock = nanoClock;
        this.graceNanos = grace.toNanos();
    }

    boolean hasStalled(long heardAtNanos) {
        long now = nanoClock.getAsLong();
        if (!suspicious || heardAtNanos - suspectedAtNanos > 0) {
            suspicious = newestStored.getAsLong() - heardAtNanos > 0;
            suspectedAtNanos = now;
        }
        return suspicious && now - suspectedAtNanos >= graceNanos;
    }
}
