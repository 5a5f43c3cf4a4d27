package io.meerkat.messages;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A receiver's clocks at one moment. Time reaches the engine only in this form.
 *
 * @param receiver unique to one run of one receiver process
 * @param wall its wall clock, which may step either way
 * @param elapsed milliseconds on its monotonic clock
 * @param inputs the inputs that it has connected
 * @param awaited the other inputs that have a subscription; another receiver may have them connected
 * @param rejecting the inputs that reject all they get at this receiver, each with its last rejection's reason
 * @param slowing why it is turning senders away, if it is
 */
public record Stamp(
        String receiver,
        long wall,
        long elapsed,
        List<String> inputs,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> awaited,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, String> rejecting,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String slowing) {
    /** A longer pause between stamps means that nobody was listening, so an idle receiver must tick well within it. */
    public static final Duration LONGEST_PAUSE = Duration.ofSeconds(5);

    public Stamp {
        awaited = Objects.requireNonNullElse(awaited, List.of());
        rejecting = Objects.requireNonNullElse(rejecting, Map.of());
    }

    public Stamp(String receiver, long wall, long elapsed, List<String> inputs, List<String> awaited) {
        this(receiver, wall, elapsed, inputs, awaited, Map.of(), null);
    }

    public Stamp(String receiver, long wall, long elapsed, List<String> inputs) {
        this(receiver, wall, elapsed, inputs, List.of());
    }
}
