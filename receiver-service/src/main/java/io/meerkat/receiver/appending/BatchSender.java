package io.meerkat.receiver.appending;

import io.meerkat.messages.LogRecord.EventBatch;
import io.meerkat.replication.following.Lease;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Takes batches to the log. Only one message is on its way at a time, so what arrives meanwhile shares the next, and
 * readers can rely on each stamp being later than the receiver's previous one. Only the {@link LogAppender}'s worker
 * calls it.
 */
interface BatchSender {
    /** Attends to what is under way. */
    void step();

    /** Whether it can take a batch now. */
    boolean isFree();

    /**
     * Takes a batch, which is a tick if it has no readings. The result completes when the sender may be told that the
     * batch is accepted. If this throws an {@code ApiException}, the batch has left no trace, and its numbers can be used again.
     */
    CompletableFuture<Void> take(EventBatch batch);

    /** Whether a tick is wanted before its time. */
    boolean wantsTick();

    /** Unlike the rest, this may be called from any thread. */
    SpoolStatus backlog();

    /** Empty if no other receiver can reach the log. This too may be called from any thread. */
    Optional<Lease> lease();

    /** Completes or fails the result of every batch that it has taken. */
    void close();
}
