package io.meerkat.model.event;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.meerkat.model.Times;
import io.meerkat.model.value.Node;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a rule concluded. Its id is derived from its content, so every replica gives it the same one.
 *
 * @param keyFields the rule's {@code per} fields and their values
 * @param time when the match completed, on the key's clock
 * @param detectedAt the receiver's clock at that point in the log
 * @param steps the events behind it by step, oldest first, without the steps that bound nothing
 * @param alarmId the same for an alarm's raise, reminders and clear
 * @param reason why an alarm cleared, when it was not the data that cleared it
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record CompositeEvent(
        String id,
        String rule,
        int ruleVersion,
        String key,
        Map<String, String> keyFields,
        String source,
        State state,
        long time,
        long detectedAt,
        String severity,
        String message,
        Fields data,
        Map<String, Map<String, Double>> thresholds,
        Map<String, List<Event>> steps,
        @Nullable String alarmId,
        @Nullable String reason) {
    public static final String TYPE_PREFIX = "rule.";

    /** A pattern gives MATCHED; the others are the life of an alarm. */
    public enum State {
        MATCHED,
        RAISED,
        REMINDER,
        CLEARED
    }

    public String type() {
        return TYPE_PREFIX + rule;
    }

    /** The public JSON form, as history, sinks and actions give it. */
    public Map<String, @Nullable Object> toDocument() {
        Map<String, @Nullable Object> document = new LinkedHashMap<>();
        document.put("id", id);
        document.put("type", type());
        document.put("rule", rule);
        document.put("ruleVersion", ruleVersion);
        document.put("key", key);
        document.put("keyFields", keyFields);
        document.put("source", source);
        document.put("state", Node.spelling(state));
        document.put("alarmId", alarmId);
        document.put("reason", reason);
        document.put("time", Times.format(time));
        document.put("detectedAt", Times.format(detectedAt));
        document.put("severity", severity);
        document.put("message", message);
        document.put("data", data.toMap());
        document.put("thresholds", thresholds);
        Map<String, Object> bound = new LinkedHashMap<>();
        steps.forEach((step, events) ->
                bound.put(step, events.stream().map(Event::toDocument).toList()));
        document.put("steps", bound);
        document.values().removeIf(Objects::isNull);
        return document;
    }

    /**
     * What a placeholder of an action or sink stands for. Looks in the key's fields, the composite event's own
     * properties, its {@code data} and then its last event's data, so that a device cannot pose as any of the others.
     */
    public @Nullable Object lookUp(FieldPath path) {
        Map<String, @Nullable Object> visible = new HashMap<>();
        steps.values().stream()
                .reduce((earlier, later) -> later)
                .ifPresent(events ->
                        visible.putAll(events.get(events.size() - 1).data().toMap()));
        Map<String, @Nullable Object> document = toDocument();
        // A field literally named "data.x" would otherwise win over the path.
        visible.keySet()
                .removeIf(name -> name.contains(".")
                        && document.containsKey(FieldPath.parse(name).head()));
        visible.putAll(data.toMap());
        visible.putAll(document);
        visible.putAll(keyFields);
        return path.read(visible::get);
    }

    /** The event that other rules see: {@code data}, {@code state}, {@code severity} and the key's fields. */
    public Event toEvent() {
        Map<String, @Nullable Object> fields = data.toMap();
        fields.put("state", Node.spelling(state));
        fields.put("severity", severity);
        fields.putAll(keyFields);
        fields.remove("source");
        return new Event(id, 0, id, type(), source, time, detectedAt, Fields.of(fields));
    }
}
