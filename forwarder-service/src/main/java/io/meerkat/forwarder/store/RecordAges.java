package io.meerkat.forwarder.store;

import io.meerkat.model.event.Reading;

/** A record that was made before the clock was set only seems old. */
public final class RecordAges {
    private RecordAges() {}

    /** Returns the earliest time that counts as older than this limit. While the clock is still not set, any does. */
    public static long earliestKnown(long limit) {
        return limit < Reading.EARLIEST_TRUSTED ? Long.MIN_VALUE : Reading.EARLIEST_TRUSTED;
    }
}
