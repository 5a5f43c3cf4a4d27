package io.meerkat.learning;

import io.meerkat.messages.LogRecord;
import io.meerkat.model.Times;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to learn the thresholds of a key and context. Fits are stored as JSON, so components keep their names.
 *
 * @param key as {@code KeyFields.keyOf} gives it
 * @param displayKey the key as people read it
 * @param time on the key's own clock
 * @param thresholds what this fit proposes; empty if there were too few samples
 * @param clusters null if there were too few samples
 * @param reason why it was made, in words
 * @param verdict why it was or was not accepted, in words
 * @param warnings what makes its thresholds doubtful, whatever its status
 * @param inForce the accepted thresholds after this fit, which may be an earlier fit's; empty if there are none
 * @param changed whether this fit changed {@code inForce}
 */
public record Fit(
        String model,
        String key,
        String displayKey,
        String context,
        long time,
        Status status,
        int samples,
        Map<String, Double> thresholds,
        @Nullable Clusters clusters,
        String reason,
        String verdict,
        List<String> warnings,
        Map<String, Double> inForce,
        boolean changed) {
    /** The outcome of a fit, which is the first of these that applies. */
    public enum Status {
        TOO_FEW,
        ONE_STATE,
        WEAK,
        ACCEPTED;

        public String spelling() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    /** Returns what deciders must be told: new thresholds, a withdrawal (an entry with no values), or nothing. */
    public Optional<LogRecord.Thresholds.Entry> change() {
        return changed ? Optional.of(new LogRecord.Thresholds.Entry(key, context, inForce)) : Optional.empty();
    }

    /** The public JSON form. */
    public Map<String, @Nullable Object> toDocument() {
        Map<String, @Nullable Object> document = new LinkedHashMap<>();
        document.put("model", model);
        document.put("key", displayKey);
        document.put("context", context);
        document.put("status", status.spelling());
        document.put("samples", samples);
        document.put("thresholds", thresholds);
        document.put(
                "centroids",
                clusters == null
                        ? List.of()
                        : clusters.centroids().stream().map(this::byFeature).toList());
        document.put("sizes", clusters == null ? List.of() : clusters.sizes());
        document.put("inertia", clusters == null ? null : clusters.inertia());
        document.put("silhouette", clusters == null ? null : clusters.silhouette());
        document.put("simplifiedSilhouette", clusters == null ? null : clusters.simplifiedSilhouette());
        document.put("inForce", inForce);
        document.put("time", Times.format(time));
        document.put("reason", reason);
        document.put("verdict", verdict);
        document.put("warnings", warnings);
        return document;
    }

    private Map<String, Double> byFeature(List<Double> centroid) {
        Map<String, Double> values = new LinkedHashMap<>();
        Iterator<Double> next = centroid.iterator();
        thresholds.keySet().forEach(feature -> values.put(feature, next.next()));
        return values;
    }
}
