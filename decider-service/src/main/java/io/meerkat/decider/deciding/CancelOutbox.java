package io.meerkat.decider.deciding;

import io.meerkat.bus.Topic;
import io.meerkat.messages.Signal;
import io.meerkat.replication.following.Publisher;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Publishes cancellations until the broker has them. They do not queue behind the FINALs, so that they reach the producers
 * before those start what is cancelled. Thread-safe.
 */
final class CancelOutbox {
    private final Publisher publisher;
    private final Map<Signal.Cancel, CompletableFuture<Void>> unconfirmed = new LinkedHashMap<>();

    CancelOutbox(Publisher publisher) {
        this.publisher = publisher;
    }

    synchronized void add(Signal.Cancel cancel) {
        unconfirmed.put(cancel, publisher.publish(Topic.SIGNALS, cancel));
    }

    synchronized void repeatFailed() {
        unconfirmed.values().removeIf(result -> result.isDone() && !result.isCompletedExceptionally());
        unconfirmed.replaceAll((cancel, result) ->
                result.isCompletedExceptionally() ? publisher.publish(Topic.SIGNALS, cancel) : result);
    }
}
