package io.meerkat.clustering.learners;

import io.meerkat.bus.BusUnavailableException;
import io.meerkat.bus.Delivery;
import io.meerkat.bus.Topic;
import io.meerkat.model.message.Message.Marker;
import io.meerkat.support.messaging.Publisher;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Lets a thread wait until the service has read back all that the thread has published. Thread-safe. */
final class Markers {
    /** Fitting thousands of keys on a small board takes a while. */
    static final Duration PATIENCE = Duration.ofMinutes(2);

    private final Publisher publisher;
    private final Map<Marker, CompletableFuture<Delivery>> awaited = new ConcurrentHashMap<>();

    Markers(Publisher publisher) {
        this.publisher = publisher;
    }

    /** Gives the place in the log that has been reached. */
    Delivery awaitReadBack() {
        var marker = new Marker(UUID.randomUUID().toString());
        var met = new CompletableFuture<Delivery>();
        awaited.put(marker, met);
        try {
            publisher.publishAndConfirm(Topic.LOG, marker);
            await(met, PATIENCE);
            return met.join();
        } finally {
            awaited.remove(marker);
        }
    }

    void met(Marker marker, Delivery place) {
        CompletableFuture<Delivery> waiter = awaited.get(marker);
        if (waiter != null) {
            waiter.complete(place);
        }
    }

    /** Throws what the work threw, or {@link BusUnavailableException} if it does not end in time. */
    static void await(Future<?> work, Duration patience) {
        try {
            work.get(patience.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
        } catch (TimeoutException e) {
            throw new BusUnavailableException(
                    "the request is stored, but this replica has not reached it in the log yet; repeating it is safe",
                    e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new BusUnavailableException("the service is stopping", e);
        }
    }
}
