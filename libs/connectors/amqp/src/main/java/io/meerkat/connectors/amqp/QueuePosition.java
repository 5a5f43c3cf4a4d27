package io.meerkat.connectors.amqp;

import io.meerkat.host.Host;
import io.meerkat.model.Digest;
import io.meerkat.model.event.Reading;
import java.util.Date;

/**
 * How far an input has read its queue.
 *
 * @param sequence the number for the next message without an id. A queue redelivers in order, so a message that was not
 *     acknowledged gets the same number again.
 * @param offset of the last message that was read from a stream, or {@link #NO_OFFSET}
 * @param mark that message's, which shows whether the stream still has it
 * @param caughtUpAt when nothing was last left to read, by the wall clock
 */
record QueuePosition(long sequence, long offset, long mark, long caughtUpAt) {
    static final long NO_OFFSET = -1;

    /** The numbers start at random, so that they repeat none of a position that has been lost. */
    static QueuePosition start(Host host) {
        return new QueuePosition(new Digest().add(host.newId()).toLong(), NO_OFFSET, 0, host.wall());
    }

    boolean hasOffset() {
        return offset != NO_OFFSET;
    }

    QueuePosition withSequence(long next) {
        return new QueuePosition(next, offset, mark, caughtUpAt);
    }

    QueuePosition withOffset(long lastOffset, long lastMark) {
        return new QueuePosition(sequence, lastOffset, lastMark, caughtUpAt);
    }

    QueuePosition caughtUp(long now) {
        return new QueuePosition(sequence, offset, mark, now);
    }

    /** Returns where a stream is to resume. It sends the last message again, so that it can be checked. */
    @SuppressWarnings("JavaUtilDate") // The library writes only a Date as a timestamp.
    Object resumption() {
        if (hasOffset()) {
            return offset;
        }
        return caughtUpAt < Reading.EARLIEST_TRUSTED ? "next" : new Date(caughtUpAt);
    }
}
