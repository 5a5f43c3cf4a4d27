package io.meerkat.replication.following;

import io.meerkat.bus.Delivery;
import io.meerkat.bus.Lineage;
import io.meerkat.bus.Topic;
import io.meerkat.host.Monitors;
import io.meerkat.replication.cluster.Heartbeat;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** How far a follower has got, for other threads to wait on. Thread-safe. */
final class FollowerProgress {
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

    synchronized Heartbeat.Reader describe(Topic topic, Heartbeat.State state) {
        return new Heartbeat.Reader(topic, state, lineage == null ? 0 : epoch, offset, lineage);
    }

    synchronized boolean hasPassed(long wantedEpoch, long wantedOffset) {
        return epoch > wantedEpoch || (epoch == wantedEpoch && offset >= wantedOffset);
    }

    /** False if the time runs out, the follower ends or the caller is interrupted first. */
    synchronized boolean await(BooleanSupplier condition, Duration patience) {
        return Monitors.await(this, condition, () -> ended, patience);
    }
}
