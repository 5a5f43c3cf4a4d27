package io.meerkat.producer.backlog;

/**
 * An execution's times by this replica's clock. They move when that clock is set, while the times in the execution
 * itself never change.
 *
 * @param movedAt the time in the execution that {@code moved} corresponds to
 */
public record Timing(Mark arrived, Mark caused, Mark moved, long movedAt) {
    /** A time, and the replica whose clock is known to have agreed with it, if any. */
    public record Mark(long at, String witness) {}
}
