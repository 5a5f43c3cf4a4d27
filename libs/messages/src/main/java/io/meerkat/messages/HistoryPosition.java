package io.meerkat.messages;

/**
 * The place in composite history just after one composite event. It means the same at every replica.
 *
 * @param position places the event in a history that does not have it, or no longer does
 */
public record HistoryPosition(Position position, String id) {
    /** The position before every composite event. */
    public static final HistoryPosition START = new HistoryPosition(new Position(Long.MIN_VALUE, 0, 0), "");

    public static HistoryPosition after(Message.Composite composite) {
        return new HistoryPosition(composite.position(), composite.event().id());
    }
}
