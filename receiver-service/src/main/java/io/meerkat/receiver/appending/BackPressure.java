package io.meerkat.receiver.appending;

import io.meerkat.bus.Delivery;
import io.meerkat.host.LogLimit;
import io.meerkat.replication.cluster.Heartbeat;
import io.meerkat.replication.cluster.Heartbeat.State;
import io.meerkat.replication.cluster.Replica;
import io.meerkat.replication.following.Follower;
import io.meerkat.replication.following.Followers;
import java.time.Duration;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Slows senders while even the most advanced decider is far behind the log. Thread-safe, and never waits.
 *
 * <p>During such an overload, the log may grow by half of what that decider reads. So the backlog shrinks and retention
 * cannot overtake it, and yet senders are not shut out meanwhile. A decider that catches up quickly, as after a
 * restart, allows more than senders use. If no decider is running there is nobody to wait for, and everything is
 * admitted.
 */
public final class BackPressure {
    static final String REASON = "the deciders are behind the log, so senders are slowed until they have caught up";

    private static final Logger LOG = LoggerFactory.getLogger(BackPressure.class);
    private static final String DECIDER = "decider.engine";
    private static final long MOST_DELAY_MILLIS = 10_000;
    private static final long MOST_UNREAD_BYTES = LogGrowth.REMEMBERED_BYTES / 4;

    /** How much an overload admits before the decider has read anything. It is some seconds of ordinary traffic. */
    private static final long ADVANCE_BYTES = 1 << 20;

    /** How many bytes the log had, and how many of them the decider had read, as an overload began. */
    private record Overload(long logged, long read) {}

    private final Replica replica;
    private final Followers followers;
    private final long mostUnread;
    private final LogGrowth log = new LogGrowth();
    private final LogLimit logLimit;
    private @Nullable Overload overload;
    private long read;

    /** It knows nothing of the log but what {@link #onLogged} is given. */
    public BackPressure(Replica replica, Followers followers, long retentionBytes) {
        this.replica = replica;
        this.followers = followers;
        this.mostUnread = Math.max(ADVANCE_BYTES, Math.min(MOST_UNREAD_BYTES, retentionBytes / 4));
        this.logLimit = new LogLimit(replica.host(), Duration.ofMinutes(10));
        replica.watch(this::problem);
    }

    /** Takes each message of the log, from a reader that keeps up with it. */
    public synchronized void onLogged(Delivery delivery) {
        if (log.add(delivery, replica.host().elapsed())) {
            review();
        }
    }

    /** One sender may take only half of what is left, so a large upload leaves room for the sensors beside it. */
    synchronized boolean admits(long bytes) {
        review();
        return overload == null
                || 2 * bytes <= ADVANCE_BYTES + (read - overload.read()) / 2 - (log.bytes() - overload.logged());
    }

    /** Whether even events that were accepted earlier, and wait in the spool, must stay out of the log for now. */
    synchronized boolean isLogFull() {
        review();
        // After an outage the spool is sent at once, before any decider can have been heard.
        return (overload != null || !replica.isSettled()) && log.bytes() - read > 2 * mostUnread;
    }

    private synchronized Optional<String> problem() {
        review();
        return overload == null ? Optional.empty() : Optional.of(REASON);
    }

    private void review() {
        Heartbeat.Reader decider = leadingDecider().orElse(null);
        if (decider == null) {
            overload = null;
            return;
        }
        read = log.bytesUpTo(decider);
        // One that has just started is behind by as long as it was away, which says nothing about its speed.
        boolean slow = decider.state() == State.FOLLOWING
                && log.waitOf(decider, replica.host().elapsed()) > MOST_DELAY_MILLIS;
        if (!slow && log.bytes() - read <= mostUnread) {
            overload = null;
        } else if (overload == null || read < overload.read()) {
            overload = new Overload(log.bytes(), read);
            if (logLimit.allows()) {
                LOG.warn("The deciders are {} KiB behind the log, so senders are slowed", (log.bytes() - read) >> 10);
            }
        }
    }

    /** A decider in this process sends it no heartbeats. */
    private Optional<Heartbeat.Reader> leadingDecider() {
        Stream<Heartbeat.Reader> own = followers.all().stream()
                .filter(follower -> follower.name().equals(DECIDER))
                .map(Follower::describe);
        Stream<Heartbeat.Reader> others =
                replica.peers().stream().map(peer -> peer.readers().get(DECIDER));
        return Stream.concat(own, others)
                .filter(Objects::nonNull)
                .filter(reader -> reader.state() == State.FOLLOWING || reader.state() == State.CATCHING_UP)
                .max(Comparator.comparingLong(Heartbeat.Reader::epoch).thenComparingLong(Heartbeat.Reader::offset));
    }
}
