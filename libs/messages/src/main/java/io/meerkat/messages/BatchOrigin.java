package io.meerkat.messages;

import java.util.List;

/**
 * The subscription that a batch came through, and the messages that its readings were in. A server sends a message again
 * if it missed the acknowledgement, perhaps to another receiver, so only the log's readers can tell a repeat.
 *
 * @param polled the messages are versions of one document, which repeats only the version just before it
 * @param parts in the order of the readings, and covering them all
 */
public record BatchOrigin(String input, boolean polled, List<Part> parts) {
    /** The mark of messages that cannot be recognised, and so always count. */
    public static final long UNMARKED = 0;

    /** How many of an input's marks readers remember. A receiver leaves fewer messages than this unacknowledged. */
    public static final int REMEMBERED = 1_024;

    /**
     * One message, or several unmarked ones.
     *
     * @param mark the same at each delivery of the message
     * @param again whether it may have been delivered before; if not, an equal mark is a coincidence
     */
    public record Part(long mark, int readings, boolean again) {}
}
