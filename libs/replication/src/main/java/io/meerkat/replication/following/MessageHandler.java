package io.meerkat.replication.following;

import io.meerkat.bus.Bookmark;
import io.meerkat.bus.Delivery;
import io.meerkat.bus.Gap;
import io.meerkat.messages.Message;
import java.time.Duration;

/**
 * What a service does with one topic. A {@link Follower} calls these methods one at a time, and each call sees what the
 * earlier ones did, so a handler needs a lock only for what other threads read.
 */
public interface MessageHandler {

    /** Whether messages of this class are to be decoded and applied. The others go to {@link #skip}. */
    boolean reads(Class<? extends Message> type);

    /** Takes the next message. If this throws, the same message is offered again after a pause. */
    void apply(Message message, Delivery delivery);

    /** Shows a message that was not decoded, for a handler that needs only its first bytes. */
    default void skip(Delivery delivery) {}

    /**
     * Says where to read on from: the bookmark of the last checkpoint, or {@link Bookmark#START} if there has been none.
     * It is asked when the follower starts, and again if it starts over.
     */
    Bookmark resume();

    /**
     * Stores the bookmark, with whatever the handler has gathered in memory. It is called between messages, only if the
     * follower has moved, and once more at a clean stop. If it throws, it is tried again within seconds.
     */
    void checkpoint(Bookmark bookmark);

    default Duration checkpointEvery() {
        return Duration.ofSeconds(30);
    }

    /** Tells that the topic has lost messages, and that no peer could make up for them. The follower then reads on. */
    default void onGap(Gap gap) {}

    /** False for a handler that loses nothing when retention removes unread messages. Such a gap is then not reported. */
    default boolean needsEveryMessage() {
        return true;
    }

    /** Tells that the follower has reached the end of the topic, after its start and again after each gap or SYNC. */
    default void onCaughtUp(Delivery end) {}

    /** The follower counts as still catching up while this is false. Any thread may ask, so it must never wait. */
    default boolean isReady() {
        return true;
    }
}
