package io.meerkat.connectors.mqtt;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;

/**
 * The messages that one connection has read and its owner has yet to take. Bounded, and thread-safe.
 *
 * <p>A broker cannot be trusted to keep to its window. Mosquitto 2.0.11 answers each acknowledgement with another whole
 * window, and MQTT 3.1.1 has none. After a crash, all that is unacknowledged comes again, and the owner can recognise only
 * so much. So the inbox hands out fewer than two windows of messages beyond the last acknowledgement that the broker is
 * known to have read. A broker that keeps to its window is not slowed by that.
 */
final class Inbox {
    private static final int MAX_BYTES = 8 << 20;
    private static final int BYTES_EACH = 256;

    private final int mostUnconfirmed;
    private final Deque<ReceivedMessage> waiting = new ArrayDeque<>();
    private long bytes;
    private long dropped;
    private boolean full;
    private boolean skipping;
    private boolean skipped;
    private boolean closed;

    // These count messages that need an acknowledgement.
    private long kept;
    private long taken;
    private long confirmed;

    Inbox(int window) {
        this.mostUnconfirmed = 2 * window - 1;
    }

    /** A message of QoS 0 that finds no room is dropped. Any other is kept, or else left for the next connection. */
    synchronized void add(ReceivedMessage message) {
        if (closed) {
            return;
        }
        if (message.packet() == 0 && bytes > MAX_BYTES) {
            dropped++;
        } else if (message.packet() != 0 && skipping) {
            skipped = true;
        } else {
            waiting.add(message);
            bytes += weight(message);
            kept += message.packet() == 0 ? 0 : 1;
            full |= message.packet() != 0 && bytes > MAX_BYTES;
            skipIfStuck();
        }
    }

    synchronized Optional<ReceivedMessage> poll() {
        if (!hasNext()) {
            return Optional.empty();
        }
        ReceivedMessage message = waiting.remove();
        bytes -= weight(message);
        taken += message.packet() == 0 ? 0 : 1;
        full &= bytes > MAX_BYTES;
        skipIfStuck();
        return Optional.of(message);
    }

    synchronized boolean hasNext() {
        return !waiting.isEmpty() && (waiting.element().packet() == 0 || !awaitsConfirmation());
    }

    /** The broker has read this many acknowledgements in all. */
    synchronized void confirm(long acknowledgements) {
        confirmed = acknowledgements;
        // Once one is skipped, a later one would overtake it.
        skipping = skipped;
        skipIfStuck();
    }

    synchronized boolean awaitsConfirmation() {
        return taken - confirmed >= mostUnconfirmed;
    }

    /** Whether the connection should read on. While it does not, the network holds the broker back. */
    synchronized boolean wantsMore() {
        return !full || skipping;
    }

    /**
     * Whether it has skipped messages, and all that it kept have been acknowledged. Only a new connection brings the
     * skipped ones again.
     */
    synchronized boolean isSpentAfter(long acknowledgements) {
        return skipped && acknowledgements == kept;
    }

    synchronized long dropped() {
        return dropped;
    }

    /** No confirmation will come any more, so what would have to wait for one is left to the next connection. */
    synchronized void close() {
        closed = true;
        long room = mostUnconfirmed - (taken - confirmed);
        for (int left = waiting.size(); left > 0; left--) {
            ReceivedMessage message = waiting.remove();
            if (message.packet() == 0 || room-- > 0) {
                waiting.add(message);
            }
        }
    }

    /**
     * The answer to a ping arrives behind all that the broker has already sent. A full inbox that awaits one must
     * therefore read on, and skip the messages in between.
     */
    private void skipIfStuck() {
        skipping |= full && awaitsConfirmation();
    }

    private static int weight(ReceivedMessage message) {
        return BYTES_EACH + message.topic().length() + message.payload().length;
    }
}
