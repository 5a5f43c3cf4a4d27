package io.meerkat.producer;

import static io.meerkat.connectors.testing.Composites.composite;

import io.meerkat.messages.Position;
import io.meerkat.messages.Signal;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Plays a decider. */
final class Finals {
    private static final AtomicLong OFFSETS = new AtomicLong();

    private Finals() {}

    /** A FINAL caused just now, at a later position than all before it. */
    static Signal.Final next(String rule, String key, String... actions) {
        long offset = OFFSETS.incrementAndGet();
        return new Signal.Final(
                new Position(1, offset, 0),
                composite("c" + offset, rule, key),
                List.of(actions),
                System.currentTimeMillis());
    }

    static Signal.Final at(Position position, Signal.Final signal) {
        return new Signal.Final(position, signal.composite(), signal.actions(), signal.causedAt());
    }
}
