package io.meerkat.formats.time;

import org.jspecify.annotations.Nullable;

/** A parsed time, which may still need a zone or the order of day and month. */
public sealed interface WrittenTime {
    /** Milliseconds since 1970. */
    record Exact(long millis) implements WrittenTime {}

    /** A wall clock's time, counted as if it were in UTC. */
    record Local(long millis) implements WrittenTime {}

    /**
     * A date such as 01/02/2024, read in both orders. An order that gives no real date is null, and at least one is
     * not.
     */
    record Unordered(
            String text,
            @Nullable WrittenTime dayFirst,
            @Nullable WrittenTime monthFirst) implements WrittenTime {}
}
