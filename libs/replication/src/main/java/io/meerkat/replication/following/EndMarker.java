package io.meerkat.replication.following;

import io.meerkat.bus.Bus;
import io.meerkat.bus.Topic;
import io.meerkat.host.Host;
import io.meerkat.messages.Message;
import io.meerkat.messages.Wire;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Finds the end of a topic for a follower that is catching up. A stream cannot be asked where it ends, so this publishes a
 * marker: a follower that meets it has read all that was published before. Thread-safe, and never waits.
 */
final class EndMarker {
    private static final long AGAIN_MILLIS = 10_000;

    private final Topic topic;
    private final Bus bus;
    private final Host host;
    private Message.@Nullable Marker marker;
    private CompletableFuture<Void> stored = CompletableFuture.completedFuture(null);
    private long firstSentAt;
    private long sentAt;

    EndMarker(Topic topic, Bus bus, Host host) {
        this.topic = topic;
        this.bus = bus;
        this.host = host;
    }

    /** A marker that was stored can still be lost with its stream, so call this until it is met. */
    synchronized void sendIfDue() {
        long now = host.elapsed();
        if (marker == null) {
            marker = new Message.Marker(host.newId());
            firstSentAt = now;
        } else if (!stored.isCompletedExceptionally() && now - sentAt <= AGAIN_MILLIS) {
            return;
        }
        sentAt = now;
        stored = bus.publish(topic, Wire.encode(marker));
    }

    /** When the marker was first sent, if it is the one that is awaited. */
    synchronized OptionalLong sentAt(Message.Marker met) {
        return met.equals(marker) ? OptionalLong.of(firstSentAt) : OptionalLong.empty();
    }

    /** After a gap or a SYNC, only a new marker shows the end. */
    synchronized void forget() {
        marker = null;
    }
}
