package io.meerkat.replication.following;

import io.meerkat.bus.BusUnavailableException;
import io.meerkat.bus.Delivery;
import io.meerkat.bus.Topic;
import io.meerkat.host.Host;
import io.meerkat.messages.Message;
import io.meerkat.messages.Wire;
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

    private final Topic topic;
    private final Publisher publisher;
    private final Host host;
    private final Queue<Submission<?>> waiting = new ConcurrentLinkedQueue<>();
    private volatile boolean ended;

    Submissions(Topic topic, Publisher publisher, Host host) {
        this.topic = topic;
        this.publisher = publisher;
        this.host = host;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The outcome is in the future that is returned.
    <R> CompletableFuture<R> publish(Message message, Function<Delivery, R> outcome) {
        var result = new CompletableFuture<R>();
        var submission = new Submission<>(Wire.encode(message), host.elapsed(), outcome, result);
        // It is recorded before it is published, since it may come back at once.
        waiting.add(submission);
        result.whenComplete((value, failure) -> waiting.remove(submission));
        publisher.publish(topic, submission.body()).whenComplete((nothing, failure) -> {
            if (failure != null || ended) {
                result.completeExceptionally(failure != null ? failure : notReached());
            }
        });
        return result;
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

    /** The follower reads no more, so nothing is waited for from now on. Other replicas still apply what is published. */
    void end() {
        ended = true;
        abandonBefore(Long.MAX_VALUE);
    }

    /** It cannot promise more, because a stream may lose a message that it has confirmed. */
    static BusUnavailableException notReached() {
        return new BusUnavailableException(
                "the request was sent to the log and may still take effect, but this replica has not reached it yet",
                null);
    }
}
