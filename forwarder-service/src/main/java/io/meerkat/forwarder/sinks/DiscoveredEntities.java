package io.meerkat.forwarder.sinks;

import io.meerkat.model.Digest;
import io.meerkat.model.Times;
import io.meerkat.model.call.BodyTemplate;
import io.meerkat.model.call.CallText;
import io.meerkat.model.call.Filter;
import io.meerkat.model.definition.AlarmMirror;
import io.meerkat.model.definition.Call;
import io.meerkat.model.definition.MqttCall;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.value.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Writes alarms as Home Assistant's MQTT discovery wants them: a binary sensor for each rule and key. */
final class DiscoveredEntities {
    private static final int ID_HASH_CHARS = 16;
    private static final Filter SHORT_NAME = new Filter.Cut(100);

    /** Home Assistant records no attributes of a state if they pass 16 KiB together. */
    private static final Filter SHORT_MESSAGE = new Filter.Cut(2_000);

    private DiscoveredEntities() {}

    /**
     * Returns the entity's configuration and then its state. Both are retained, so Home Assistant finds them whenever
     * it starts. A match has no state to show, and gives no message.
     */
    static List<Call> messages(
            AlarmMirror.HomeAssistant target, String sink, CompositeEvent event, @Nullable String hiddenAs) {
        if (event.state() == CompositeEvent.State.MATCHED) {
            return List.of();
        }
        String id = idOf(sink, event.rule(), event.key());
        String stateTopic = "meerkat/alarms/" + id;
        Map<String, Object> configuration = new LinkedHashMap<>();
        configuration.put("name", event.rule());
        configuration.put("unique_id", id);
        configuration.put("device_class", "problem");
        configuration.put("state_topic", stateTopic);
        configuration.put("value_template", "{{ value_json.alarm }}");
        configuration.put("json_attributes_topic", stateTopic);
        configuration.put("qos", 1);
        configuration.put("device", device(sink, event.key()));
        return List.of(
                retained(target, target.prefix() + "/binary_sensor/" + id + "/config", configuration),
                retained(target, stateTopic, state(event, hiddenAs)));
    }

    private static Map<String, Object> device(String sink, String key) {
        return new TreeMap<>(Map.of(
                "identifiers",
                List.of(idOf(sink, "", key)),
                "name",
                key.isBlank() ? "Meerkat" : SHORT_NAME.apply(key),
                "manufacturer",
                "Meerkat"));
    }

    private static Map<String, Object> state(CompositeEvent event, @Nullable String hiddenAs) {
        boolean cleared = event.state() == CompositeEvent.State.CLEARED;
        return new TreeMap<>(Map.of(
                "alarm",
                hiddenAs == null && !cleared ? "ON" : "OFF",
                "status",
                cleared ? "cleared" : Objects.requireNonNullElse(hiddenAs, "active"),
                "alarm_id",
                Objects.requireNonNullElse(event.alarmId(), event.id()),
                "rule",
                event.rule(),
                "key",
                SHORT_MESSAGE.apply(event.key()),
                "severity",
                event.severity(),
                "message",
                SHORT_MESSAGE.apply(event.message()),
                "time",
                Times.format(event.time())));
    }

    /** A topic of discovery allows only a few ASCII characters, and a key can have any. */
    private static String idOf(String sink, String rule, String key) {
        return "meerkat_" + new Digest().add(sink).add(rule).add(key).toId().substring(0, ID_HASH_CHARS);
    }

    private static Call retained(AlarmMirror.HomeAssistant target, String topic, Map<String, Object> payload) {
        var json = new BodyTemplate(BodyTemplate.JSON, CallText.literal(Json.write(payload)));
        return new MqttCall(target.broker(), CallText.literal(topic), json, true, null, target.timeout());
    }
}
