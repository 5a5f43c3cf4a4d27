package io.meerkat.host;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

/** Repeats one step: when woken, when the step asked to be, and a second after it threw. Thread-safe. */
public interface Worker extends AutoCloseable {
    void start();

    /** Never waits. A step that begins after this call is certain. */
    void wake();

    /** What the last step threw. */
    Optional<String> failure();

    /** Returns once the step under way has ended. It is not interrupted, as it may be writing to the database. */
    @Override
    void close();

    /** Closes, and then on this thread repeats a last step until it says that it is done or the time is up. */
    void closeAndDrain(Duration patience, BooleanSupplier lastStep);

    /** Returns the same result, having arranged to be woken when it completes in any way. */
    @SuppressWarnings("FutureReturnValueIgnored") // The step reads the result itself.
    default <T> CompletableFuture<T> wokenBy(CompletableFuture<T> result) {
        result.whenComplete((value, failure) -> wake());
        return result;
    }
}
