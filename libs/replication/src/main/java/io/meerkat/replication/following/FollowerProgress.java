package io.meerkat.replication.following;

import io.meerkat.bus.Delivery;
import io.meerkat.bus.MessageId;
import io.meerkat.bus.Topic;
import io.meerkat.host.Monitors;
import io.meerkat.replication.cluster.Heartbeat;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** How far a follower has got, for other threads to wait on. Thread-safe. */
final class FollowerProgress {

    private @Nullable Delivery last;
    private boolean caughtUp;
    private boolean ended;

    synchronized void passed(Delivery delivery) {
        last = delivery;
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

    /** The last message that was applied or skipped since the process started. */
    synchronized Optional<Delivery> last() {
        return Optional.ofNullable(last);
    }

    synchronized Heartbeat.Reader describe(Topic topic, Heartbeat.State state) {
        return last == null
                ? new Heartbeat.Reader(topic, state, 0, 0, null)
                : new Heartbeat.Reader(topic, state, last.epoch(), last.offset(), last.lineage());
    }

    synchronized boolean hasPassed(long epoch, long offset) {
        return last != null && (last.epoch() > epoch || (last.epoch() == epoch && last.offset() >= offset));
    }

    synchronized boolean hasPassed(MessageId id) {
        return last != null && last.isAtOrAfter(id);
    }

    /** False if the time runs out, the follower ends or the caller is interrupted first. */
    synchronized boolean await(BooleanSupplier condition, Duration patience) {
        return Monitors.await(this, condition, () -> ended, patience);
    }
}
