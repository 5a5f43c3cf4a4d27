package io.meerkat.clustering.learners;

import io.meerkat.host.Worker;
import io.meerkat.learning.ThresholdVersion;
import io.meerkat.replication.following.Follower;
import io.meerkat.replication.following.Lease;
import io.meerkat.replication.following.Publisher;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishes the thresholds that the deciders are owed, while this replica holds the lease. Each round is read back before
 * the next begins, and takes the newest values, so a backlog of fits costs one record. Thread-safe.
 */
final class ThresholdPublisher {
    private static final Logger LOG = LoggerFactory.getLogger(ThresholdPublisher.class);
    private static final long RETRY_MILLIS = 1_000;

    private final Supplier<Learning> learning;
    private final Lease lease;
    private final Publisher publisher;
    private final Follower follower;
    private final Worker worker;
    private final List<Consumer<ThresholdVersion>> listeners = new CopyOnWriteArrayList<>();

    /** Completes once the last round has been read back. Only the worker touches it. */
    private CompletableFuture<?> round = CompletableFuture.completedFuture(null);

    ThresholdPublisher(
            Supplier<Learning> learning, Lease lease, Publisher publisher, Follower follower, Worker worker) {
        this.learning = learning;
        this.lease = lease;
        this.publisher = publisher;
        this.follower = follower;
        this.worker = worker;
    }

    void addListener(Consumer<ThresholdVersion> listener) {
        listeners.add(listener);
    }

    long step() {
        if (round.isCompletedExceptionally()) {
            LOG.debug("Thresholds may not have reached the log, and are sent again if they are still owed");
            round = CompletableFuture.completedFuture(null);
        }
        if (!round.isDone() || !lease.isHeld() || !learning.get().owes()) {
            return RETRY_MILLIS;
        }
        // The lease is checked after this, because this may wait for a fit that takes longer than the lease lasts.
        List<PendingThresholds> due = learning.get().due();
        if (publisher.outage().isEmpty() && lease.mayAct()) {
            publish(due);
        }
        return RETRY_MILLIS;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The next step reads the result.
    private void publish(List<PendingThresholds> due) {
        // Listeners come first: once a record is in the log, no later holder would tell them of it.
        due.forEach(model -> model.versions().forEach(version -> listeners.forEach(each -> tell(each, version))));
        round = CompletableFuture.allOf(due.stream()
                .flatMap(model -> model.records().stream())
                .map(record -> follower.submit(record, delivery -> delivery)
                        .orTimeout(Learners.PATIENCE.toMillis(), TimeUnit.MILLISECONDS))
                .toArray(CompletableFuture[]::new));
        round.thenRun(worker::wake);
    }

    private static void tell(Consumer<ThresholdVersion> listener, ThresholdVersion version) {
        try {
            listener.accept(version);
        } catch (RuntimeException e) {
            LOG.error("A listener failed on a threshold of model '{}'", version.model(), e);
        }
    }
}
