package io.meerkat.engine.rule;

import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.event.Event;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The part of a composite event that depends on the form of its rule. */
public record Conclusion(
        String id,
        CompositeEvent.State state,
        long time,
        Map<String, List<Event>> steps,
        @Nullable String alarmId,
        @Nullable String reason) {}
