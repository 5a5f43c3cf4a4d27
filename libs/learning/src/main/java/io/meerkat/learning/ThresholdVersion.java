package io.meerkat.learning;

import io.meerkat.model.Times;
import io.meerkat.model.value.Node;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The thresholds of a key and context from one change to the next.
 *
 * @param key as {@code KeyFields.keyOf} gives it
 * @param version counts up from 1 for each key and context
 * @param time of the fit, on the key's own clock, or of the request
 * @param thresholds empty if they were withdrawn
 */
public record ThresholdVersion(
        String model,
        String key,
        String displayKey,
        String context,
        int version,
        long time,
        Origin origin,
        Map<String, Double> thresholds,
        String reason) {
    /** Where thresholds come from. A later origin in this list overrides an earlier one. */
    public enum Origin {
        LEARNED,
        OUTSIDE,
        PINNED
    }

    /** The public JSON form. */
    public Map<String, @Nullable Object> toDocument() {
        Map<String, @Nullable Object> document = new LinkedHashMap<>();
        document.put("model", model);
        document.put("key", displayKey);
        document.put("context", context);
        document.put("version", version);
        document.put("time", Times.format(time));
        document.put("origin", Node.spelling(origin));
        document.put("thresholds", thresholds);
        document.put("reason", reason);
        return document;
    }
}
