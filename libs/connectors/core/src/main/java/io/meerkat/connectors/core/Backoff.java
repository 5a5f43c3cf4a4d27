package io.meerkat.connectors.core;

import java.time.Duration;

/** A pause that doubles with each failure, up to a limit. */
public record Backoff(Duration first, Duration longest) {
    /** Returns the pause after this many failures in a row, counted from 1. */
    public long millisAfter(int failures) {
        double millis = Math.scalb((double) first.toMillis(), failures - 1);
        return (long) Math.min(millis, (double) longest.toMillis());
    }
}
