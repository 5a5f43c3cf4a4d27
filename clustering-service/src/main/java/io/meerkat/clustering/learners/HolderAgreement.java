package io.meerkat.clustering.learners;

import io.meerkat.bus.Delivery;
import io.meerkat.bus.Lineage;
import io.meerkat.replication.cluster.Heartbeat;
import io.meerkat.replication.cluster.Replica;
import io.meerkat.replication.following.Follower;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Has a replica copy the state of the lease's holder when it has learned other thresholds from the same log, as it may
 * while two releases run side by side. Otherwise it would wait for ever for thresholds that nobody publishes.
 *
 * <p>Replicas that agree have nothing left to publish at the same places in the log. So each gives the latest such place in
 * its heartbeats. Thread-safe.
 */
final class HolderAgreement {
    private static final String SETTLED_AT = "clustering.settled-at";
    private static final long EVERY_MILLIS = 1_000;

    private record Place(long epoch, long offset) {
        static Place parse(String text) {
            int colon = text.indexOf(':');
            return new Place(Long.parseLong(text.substring(0, colon)), Long.parseLong(text.substring(colon + 1)));
        }

        String text() {
            return epoch + ":" + offset;
        }

        boolean isBefore(Place other) {
            return epoch != other.epoch ? epoch < other.epoch : offset < other.offset;
        }
    }

    /** A stretch of the log, after every record of which this replica had something to publish. */
    private record Debt(Place from, Place to, Lineage lineage) {}

    private final Replica replica;
    private volatile @Nullable Place settledAt;
    private volatile @Nullable Debt debt;

    HolderAgreement(Replica replica) {
        this.replica = replica;
        replica.contribute(draft -> {
            Place place = settledAt;
            if (place != null) {
                draft.facts().put(SETTLED_AT, place.text());
            }
        });
    }

    /** Notes whether anything is left to publish after a record. Only the follower calls this. */
    void read(Delivery delivery, boolean owes) {
        var here = new Place(delivery.epoch(), delivery.offset());
        Debt before = debt;
        if (owes) {
            debt = new Debt(before == null ? here : before.from(), here, delivery.lineage());
        } else {
            settledAt = here;
            debt = null;
        }
    }

    /** The state has been replaced by a peer's. */
    void restored() {
        debt = null;
    }

    /** Starts a copy if one is needed, and returns how many milliseconds may pass before the next call. */
    long review(Follower follower) {
        Debt open = debt;
        if (open != null) {
            Predicate<Heartbeat> differs = peer -> isHolderThatDiffers(peer, open, follower.name());
            if (replica.peers().stream().anyMatch(differs)) {
                follower.syncFrom(differs, "it has learned other thresholds than the holder of the lease");
            }
        }
        return EVERY_MILLIS;
    }

    /** A holder that has seen less of the log does not count, since it is the one that will copy. */
    private static boolean isHolderThatDiffers(Heartbeat peer, Debt debt, String follower) {
        String settled = peer.facts().get(SETTLED_AT);
        Heartbeat.Reader reader = peer.readers().get(follower);
        if (settled == null || reader == null || !peer.leases().getOrDefault(LeaseHolder.LEASE, false)) {
            return false;
        }
        Place place = Place.parse(settled);
        return !place.isBefore(debt.from())
                && !debt.to().isBefore(place)
                && reader.lineage() != null
                && !debt.lineage().isMoreCompleteThan(reader.lineage());
    }
}
