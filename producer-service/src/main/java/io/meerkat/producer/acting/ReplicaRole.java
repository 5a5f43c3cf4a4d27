package io.meerkat.producer.acting;

import io.meerkat.bus.Bus;
import io.meerkat.producer.backlog.BacklogJournal;
import io.meerkat.replication.cluster.Replica;
import io.meerkat.replication.following.Lease;
import java.time.Duration;
import java.util.Set;

/** Who this replica is, and what it may do at the moment. Thread-safe. */
final class ReplicaRole {
    static final String LEASE = "producer";

    /** In a heartbeat, says that the replica is stopping or has no disk, so that no peer should count on it. */
    private static final String IMPAIRED = "producer.impaired";

    /**
     * Two replicas that stop together need this long to hear of each other. Otherwise each would count on the other to
     * take over.
     */
    private static final long NOTICE_MILLIS = 600;

    /** The end of the drain that is kept for the calls of {@code finally}. */
    private static final long LAST_CALLS_MILLIS = 3_000;

    private static final long NEVER = Long.MAX_VALUE;

    private final Replica replica;
    private final Bus bus;
    private final Lease lease;
    private final BacklogJournal journal;
    private final long drainMillis;
    private final String name;
    private volatile Set<String> lives = Set.of();
    private volatile long stoppingSince = NEVER;
    private volatile ScriptContext.Exit exit = ScriptContext.Exit.NONE;

    ReplicaRole(Replica replica, Bus bus, Lease lease, BacklogJournal journal, Duration drain) {
        this.replica = replica;
        this.bus = bus;
        this.lease = lease;
        this.journal = journal;
        this.drainMillis = drain.toMillis();
        this.name = replica.self().name();
        replica.contribute(draft -> {
            if (isStopping() || hasNoDisk()) {
                draft.facts().put(IMPAIRED, "");
            }
        });
    }

    String id() {
        return replica.id();
    }

    String name() {
        return name;
    }

    long elapsed() {
        return replica.host().elapsed();
    }

    void setLives(Set<String> ids) {
        lives = Set.copyOf(ids);
    }

    /** Whether the id is this process's, or that of an earlier one with the same data folder. */
    boolean isMine(String replicaId) {
        return lives.contains(replicaId);
    }

    /** Whether another replica that has started a call is still there to tell how it ends. */
    boolean mayStillReport(String replicaId) {
        return !isMine(replicaId) && !replica.isGone(replicaId);
    }

    /**
     * Whether this is the only producer there can be, so that nothing has to be read back from the stream before it
     * counts.
     */
    boolean isAlone() {
        return replica.isAlone();
    }

    boolean isCutOff() {
        return !isAlone() && (bus.outage().isPresent() || !replica.isSettled());
    }

    boolean hasNoDisk() {
        return journal.failure().isPresent();
    }

    /** A replica whose disk has failed leaves the lease to a peer with a working one, if there is any. */
    boolean isFitForLease() {
        return !hasNoDisk() || !hasSuccessor();
    }

    boolean holdsLease() {
        return lease.isHeld();
    }

    /** Whether this replica may make a call now. Asking renews the lease. */
    boolean mayAct() {
        return lease.mayAct();
    }

    /** Whether this replica or another is able to make calls. */
    boolean isSiteServed() {
        return !isCutOff()
                && (holdsLease()
                        ? !hasNoDisk()
                        : replica.peers().stream()
                                .anyMatch(peer -> peer.leases().getOrDefault(LEASE, false)));
    }

    void stop() {
        stoppingSince = Math.min(stoppingSince, elapsed());
        replica.announce();
    }

    /** For how many milliseconds it has been stopping, or 0. */
    long stoppingFor() {
        return isStopping() ? elapsed() - stoppingSince : 0;
    }

    boolean isStopping() {
        return stoppingSince != NEVER;
    }

    /** Whether a process that is stopping knows that a peer will take its runs over. */
    boolean mayHandOver() {
        return exit == ScriptContext.Exit.NONE && elapsed() - stoppingSince >= NOTICE_MILLIS && hasSuccessor();
    }

    ScriptContext.Exit exit() {
        return exit;
    }

    /** Looks again at how urgent the exit is, and says whether that has changed. */
    boolean reviewExit() {
        ScriptContext.Exit before = exit;
        if (isStopping() && (before != ScriptContext.Exit.NONE || !hasSuccessor())) {
            boolean late = elapsed() - stoppingSince >= drainMillis - Math.min(LAST_CALLS_MILLIS, drainMillis / 2);
            exit = late ? ScriptContext.Exit.IMMINENT : ScriptContext.Exit.SOON;
        }
        return exit != before;
    }

    private boolean hasSuccessor() {
        return !isCutOff()
                && replica.peers().stream()
                        .anyMatch(peer -> peer.leases().containsKey(LEASE)
                                && !peer.facts().containsKey(IMPAIRED));
    }
}
