package io.meerkat.model.event;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import io.meerkat.model.Times;
import io.meerkat.model.value.Node;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a rule concluded. Its id is derived from its content, so every replica gives it the same one.
 *
 * @param keyFields the rule's {@code per} fields and their values
 * @param columns the columns that tables have for its key
 * @param time when the match completed, on the key's clock
 * @param detectedAt the receiver's clock at that point in the log
 * @param unusual by model, the assessment behind each {@code unusual()} that the rule reads
 * @param steps the events behind it by step, oldest first, without the steps that bound nothing
 * @param alarmId the same for an alarm's raise, reminders and clear
 * @param reason why an alarm cleared, when it was not the data that cleared it
 * @param excursion on a clear
 * @param acknowledgement on an acknowledgement, and on the clear of an alarm that had one
 * @param inhibitedBy the rule whose alarm keeps this one quiet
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
        @Nullable String reason,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, Object> columns,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, Assessment> unusual,
        @Nullable ExcursionSummary excursion,
        @Nullable Acknowledgement acknowledgement,
        @Nullable String inhibitedBy) {
    public static final String TYPE_PREFIX = "rule.";

    /** The one step of a route's message. Its event has the message's own id, and the fields of the alarms. */
    public static final String ROUTE_STEP = "fields";

    /** The rule that {@link #isReport reports} name. */
    public static final String REPORT_RULE = "meerkat.report";

    /**
     * The properties of the JSON form, in order. Each has its own function, so that a placeholder computes only the one
     * that it names.
     */
    private static final Map<String, Function<CompositeEvent, @Nullable Object>> PROPERTIES = properties();

    /** A pattern gives MATCHED; the others are the life of an alarm. */
    public enum State {
        MATCHED,
        RAISED,
        REMINDER,
        CLEARED,
        ACKNOWLEDGED
    }

    /** A message leaves out {@code columns} and {@code unusual} when there are none. */
    public CompositeEvent {
        columns = Objects.requireNonNullElse(columns, Map.of());
        unusual = Objects.requireNonNullElse(unusual, Map.of());
    }

    /** Makes one that has no excursion or acknowledgement, and is not inhibited. */
    public CompositeEvent(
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
            @Nullable String reason,
            Map<String, Object> columns,
            Map<String, Assessment> unusual) {
        this(
                id,
                rule,
                ruleVersion,
                key,
                keyFields,
                source,
                state,
                time,
                detectedAt,
                severity,
                message,
                data,
                thresholds,
                steps,
                alarmId,
                reason,
                columns,
                unusual,
                null,
                null,
                null);
    }

    public CompositeEvent withInhibitor(@Nullable String other) {
        return with(source, message, steps, alarmId, acknowledgement, other);
    }

    /** Returns it as part of another alarm, and with that one's answer if it has any. */
    public CompositeEvent ofAlarm(@Nullable String id, @Nullable Acknowledgement answer) {
        return with(source, message, steps, id, answer == null ? acknowledgement : answer, inhibitedBy);
    }

    /** Returns it with another source. If it has the source as its key, the key changes too. */
    public CompositeEvent ofSource(String other) {
        return with(other, message, steps, alarmId, acknowledgement, inhibitedBy);
    }

    public CompositeEvent withMessage(String other) {
        return with(source, other, steps, alarmId, acknowledgement, inhibitedBy);
    }

    public CompositeEvent withoutSteps() {
        return with(source, message, Map.of(), alarmId, acknowledgement, inhibitedBy);
    }

    private CompositeEvent with(
            String source,
            String message,
            Map<String, List<Event>> steps,
            @Nullable String alarmId,
            @Nullable Acknowledgement acknowledgement,
            @Nullable String inhibitedBy) {
        boolean rekeyed = !source.equals(this.source) && keyFields.equals(Map.of("source", this.source));
        return new CompositeEvent(
                id,
                rule,
                ruleVersion,
                rekeyed ? source : key,
                rekeyed ? Map.of("source", source) : keyFields,
                source,
                state,
                time,
                detectedAt,
                severity,
                message,
                data,
                thresholds,
                steps,
                alarmId,
                reason,
                columns,
                unusual,
                excursion,
                acknowledgement,
                inhibitedBy);
    }

    /** Returns whether it is a site's report to its fellow shards and their overview, and so not meant for people. */
    @JsonIgnore
    public boolean isReport() {
        return rule.equals(REPORT_RULE);
    }

    public String type() {
        return TYPE_PREFIX + rule;
    }

    /**
     * The type of event as which other rules see it. An acknowledgement has a type of its own, since it would make
     * {@code state == "raised"} false in a rule that watches an alarm which still stands.
     */
    public String typeForRules() {
        return state == State.ACKNOWLEDGED ? Acknowledgement.TYPE : type();
    }

    /** The names of the properties that {@link #toDocument} may have. */
    public static List<String> propertyNames() {
        return List.copyOf(PROPERTIES.keySet());
    }

    /** The same JSON as {@link CompositeEventView} gives, as plain values. Sinks and actions send it. */
    public Map<String, @Nullable Object> toDocument() {
        Map<String, @Nullable Object> document = new LinkedHashMap<>();
        PROPERTIES.forEach((name, property) -> {
            Object value = property.apply(this);
            if (value != null) {
                document.put(name, value);
            }
        });
        return document;
    }

    /**
     * Reads a field or column, as a placeholder of an action or sink does. Looks in the key's fields, the composite event's own
     * properties, its {@code data}, its key's columns and then its last event's data, so that a device cannot pose as any of the others.
     */
    public @Nullable Object lookUp(FieldPath path) {
        return path.read(this::visible);
    }

    /** Whether a route has written it. A rule's id is a hash of its events' ids, so it is never one of them. */
    @JsonIgnore
    public boolean isRouteMessage() {
        return steps.getOrDefault(ROUTE_STEP, List.of()).stream().anyMatch(event -> id.equals(event.id()));
    }

    /** The event that other rules see. A name in {@code data} hides that of an excursion's or an acknowledgement's part. */
    public Event toEvent() {
        Map<String, @Nullable Object> fields = data.toMap();
        if (excursion != null) {
            excursion.toMap().forEach(fields::putIfAbsent);
        }
        if (acknowledgement != null) {
            acknowledgement.toMap().forEach(fields::putIfAbsent);
        }
        if (state == State.ACKNOWLEDGED) {
            fields.put("rule", rule);
        }
        fields.put("state", Node.spelling(state));
        fields.put("severity", severity);
        fields.putAll(keyFields);
        fields.remove("source");
        return new Event(id, 0, id, typeForRules(), source, time, detectedAt, Fields.of(fields));
    }

    private @Nullable Object visible(String name) {
        Object own = keyFields.containsKey(name) ? keyFields.get(name) : property(name);
        if (own != null) {
            return own;
        }
        if (data.names().contains(name)) {
            return data.get(name);
        }
        if (columns.containsKey(name)) {
            return columns.get(name);
        }
        Object last = steps.values().stream()
                .reduce((earlier, later) -> later)
                .map(events -> events.get(events.size() - 1).data().get(name))
                .orElse(null);
        // A field literally named "data.x" would otherwise win over the path.
        boolean shadowsProperty = last != null
                && name.contains(".")
                && property(FieldPath.parse(name).head()) != null;
        return shadowsProperty ? null : last;
    }

    private @Nullable Object property(String name) {
        var property = PROPERTIES.get(name);
        return property == null ? null : property.apply(this);
    }

    private @Nullable Map<String, Object> unusualDocument() {
        Map<String, Object> byModel = new LinkedHashMap<>();
        unusual.forEach((model, assessment) -> byModel.put(model, assessment.toDocument()));
        return byModel.isEmpty() ? null : byModel;
    }

    private Map<String, Object> stepsDocument() {
        Map<String, Object> bound = new LinkedHashMap<>();
        steps.forEach((step, events) ->
                bound.put(step, events.stream().map(Event::toDocument).toList()));
        return bound;
    }

    private static Map<String, Function<CompositeEvent, @Nullable Object>> properties() {
        Map<String, Function<CompositeEvent, @Nullable Object>> properties = new LinkedHashMap<>();
        properties.put("id", CompositeEvent::id);
        properties.put("type", CompositeEvent::type);
        properties.put("rule", CompositeEvent::rule);
        properties.put("ruleVersion", CompositeEvent::ruleVersion);
        properties.put("key", CompositeEvent::key);
        properties.put("keyFields", CompositeEvent::keyFields);
        properties.put("columns", event -> event.columns().isEmpty() ? null : event.columns());
        properties.put("source", CompositeEvent::source);
        properties.put("state", event -> Node.spelling(event.state()));
        properties.put("alarmId", CompositeEvent::alarmId);
        properties.put("reason", CompositeEvent::reason);
        properties.put("inhibitedBy", CompositeEvent::inhibitedBy);
        properties.put(
                "acknowledgement", event -> event.acknowledgement == null ? null : event.acknowledgement.toMap());
        properties.put("excursion", event -> event.excursion == null ? null : event.excursion.toMap());
        properties.put("time", event -> Times.format(event.time()));
        properties.put("detectedAt", event -> Times.format(event.detectedAt()));
        properties.put("severity", CompositeEvent::severity);
        properties.put("message", CompositeEvent::message);
        properties.put("data", event -> event.data().toMap());
        properties.put("thresholds", CompositeEvent::thresholds);
        properties.put("unusual", CompositeEvent::unusualDocument);
        properties.put("steps", CompositeEvent::stepsDocument);
        return properties;
    }
}
