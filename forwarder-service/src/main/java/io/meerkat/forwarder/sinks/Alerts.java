package io.meerkat.forwarder.sinks;

import io.meerkat.model.Times;
import io.meerkat.model.call.BodyTemplate;
import io.meerkat.model.call.CallText;
import io.meerkat.model.definition.AlarmMirror;
import io.meerkat.model.definition.HttpCall;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.value.Json;
import io.meerkat.model.value.Values;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Writes composite events as the alerts of Alertmanager's API, version 2. */
final class Alerts {
    /**
     * How long an alert fires after it was last sent. Alertmanager's own five minutes would resolve every alarm during
     * a short outage of Meerkat.
     */
    private static final Duration VALIDITY = Duration.ofDays(7);

    private Alerts() {}

    /**
     * Returns the request that tells of an event. Labels are what identifies an alert, so they all come from the
     * alarm's {@code raise}, even if its rule or its table has changed since.
     *
     * @param hiddenAs why an active alarm is not to be shown, if it is not
     */
    static HttpCall request(
            AlarmMirror.Alertmanager target,
            CompositeEvent event,
            CompositeEvent raise,
            @Nullable String hiddenAs,
            long now) {
        Map<String, String> labels = labels(raise, target.labels());
        long start = raise.detectedAt();
        List<Map<String, Object>> alerts;
        if (hiddenAs != null) {
            // Alertmanager has no other way to take an alert back, so the summary says that it has not cleared.
            Map<String, String> annotations = annotations(raise);
            annotations.put("summary", raise.message() + " (still active, but " + hiddenAs + ")");
            alerts = resolved(labels, annotations, start, now);
        } else {
            alerts = switch (event.state()) {
                case MATCHED -> List.of(Map.of("labels", labels, "annotations", annotations(event)));
                case CLEARED -> resolved(labels, annotations(event), start, event.detectedAt());
                default ->
                    List.of(alert(labels, annotations(raise), start, Math.max(start, now) + VALIDITY.toMillis()));
            };
        }
        HttpCall post = target.post();
        var body = new BodyTemplate(BodyTemplate.JSON, CallText.literal(Json.write(alerts)));
        return new HttpCall(post.url(), post.method(), post.headers(), post.login(), body, null, post.timeout());
    }

    /**
     * An end that lies ahead by Alertmanager's clock loses to the later one that it has. An alert of no length replaces
     * that one outright, so this works even if Meerkat's clock is fast.
     */
    private static List<Map<String, Object>> resolved(
            Map<String, String> labels, Map<String, String> annotations, long start, long end) {
        return List.of(
                alert(labels, annotations, start, start), alert(labels, annotations, start, Math.max(start, end)));
    }

    private static Map<String, Object> alert(
            Map<String, String> labels, Map<String, String> annotations, long start, long end) {
        return Map.of(
                "labels",
                labels,
                "annotations",
                annotations,
                "startsAt",
                Times.format(start),
                "endsAt",
                Times.format(end));
    }

    private static Map<String, String> labels(CompositeEvent event, Map<String, String> fixed) {
        Map<String, String> labels = new TreeMap<>();
        new TreeMap<>(event.columns()).forEach((name, value) -> labels.put(labelName(name), Values.display(value)));
        new TreeMap<>(event.keyFields()).forEach((name, value) -> labels.put(labelName(name), value));
        labels.putAll(fixed);
        labels.putAll(Map.of("alertname", event.rule(), "key", event.key(), "severity", event.severity()));
        return labels;
    }

    private static Map<String, String> annotations(CompositeEvent event) {
        Map<String, String> annotations = new TreeMap<>(Map.of("summary", event.message()));
        annotations.put("alarm_id", Objects.requireNonNullElse(event.alarmId(), event.id()));
        return annotations;
    }

    private static String labelName(String field) {
        return field.replaceAll("\\W", "_").replaceFirst("^(?=\\d|$)", "_");
    }
}
