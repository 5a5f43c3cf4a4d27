package io.meerkat.connectors.core;

import io.meerkat.model.definition.SubscriptionDefinition;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The incoming direction of a connector: it gets one input's messages from a server, and reconnects for as long as it
 * takes. Only that input's own worker calls it, so a method may block for a while unless it says otherwise.
 */
public interface Feed {
    /**
     * The most messages that are stored together, and that a server may send ahead of their acknowledgement. The log's
     * readers remember the marks of more than twice as many, so they recognise every redelivery.
     */
    int WINDOW = 500;

    /**
     * Connects, or looks after the connection. It is called only when every polled message has been settled.
     *
     * @return how many milliseconds may pass before the next call
     */
    long step(Ownership ownership);

    /** Takes the oldest message that has arrived. Never blocks. */
    Optional<IncomingMessage> poll();

    /** Returns true once for each time that the last unreadable message was fetched again and not handed over. */
    default boolean pollRepeatedRejection() {
        return false;
    }

    /** Is called after a batch of messages has been settled, for a protocol that acknowledges them together. */
    default void commit() {}

    boolean isConnected();

    /** Says what is wrong, in a sentence that names the server and holds no secret. */
    Optional<String> problem();

    /** Says what the server has lost or can lose, although the connection works. Each sentence names the server. */
    default List<String> warnings() {
        return List.of();
    }

    /** Returns the secrets that the server may echo in a message, which must be masked when that message is shown. */
    default List<String> secrets() {
        return List.of();
    }

    /** Disconnects. The server keeps the unacknowledged messages for whoever connects next. */
    void close();

    /** Disconnects, after removing from the server whatever the input's {@code next} source, if any, does not need. */
    default void unsubscribe(@Nullable SubscriptionDefinition next) {
        close();
    }
}
