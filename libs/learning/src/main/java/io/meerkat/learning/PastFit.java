package io.meerkat.learning;

import io.meerkat.model.Times;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * How clear the two states were in one fit. Silhouettes are kept to four decimals.
 *
 * @param time on the key's own clock
 */
public record PastFit(long time, Fit.Status status, double silhouette, double simplifiedSilhouette) {
    /** The public JSON form. */
    public Map<String, Object> toDocument() {
        Map<String, Object> document = new LinkedHashMap<>();
        document.put("time", Times.format(time));
        document.put("status", status.spelling());
        document.put("silhouette", silhouette);
        document.put("simplifiedSilhouette", simplifiedSilhouette);
        return document;
    }
}
