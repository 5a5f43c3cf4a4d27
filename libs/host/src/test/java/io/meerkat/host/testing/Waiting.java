package io.meerkat.host.testing;

import java.time.Duration;

/** How long tests wait for something that must happen. */
public final class Waiting {
    /** Long enough for a loaded machine. */
    public static final Duration PATIENCE = Duration.ofMinutes(2);

    private Waiting() {}
}
