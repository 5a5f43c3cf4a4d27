package io.meerkat.receiver.subscriptions;

import io.meerkat.model.definition.SubscriptionDefinition;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One input's way to its server, which it keeps trying. Only that input's own worker calls it, so it may block a while. */
interface Feed {
    /** The most messages that are stored together, and that a server may send ahead. Twice that is under {@code Via.REMEMBERED}. */
    int WINDOW = 500;

    /** Called only when all that was polled is settled. Returns how many milliseconds may pass before the next call. */
    long step(Ownership standing);

    /** The oldest message that has come. Never blocks. */
    Optional<IncomingMessage> poll();

    /** True once for each time that it has fetched the last unreadable message again, and not handed that over. */
    default boolean pollRepeatedRejection() {
        return false;
    }

    /** Follows the settling of several messages, for a protocol that acknowledges them at once. */
    default void commit() {}

    boolean isConnected();

    /** A sentence that names the server, and is safe to show. */
    Optional<String> problem();

    /** The server keeps the messages for whoever comes next. */
    void close();

    /** Closes, having taken from the server what the input's {@code next} source, if any, does not need. */
    default void retire(@Nullable SubscriptionDefinition next) {
        close();
    }
}
