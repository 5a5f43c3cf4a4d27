package io.meerkat.forwarder.history;

import java.util.List;

/** The history, for those who follow it from a position of their own. */
public interface Timeline {
    /** What one read found, and the position to read on from, which is past whatever did not match. */
    record Stretch(List<Recorded> found, long passed) {}

    /** The {@code seq} of the newest composite event, or 0. */
    long end();

    Stretch read(Filter filter, long after, int atMost);
}
