package io.meerkat.web;

import io.meerkat.formats.Limits;
import io.meerkat.host.Monitors;
import java.time.Duration;
import org.springframework.http.HttpStatus;

/**
 * Limits the memory that all requests in progress hold together, for their bodies and for what is decoded from them.
 *
 * <p>Requests that grow side by side reach the limit at the same moment, and could all be refused, on every try. So a
 * request waits if those that were already refused are about to give back enough. Thread-safe.
 */
final class BodyBudget {
    /** How long to wait for a refused request. It frees its memory once answered, which only a stalled client delays. */
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private final long capacity;
    private final Duration patience;
    private long held;

    /** The part of {@link #held} that belongs to refused requests. */
    private long heldByRefused;

    /** What one request holds. */
    final class Claim {
        private long own;
        private boolean refused;

        void take(long bytes) {
            synchronized (BodyBudget.this) {
                if (refused) {
                    throw full();
                }
                if (held + bytes > capacity && !awaitRoom(bytes)) {
                    refused = true;
                    heldByRefused += own;
                    throw full();
                }
                held += bytes;
                own += bytes;
            }
        }

        void giveBack(long bytes) {
            synchronized (BodyBudget.this) {
                held -= bytes;
                own -= bytes;
                heldByRefused -= refused ? bytes : 0;
                BodyBudget.this.notifyAll();
            }
        }

        void release() {
            synchronized (BodyBudget.this) {
                giveBack(own);
            }
        }
    }

    BodyBudget(long capacity, Duration patience) {
        this.capacity = capacity;
        this.patience = patience;
    }

    /** Allows a third of the heap, but at least what one request may need for its body as sent, decompressed and joined. */
    static BodyBudget of(Limits limits) {
        long oneRequest = limits.inflatedBytes() + Math.max(2 * limits.inflatedBytes(), limits.memoryBytes());
        return new BodyBudget(Math.max(oneRequest, Runtime.getRuntime().maxMemory() / 3), PATIENCE);
    }

    Claim open() {
        return new Claim();
    }

    private synchronized boolean awaitRoom(long bytes) {
        return Monitors.await(
                this, () -> held + bytes <= capacity, () -> held - heldByRefused + bytes > capacity, patience);
    }

    private ApiException full() {
        return new ApiException(
                HttpStatus.TOO_MANY_REQUESTS,
                "the requests in progress have reached the limit of " + (capacity >> 20)
                        + " MiB together, which follows from the heap and meerkat.limits.request-memory");
    }
}
