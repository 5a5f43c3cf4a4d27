package io.meerkat.replication.following;

import io.meerkat.bus.Bus;
import io.meerkat.bus.Topic;
import io.meerkat.host.Host;
import io.meerkat.messages.Message;
import io.meerkat.messages.Wire;
import io.meerkat.replication.cluster.Replica;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets one replica at a time do what goes outward. It comes from {@link Follower#lease}. Thread-safe, and never waits.
 *
 * <p>A claim is a message in the follower's own stream, and the last one wins. So every replica sees the same holder at
 * the same place, and one that reads its own claim has read all that earlier holders published. A holder may act for one
 * period from sending a claim that came back, and a new holder first waits one period, so two never act at once. Only a
 * holder with work to do renews, so an idle site writes nothing.
 */
public final class Lease {
    /** How long a claim is good for. */
    public static final long PERIOD_MILLIS = 2_000;

    private static final Logger LOG = LoggerFactory.getLogger(Lease.class);

    /** Long enough for a claim to come back, and for its sender's next heartbeat to mention it. */
    private static final long CLAIM_PATIENCE_MILLIS = 1_500;

    private final String name;
    private final Topic topic;
    private final Replica replica;
    private final Host host;
    private final Bus bus;
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
    private volatile BooleanSupplier fit = () -> true;
    private volatile boolean following;
    private volatile boolean mine;

    private long mineSince;
    private long validUntil;
    private long sentAt = -PERIOD_MILLIS;
    private long readAt = -PERIOD_MILLIS;
    private long vacantSince;
    private boolean wasHeld;

    Lease(String name, Topic topic, Replica replica, Bus bus) {
        this.name = name;
        this.topic = topic;
        this.replica = replica;
        this.host = replica.host();
        this.bus = bus;
        replica.contribute(draft -> {
            if (isEligible()) {
                draft.leases().put(name, mine || replica.isAlone());
            }
        });
    }

    /** Besides having caught up, the replica must meet this to hold the lease. The test must never wait. */
    public void onlyWhile(BooleanSupplier fit) {
        this.fit = fit;
    }

    /** Run when {@link #isHeld} or {@link #mayAct} may have changed. It must not wait. */
    public void onChange(Runnable listener) {
        listeners.add(listener);
    }

    /** Whether the work is this replica's to do, as far as it has read. */
    public synchronized boolean isHeld() {
        return isEligible() && (replica.isAlone() || (mine && host.elapsed() - mineSince >= PERIOD_MILLIS));
    }

    /**
     * Ask right before each outward step, and only when there is one to take, since asking renews the lease. If a holder
     * is told no, its listeners hear when the renewal is back.
     */
    public synchronized boolean mayAct() {
        if (!isHeld()) {
            return false;
        }
        if (replica.isAlone()) {
            return true;
        }
        long now = host.elapsed();
        if (validUntil - now < PERIOD_MILLIS / 2 && now - sentAt >= PERIOD_MILLIS / 4) {
            claim(now);
        }
        return now < validUntil;
    }

    void read(Message.Claim claim) {
        if (claim.lease().equals(name) && take(claim)) {
            listeners.forEach(Runnable::run);
        }
    }

    private synchronized boolean take(Message.Claim claim) {
        boolean was = mine;
        readAt = host.elapsed();
        mine = claim.replica().equals(replica.id());
        if (mine) {
            validUntil = claim.sentAt() + PERIOD_MILLIS;
            mineSince = was ? mineSince : readAt;
        }
        if (mine != was) {
            LOG.info(mine ? "This replica takes the {} lease" : "Another replica has taken the {} lease", name);
            replica.announce();
        }
        return mine || was;
    }

    /** After a break in the stream, claims may have gone unseen. */
    synchronized void forget() {
        mine = false;
    }

    void following(boolean following) {
        this.following = following;
    }

    /** Claims the lease if nobody has it. Returns how many milliseconds may pass before the next call. */
    long step() {
        boolean changed;
        long pause;
        synchronized (this) {
            long now = host.elapsed();
            if (!isVacant(now)) {
                vacantSince = now;
            } else if (now - sentAt >= CLAIM_PATIENCE_MILLIS
                    && (isFirstInLine() || now - vacantSince >= CLAIM_PATIENCE_MILLIS)) {
                claim(now);
            }
            changed = wasHeld != isHeld();
            wasHeld ^= changed;
            pause = mine && now - mineSince < PERIOD_MILLIS ? mineSince + PERIOD_MILLIS - now : Long.MAX_VALUE;
        }
        if (changed) {
            listeners.forEach(Runnable::run);
        }
        return pause;
    }

    private boolean isEligible() {
        return following && fit.getAsBoolean();
    }

    private boolean isVacant(long now) {
        return !mine
                && !replica.isAlone()
                && isEligible()
                && replica.isSettled()
                && now - readAt >= CLAIM_PATIENCE_MILLIS
                && replica.peers().stream().noneMatch(peer -> peer.leases().getOrDefault(name, false));
    }

    /** Two claims at once are safe, but cost time. */
    private boolean isFirstInLine() {
        return replica.peers().stream()
                .noneMatch(peer ->
                        peer.leases().containsKey(name) && peer.replica().compareTo(replica.id()) < 0);
    }

    private void claim(long now) {
        sentAt = now;
        // Only a claim that comes back counts, so its confirm says nothing more.
        var unused = bus.publish(topic, Wire.encode(new Message.Claim(name, replica.id(), now)));
    }
}
