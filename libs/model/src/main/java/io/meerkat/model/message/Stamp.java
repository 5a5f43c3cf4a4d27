package io.meerkat.model.message;

import java.time.Duration;
import java.util.List;

/**
 * A receiver's clocks at one moment. Time reaches the engine only in this form.
 *
 * @param receiver unique to one life of one receiver process
 * @param wall its wall clock, which may step either way
 * @param elapsed milliseconds on its monotonic clock
 * @param inputs the inputs that it has connected
 */
public record Stamp(String receiver, long wall, long elapsed, List<String> inputs) {
    /** A longer pause between stamps means that nobody was listening, so an idle receiver must tick well within it. */
    public static final Duration LONGEST_PAUSE = Duration.ofSeconds(5);
}
