package io.meerkat.producer.backlog;

/**
 * An execution's times as this replica's clock would give them. They move when that is set; the execution's never do.
 *
 * @param movedAt the execution's own time that {@code moved} stands for
 */
public record Timing(Mark arrived, Mark caused, Mark moved, long movedAt) {
    /** A time, and the replica whose clock is known to have agreed with it, if any. */
    public record Mark(long at, String witness) {}
}
