package io.meerkat.engine.alarm;

import io.meerkat.model.Times;
import java.util.LinkedHashMap;
import java.util.Map;

/** An active alarm, as operators see it. */
public record Alarm(
        String id,
        String rule,
        String key,
        String severity,
        String message,
        long raisedAt,
        boolean acknowledged,
        boolean muted) {
    public Map<String, Object> toDocument() {
        Map<String, Object> document = new LinkedHashMap<>();
        document.put("id", id);
        document.put("alarmId", id);
        document.put("rule", rule);
        document.put("key", key);
        document.put("severity", severity);
        document.put("message", message);
        document.put("raisedAt", Times.format(raisedAt));
        document.put("acknowledged", acknowledged);
        document.put("muted", muted);
        return document;
    }
}
