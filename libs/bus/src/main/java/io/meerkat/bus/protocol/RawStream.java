package io.meerkat.bus.protocol;

import io.meerkat.bus.MessageId;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A stream that promises no more than RabbitMQ does: an offset that is gone is replaced by a later one without a word,
 * an offset past the end brings silence, and an offset may come to name another message.
 */
public interface RawStream {
    String name();

    /** The largest difference between the offsets of neighbours that is to be expected. */
    int stride();

    /** How long a message that is already stored may take to arrive. */
    Duration patience();

    /** How long a feed may be silent before it is replaced, in case it has died unnoticed. */
    Duration silence();

    /** Starts with the oldest message whose offset is at least this. */
    Feed from(long offset) throws IOException;

    /** Starts with one of the newest messages. */
    Feed nearEnd() throws IOException;

    /** Learns an epoch that a reader has reached. From now on, this process's messages carry at least that. */
    default void reached(long epoch) {}

    /**
     * Begins to append a {@linkplain MessageId#isProbe probe}, and returns its stamp. A source that cannot returns null;
     * its readers learn of a cut, and of each other's epochs, only with the next message.
     */
    default @Nullable MessageId probe() {
        return null;
    }

    /** Messages in stored order. Belongs to one thread. */
    interface Feed extends AutoCloseable {
        /** Returns null if nothing comes in time. */
        @Nullable
        StoredMessage next(Duration timeout) throws IOException, InterruptedException;

        @Override
        void close();
    }
}
