package io.meerkat.support.web;

import org.springframework.http.HttpStatus;

/** Bounds the memory that the bodies of all requests in progress hold together. Thread-safe. */
final class BodyBudget {
    /** Room for a few of the largest, each both as sent and decompressed. */
    private static final int LARGEST_BODIES = 4;

    private static final long LEAST_BYTES = 64L << 20;

    private final long capacity;
    private long held;

    BodyBudget(long largestBody) {
        this.capacity = Math.max(LEAST_BYTES, LARGEST_BODIES * largestBody);
    }

    synchronized void take(long bytes) {
        if (held + bytes > capacity) {
            throw new ApiException(
                    HttpStatus.TOO_MANY_REQUESTS,
                    "the requests in progress have reached the limit of " + (capacity >> 20) + " MiB together");
        }
        held += bytes;
    }

    synchronized void giveBack(long bytes) {
        held -= bytes;
    }
}
