package io.meerkat.forwarder.sinks;

/**
 * What a sink keeps across a restart.
 *
 * @param incarnation tells the sink from a deleted one of the same name
 * @param passed it needs nothing up to and including the composite event with this {@code seq}
 */
record SinkPosition(String name, String incarnation, long passed, long delivered, long skipped) {
    SinkPosition passing(long seq) {
        return new SinkPosition(name, incarnation, seq, delivered, skipped);
    }

    SinkPosition delivering(long seq) {
        return new SinkPosition(name, incarnation, seq, delivered + 1, skipped);
    }

    SinkPosition skipping(long seq) {
        return new SinkPosition(name, incarnation, seq, delivered, skipped + 1);
    }
}
