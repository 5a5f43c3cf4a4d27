package io.meerkat.producer.acting;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.meerkat.bus.Bus;
import io.meerkat.bus.Topic;
import io.meerkat.host.Worker;
import io.meerkat.producer.backlog.Backlog;
import io.meerkat.producer.backlog.PendingMessages;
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
    private final Bus bus;
    private final Outbox conveyor;
    private final Worker worker;

    /** From a count of the conveyor's items to the last letter among them. */
    private final NavigableMap<Long, Long> conveyed = new TreeMap<>();

    private long lastConveyed;
    private @Nullable Flight flight;

    ResultPublisher(Backlog backlog, Bus bus, Outbox conveyor, Worker worker) {
        this.backlog = backlog;
        this.bus = bus;
        this.conveyor = conveyor;
        this.worker = worker;
    }

    /** After a SYNC, the letters have other numbers. */
    void startOver() {
        conveyed.clear();
        lastConveyed = 0;
        flight = null;
    }

    long conveyComposites() {
        Map.Entry<Long, Long> released = conveyed.floorEntry(conveyor.released());
        if (released != null) {
            backlog.composites().removeUpTo(released.getValue());
            conveyed.headMap(released.getKey(), true).clear();
        }
        List<PendingMessages.Letter> letters =
                conveyor.isFull() ? List.of() : backlog.composites().after(lastConveyed, AT_ONCE);
        for (PendingMessages.Letter letter : letters) {
            conveyor.gather(letter.json().getBytes(UTF_8));
            lastConveyed = letter.number();
        }
        if (!letters.isEmpty()) {
            conveyed.put(conveyor.added(), lastConveyed);
            conveyor.dispatch();
        }
        if (letters.size() == AT_ONCE) {
            return 0;
        }
        return conveyed.isEmpty() ? Long.MAX_VALUE : POLL_MILLIS;
    }

    long publishOutcomes() {
        Flight last = flight;
        if (last != null) {
            if (!last.confirmed().isDone()) {
                return POLL_MILLIS;
            }
            flight = null;
            if (last.confirmed().isCompletedExceptionally()) {
                return POLL_MILLIS;
            }
            backlog.outcomes().removeUpTo(last.upTo());
        }
        List<PendingMessages.Letter> letters =
                bus.outage().isPresent() ? List.of() : backlog.outcomes().after(0, AT_ONCE);
        if (letters.isEmpty()) {
            return Long.MAX_VALUE;
        }
        CompletableFuture<Void> confirmed = CompletableFuture.allOf(letters.stream()
                .map(letter -> bus.publish(Topic.LOG, letter.json().getBytes(UTF_8)))
                .toArray(CompletableFuture<?>[]::new));
        // One that is refused at once must not wake the worker, or it would spin.
        flight = new Flight(
                letters.get(letters.size() - 1).number(), confirmed.isDone() ? confirmed : worker.wokenBy(confirmed));
        return confirmed.isDone() && !confirmed.isCompletedExceptionally() ? 0 : POLL_MILLIS;
    }
}
