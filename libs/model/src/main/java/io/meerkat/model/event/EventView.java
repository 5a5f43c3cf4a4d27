package io.meerkat.model.event;

import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A reading that has been accepted.
 *
 * @param id the sender's own id, or else one that Meerkat gave it
 * @param type what rules select it by
 * @param source the device that it is from
 * @param time the device's time, or else {@code received}
 * @param received when a receiver accepted it
 * @param data its fields by name, whose values may be any JSON
 */
public record EventView(
        String id, String type, String source, Instant time, Instant received, Map<String, @Nullable Object> data) {
    public static EventView of(Event event) {
        return new EventView(
                event.displayId(),
                event.type(),
                event.source(),
                Instant.ofEpochMilli(event.time()),
                Instant.ofEpochMilli(event.received()),
                event.data().toMap());
    }

    public static Map<String, List<EventView>> byStep(Map<String, List<Event>> steps) {
        Map<String, List<EventView>> views = new LinkedHashMap<>();
        steps.forEach((step, events) ->
                views.put(step, events.stream().map(EventView::of).toList()));
        return views;
    }
}
