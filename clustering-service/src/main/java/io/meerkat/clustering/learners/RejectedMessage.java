package io.meerkat.clustering.learners;

import io.meerkat.model.Times;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An MQTT message that was set aside. Stored as JSON, so the components keep their names.
 *
 * @param number counts up from 1 for each model
 * @param id the same for every repeat of the message
 */
public record RejectedMessage(long number, String id, long time, String topic, String reason, String excerpt) {
    /** The public JSON form. */
    public Map<String, @Nullable Object> toDocument() {
        Map<String, @Nullable Object> document = new LinkedHashMap<>();
        document.put("time", Times.format(time));
        document.put("topic", topic);
        document.put("reason", reason);
        document.put("payload", excerpt);
        return document;
    }
}
