package io.meerkat.host;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Waiting on an object's monitor, by the machine's own clock and not a {@link Host}'s. */
public final class Monitors {
    private Monitors() {}

    /**
     * Says whether the condition came true before it became hopeless, the time ran out or the caller was interrupted.
     * The caller holds the monitor.
     */
    public static boolean await(
            Object monitor, BooleanSupplier condition, BooleanSupplier hopeless, Duration patience) {
        long deadline = System.nanoTime() + patience.toNanos();
        try {
            while (!condition.getAsBoolean()) {
                long left = deadline - System.nanoTime();
                if (hopeless.getAsBoolean() || left <= 0) {
                    return false;
                }
                TimeUnit.NANOSECONDS.timedWait(monitor, left);
            }
            return true;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
