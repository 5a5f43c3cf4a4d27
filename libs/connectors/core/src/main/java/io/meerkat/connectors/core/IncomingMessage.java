package io.meerkat.connectors.core;

import io.meerkat.model.event.Reading;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** One message from a {@link Feed}. Each protocol says how to recognise it again and how to acknowledge it. */
public abstract class IncomingMessage {
    /** Its topic, queue or host, for people. */
    public final String origin;

    public final byte[] body;
    public final @Nullable String contentType;

    /** Its MQTT topic, AMQP routing key or Kafka topic. */
    public final @Nullable String topic;

    protected IncomingMessage(String origin, byte[] body, @Nullable String contentType, @Nullable String topic) {
        this.origin = origin;
        this.body = body;
        this.contentType = contentType;
        this.topic = topic;
    }

    /** Says why it must be set aside without being read, if it must. */
    public @Nullable String fault() {
        return null;
    }

    /** Whether it is to be acknowledged without being read. */
    public boolean isIgnored() {
        return false;
    }

    /**
     * Returns a hash that is the same at each delivery of this message, or nothing if a redelivery cannot be told from
     * a new message.
     *
     * @param timed whether each of its events has a device time
     */
    public abstract OptionalLong mark(boolean timed);

    public abstract boolean mayBeRedelivery();

    /** Returns one of its events as it is to be stored, or nothing to leave it out. {@code index} counts from 0. */
    public Optional<Reading> admit(Reading reading, int index) {
        return Optional.of(reading);
    }

    /** Is called once the message has been stored, or set aside as unreadable. Never throws. */
    public abstract void settle(boolean readable);

    /** Gives an event an id that is derived from its message's, unless its device gave it one. */
    protected static Optional<Reading> withId(Reading reading, String messageId, int index) {
        String id = index == 0 ? messageId : messageId + "#" + index;
        return Optional.of(
                reading.id() != null
                        ? reading
                        : new Reading(id, reading.type(), reading.source(), reading.time(), reading.data()));
    }
}
