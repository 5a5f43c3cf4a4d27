package io.meerkat.support.messaging;

import io.meerkat.bus.Delivery;
import io.meerkat.bus.Lineage;
import io.meerkat.bus.Topic;
import io.meerkat.support.cluster.Presence;
import io.meerkat.support.host.Monitors;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** How far a follower has got, for other threads to wait on. Thread-safe. */
final class Progress {
    private long epoch = Long.MIN_VALUE;
    private long offset;
    private @Nullable Lineage lineage;
    private boolean caughtUp;
    private boolean ended;

    synchronized void passed(Delivery delivery) {
        epoch = delivery.epoch();
        offset = delivery.offset();
        lineage = delivery.lineage();
        notifyAll();
    }

    synchronized void caughtUp(boolean now) {
        caughtUp = now;
        notifyAll();
    }

    synchronized void end() {
        ended = true;
        notifyAll();
    }

    synchronized boolean isCaughtUp() {
        return caughtUp;
    }

    synchronized @Nullable Lineage lineage() {
        return lineage;
    }

    synchronized Presence.Reader describe(Topic topic, Presence.State state) {
        return new Presence.Reader(topic, state, lineage == null ? 0 : epoch, offset, lineage);
    }

    synchronized boolean hasPassed(long wantedEpoch, long wantedOffset) {
        return epoch > wantedEpoch || (epoch == wantedEpoch && offset >= wantedOffset);
    }

    /** False if the time runs out, the follower ends or the caller is interrupted first. */
    synchronized boolean await(BooleanSupplier condition, Duration patience) {
        return Monitors.await(this, condition, () -> ended, patience);
    }
}
