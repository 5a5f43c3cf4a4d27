package io.meerkat.clustering.learners;

import io.meerkat.bus.BusUnavailableException;
import io.meerkat.bus.Delivery;
import io.meerkat.bus.Topic;
import io.meerkat.host.Host;
import io.meerkat.messages.Message.Marker;
import io.meerkat.replication.following.Publisher;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Tells a thread when the service has read back all that the thread has published. Thread-safe. */
final class Markers {
    /** Fitting thousands of keys on a small board takes a while. */
    static final Duration PATIENCE = Duration.ofMinutes(2);

    private final Publisher publisher;
    private final Host host;
    private final Map<Marker, CompletableFuture<Delivery>> awaited = new ConcurrentHashMap<>();

    Markers(Publisher publisher, Host host) {
        this.publisher = publisher;
        this.host = host;
    }

    /** Gives the place in the log that has been reached, or fails within {@link #PATIENCE}. */
    CompletableFuture<Delivery> readBack() {
        var marker = new Marker(host.newId());
        var met = new CompletableFuture<Delivery>();
        awaited.put(marker, met);
        return publisher
                .publish(Topic.LOG, marker)
                .thenCompose(stored -> met)
                .orTimeout(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                .whenComplete((place, failure) -> awaited.remove(marker));
    }

    /** Waits for {@link #readBack}, or throws {@link BusUnavailableException}. */
    Delivery awaitReadBack() {
        try {
            return readBack().get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : notReached(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new BusUnavailableException("the service is stopping", e);
        }
    }

    void met(Marker marker, Delivery place) {
        CompletableFuture<Delivery> waiter = awaited.get(marker);
        if (waiter != null) {
            waiter.complete(place);
        }
    }

    /** After a gap or a SYNC, the markers that are awaited may never be met. */
    void abandon() {
        awaited.values().forEach(waiter -> waiter.completeExceptionally(notReached(null)));
    }

    private static BusUnavailableException notReached(@Nullable Throwable cause) {
        return new BusUnavailableException(
                "the request is stored, but this replica has not reached it in the log yet", cause);
    }
}
