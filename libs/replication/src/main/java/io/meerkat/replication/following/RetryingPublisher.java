package io.meerkat.replication.following;

import io.meerkat.bus.Bus;
import io.meerkat.bus.Topic;
import io.meerkat.messages.Message;
import io.meerkat.messages.Wire;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Publishes messages again and again until they are stored, however long the broker is away. An attempt that seemed to
 * fail may have been stored after all, so readers must take a repeat as harmless. Thread-safe, and never waits.
 */
public final class RetryingPublisher {

    private static final long RETRY_MILLIS = 250;

    private final Bus bus;
    private final Queue<Runnable> failed = new ConcurrentLinkedQueue<>();

    RetryingPublisher(Bus bus) {
        this.bus = bus;
    }

    public CompletableFuture<Void> publish(Topic topic, Message message) {
        return publish(topic, List.of(Wire.encode(message)));
    }

    /** Completes once all of these encoded messages are stored, in order. It never fails. */
    public CompletableFuture<Void> publish(Topic topic, List<byte[]> bodies) {
        var stored = new CompletableFuture<Void>();
        attempt(topic, bodies, stored);
        return stored;
    }

    long retry() {
        for (int left = bus.outage().isEmpty() ? failed.size() : 0; left > 0; left--) {
            failed.remove().run();
        }
        return RETRY_MILLIS;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Both outcomes are handled here.
    private void attempt(Topic topic, List<byte[]> bodies, CompletableFuture<Void> stored) {
        CompletableFuture.allOf(
                        bodies.stream().map(body -> bus.publish(topic, body)).toArray(CompletableFuture<?>[]::new))
                .whenComplete((nothing, failure) -> {
                    if (failure == null) {
                        stored.complete(null);
                    } else {
                        failed.add(() -> attempt(topic, bodies, stored));
                    }
                });
    }
}
