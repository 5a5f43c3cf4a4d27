package io.meerkat.producer.acting;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.meerkat.bus.Topic;
import io.meerkat.host.Worker;
import io.meerkat.producer.backlog.Backlog;
import io.meerkat.producer.backlog.PendingMessages;
import io.meerkat.replication.following.RetryingPublisher;
import io.meerkat.replication.outbox.Outbox;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Publishes composite events and outcomes in order, and keeps them in the backlog until they are stored for good. A crash can
 * repeat one, which its id makes harmless. Not thread-safe.
 */
final class ResultPublisher {
    private static final int AT_ONCE = 512;
    private static final long POLL_MILLIS = 250;

    private record Flight(long upTo, CompletableFuture<Void> confirmed) {}

    private final Backlog backlog;
    private final RetryingPublisher publisher;
    private final Outbox outbox;
    private final Worker worker;

    /** Maps a count of the outbox's items to the number of the last pending message among them. */
    private final NavigableMap<Long, Long> inOutbox = new TreeMap<>();

    private long lastInOutbox;
    private @Nullable Flight flight;

    ResultPublisher(Backlog backlog, RetryingPublisher publisher, Outbox outbox, Worker worker) {
        this.backlog = backlog;
        this.publisher = publisher;
        this.outbox = outbox;
        this.worker = worker;
    }

    /** Forgets what is in the outbox, because after a SYNC the pending messages have other numbers. */
    void startOver() {
        inOutbox.clear();
        lastInOutbox = 0;
        flight = null;
    }

    long publishComposites() {
        Map.Entry<Long, Long> released = inOutbox.floorEntry(outbox.released());
        if (released != null) {
            backlog.composites().removeUpTo(released.getValue());
            inOutbox.headMap(released.getKey(), true).clear();
        }
        List<PendingMessages.PendingMessage> batch =
                outbox.isFull() ? List.of() : backlog.composites().after(lastInOutbox, AT_ONCE);
        for (PendingMessages.PendingMessage pending : batch) {
            outbox.gather(pending.json().getBytes(UTF_8));
            lastInOutbox = pending.number();
        }
        if (!batch.isEmpty()) {
            inOutbox.put(outbox.added(), lastInOutbox);
            outbox.dispatch();
        }
        if (batch.size() == AT_ONCE) {
            return 0;
        }
        return inOutbox.isEmpty() ? Long.MAX_VALUE : POLL_MILLIS;
    }

    long publishOutcomes() {
        Flight last = flight;
        if (last != null) {
            if (!last.confirmed().isDone()) {
                return Long.MAX_VALUE;
            }
            flight = null;
            backlog.outcomes().removeUpTo(last.upTo());
        }
        List<PendingMessages.PendingMessage> batch = backlog.outcomes().after(0, AT_ONCE);
        if (!batch.isEmpty()) {
            List<byte[]> bodies = batch.stream()
                    .map(pending -> pending.json().getBytes(UTF_8))
                    .toList();
            flight = new Flight(
                    batch.get(batch.size() - 1).number(), worker.wokenBy(publisher.publish(Topic.LOG, bodies)));
        }
        return Long.MAX_VALUE;
    }
}
