package io.meerkat.engine.pattern;

import io.meerkat.model.event.EventView;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A match in progress.
 *
 * @param key the values of the rule's {@code per} fields, joined with {@code /}
 * @param startedAt the time of its first event
 * @param expiresAt when the rule's {@code within} ends it
 * @param waitingFor the steps that can take its next event
 * @param unless the not-steps that would halt it
 * @param steps its events so far, by step
 */
public record RunView(
        String key,
        Instant startedAt,
        @Nullable Instant expiresAt,
        List<String> waitingFor,
        List<String> unless,
        Map<String, List<EventView>> steps) {}
