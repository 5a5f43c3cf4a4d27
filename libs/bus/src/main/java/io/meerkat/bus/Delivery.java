package io.meerkat.bus;

/** One message, as a reader meets it. */
public interface Delivery {
    byte[] body();

    MessageId id();

    /** Whether the message with that id is this one, or came before it in the topic. */
    boolean isAtOrAfter(MessageId other);

    /**
     * Tells apart the periods between which offsets may repeat. It grows when the stream is found to be shortened or
     * replaced, and when a message shows that another reader has a greater epoch.
     */
    long epoch();

    /** Grows within an epoch, with holes. */
    long offset();

    /** When it was first sent, by its publisher's wall clock. */
    long sentAtMillis();

    Lineage lineage();

    /** Where to subscribe to get the messages after this one. */
    Bookmark bookmark();
}
