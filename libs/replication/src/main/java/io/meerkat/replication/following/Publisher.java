package io.meerkat.replication.following;

import io.meerkat.bus.Bus;
import io.meerkat.bus.Topic;
import io.meerkat.bus.protocol.SendBuffer;
import io.meerkat.messages.Message;
import io.meerkat.messages.Wire;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Publishes messages. Calls that are ordered in this process are stored in that order. Thread-safe. */
public final class Publisher {
    /** The most that an encoded message may have, on any bus. */
    public static final int MAX_MESSAGE_BYTES = SendBuffer.MAX_BODY_BYTES;

    private final Bus bus;

    public Publisher(Bus bus) {
        this.bus = bus;
    }

    /**
     * Completes once the message is stored, on a thread of the bus, so what is chained to it must not block. Fails with
     * {@link MessageTooLargeException}, or within seconds with {@link BusUnavailableException}, after which the message
     * may still turn up, but only once.
     */
    public CompletableFuture<Void> publish(Topic topic, Message message) {
        return publish(topic, Wire.encode(message));
    }

    CompletableFuture<Void> publish(Topic topic, byte[] body) {
        return body.length > MAX_MESSAGE_BYTES
                ? CompletableFuture.failedFuture(new MessageTooLargeException())
                : bus.publish(topic, body);
    }

    /** Returns once the message is stored, or throws what {@link #publish} fails with. In a route, that is a 503 or 413. */
    public void publishAndConfirm(Topic topic, Message message) {
        confirm(publish(topic, message));
    }

    /** Waits for a result of {@link #publish}, and throws its failure unwrapped. */
    public static <R> R confirm(CompletableFuture<R> result) {
        try {
            return result.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /** Why messages cannot be stored at present, in words for an operator. */
    public Optional<String> outage() {
        return bus.outage();
    }
}
