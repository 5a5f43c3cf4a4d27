package io.meerkat.receiver.subscriptions;

import io.meerkat.formats.input.Payload;
import io.meerkat.model.Digest;
import io.meerkat.model.event.Reading;
import java.util.Optional;

/** One message from a {@link Feed}. */
interface IncomingMessage {
    /** Its topic, queue or host, for people. */
    String origin();

    Payload payload(long received);

    /** Whether it is to be acknowledged unread. */
    default boolean isIgnored() {
        return false;
    }

    /**
     * What tells a redelivery from any other message, or {@code Via.UNMARKED}.
     *
     * @param timed whether each of its events has a device time
     */
    long mark(boolean timed);

    /** Whether it may have been delivered before. */
    boolean isAgain();

    /** One of its events as it is to be stored, if it is. {@code index} counts from 0. */
    default Optional<Reading> admit(Reading reading, int index) {
        return Optional.of(reading);
    }

    /** It is safe, or was set aside as unreadable. Never throws. */
    void settle(boolean readable);

    /** An event keeps an id that its device gave it. */
    static Optional<Reading> named(Reading reading, String id, int index) {
        String own = index == 0 ? id : id + "#" + index;
        return Optional.of(
                reading.id() != null
                        ? reading
                        : new Reading(own, reading.type(), reading.source(), reading.time(), reading.data()));
    }

    /** Never {@code Via.UNMARKED}. */
    static long markOf(Digest digest) {
        return digest.toLong() | 1;
    }
}
