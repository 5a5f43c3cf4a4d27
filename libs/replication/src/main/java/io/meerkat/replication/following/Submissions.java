package io.meerkat.replication.following;

import io.meerkat.bus.BusUnavailableException;
import io.meerkat.bus.Delivery;
import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;

/** The messages that this process has published and waits to see applied. Thread-safe. */
final class Submissions {

    @SuppressWarnings("ArrayRecordComponent") // Bodies are compared with Arrays.equals, and never through the record.
    private record Submission<R>(byte[] body, long sentAt, Function<Delivery, R> outcome, CompletableFuture<R> result) {
        void complete(Delivery delivery) {
            try {
                result.complete(outcome.apply(delivery));
            } catch (RuntimeException e) {
                // The message has been applied, so the follower must not be offered it again.
                result.completeExceptionally(e);
            }
        }
    }

    private final Queue<Submission<?>> waiting = new ConcurrentLinkedQueue<>();

    /** Call it before the message is published, since it may come back at once. */
    @SuppressWarnings("FutureReturnValueIgnored") // The outcome is in the future that is returned.
    <R> CompletableFuture<R> expect(byte[] body, long now, Function<Delivery, R> outcome) {
        var submission = new Submission<>(body, now, outcome, new CompletableFuture<R>());
        waiting.add(submission);
        submission.result().whenComplete((value, failure) -> waiting.remove(submission));
        return submission.result();
    }

    void applied(Delivery delivery) {
        for (Submission<?> submission : waiting) {
            if (Arrays.equals(submission.body(), delivery.body())) {
                submission.complete(delivery);
            }
        }
    }

    /** Fails those that a gap or a SYNC has carried the follower past, which it would otherwise wait for in vain. */
    void abandonBefore(long time) {
        waiting.stream()
                .filter(submission -> submission.sentAt() < time)
                .forEach(submission -> submission.result().completeExceptionally(notReached()));
    }

    static BusUnavailableException notReached() {
        return new BusUnavailableException(
                "the request is in the log and will take effect, but this replica has not reached it yet", null);
    }
}
