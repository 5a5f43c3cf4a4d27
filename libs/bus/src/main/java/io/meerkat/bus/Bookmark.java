package io.meerkat.bus;

/** A reader's place in a topic, as text to store beside the state that it has built. Only the bus interprets it. */
public record Bookmark(String text) {
    /** Before the oldest message that is kept. */
    public static final Bookmark START = new Bookmark("");
}
