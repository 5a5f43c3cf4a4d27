package io.meerkat.replication.following;

import io.meerkat.host.Host;

/**
 * How old a follower's messages are when it has handled them. Unlike a lag in messages, that needs no peer that is
 * further on, so it also shows a lone reader falling behind. Thread-safe, and never waits for a handler.
 */
final class FollowerDelay {
    /** A reader that has been given nothing for this long is at the end of its stream. */
    private static final long IDLE_MILLIS = 2_000;

    private final Host host;
    private boolean handling;
    private long sentAt;
    private long lastMillis;
    private long handledAt = -IDLE_MILLIS;

    FollowerDelay(Host host) {
        this.host = host;
    }

    /** The delay grows from here on until {@link #end}, however often the handler fails. */
    synchronized void begin(long sentAtMillis) {
        handling = true;
        sentAt = sentAtMillis;
    }

    synchronized void end() {
        handling = false;
        lastMillis = host.wall() - sentAt;
        handledAt = host.elapsed();
    }

    synchronized double seconds() {
        long millis = handling ? host.wall() - sentAt : host.elapsed() - handledAt < IDLE_MILLIS ? lastMillis : 0;
        return Math.max(0, millis) / 1000.0;
    }
}
