package io.meerkat.forwarder.readback;

import io.meerkat.bus.Topic;
import io.meerkat.messages.SinkMessage;
import io.meerkat.replication.cluster.Replica;
import io.meerkat.replication.following.Follower;
import io.meerkat.replication.following.Publisher;
import io.meerkat.web.ApiException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Publishes messages, and tells when this replica has handled them. Thread-safe. Only requests' threads may await. */
public final class ReadBack {
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private final Publisher publisher;
    private final Replica replica;
    private final Follower follower;
    private final Map<String, CompletableFuture<Void>> awaited = new ConcurrentHashMap<>();

    public ReadBack(Publisher publisher, Replica replica, Follower follower) {
        this.publisher = publisher;
        this.replica = replica;
        this.follower = follower;
    }

    /** Completes when the message has been handled here. A SYNC may carry the follower past it: then it never does. */
    @SuppressWarnings("FutureReturnValueIgnored") // The outcome is in the future that is returned.
    public CompletableFuture<Void> send(SinkMessage message) {
        var back = new CompletableFuture<Void>();
        awaited.put(message.id(), back);
        back.whenComplete((nothing, failure) -> awaited.remove(message.id()));
        publisher.publish(Topic.COMPOSITES, message).whenComplete((nothing, failure) -> {
            if (failure != null) {
                back.completeExceptionally(failure);
            }
        });
        return back;
    }

    /** Whether a sender is waiting for this message. */
    public boolean isAwaited(SinkMessage message) {
        return awaited.containsKey(message.id());
    }

    public void handled(SinkMessage message) {
        CompletableFuture<Void> back = awaited.get(message.id());
        if (back != null) {
            back.complete(null);
        }
    }

    /** Sends once the follower has caught up, and returns when the message is back. Otherwise it throws a 503. */
    public void await(Supplier<CompletableFuture<Void>> sending) {
        awaitCaughtUp();
        try {
            sending.get().orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : behind();
        }
    }

    /** Returns once the follower has caught up since its start. Otherwise it throws a 503. */
    public void awaitCaughtUp() {
        if (!follower.awaitCaughtUp(PATIENCE)) {
            throw behind();
        }
    }

    /** Returns once this replica has all that any other had when it was called. Otherwise it throws a 503. */
    public void awaitPeers() {
        await(() -> replica.isAlone()
                ? CompletableFuture.completedFuture(null)
                : send(new SinkMessage.Progress(replica.host().newId(), List.of(), List.of())));
    }

    private static ApiException behind() {
        return ApiException.unavailable(
                "this replica has not caught up with the composite events; repeating the request is safe");
    }
}
