package io.meerkat.learning;

import io.meerkat.model.definition.ModelDefinition;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * One key of a model, with its clocks and its series. Keys share no clock, so one device's wrong time harms no other.
 */
final class ModelKey {
    final String name;

    /** The key's series, by the name of their context. */
    final Map<String, KeySeries> seriesByContext = new LinkedHashMap<>(2);

    /** The time of the newest sample, from which the model's {@code history} is counted back. */
    long newest = KeySeries.NEVER;

    /** The time of the newest live event. Samples from history do not move it. */
    long clock = KeySeries.NEVER;

    /** When the key last gave a sample, on the caller's clock. */
    long lastSampleAt;

    ModelKey(String name) {
        this.name = name;
    }

    /** Returns the time of the oldest sample that is still within the model's {@code history}. */
    long horizon(ModelDefinition model) {
        return newest - model.history().toMillis() + 1;
    }

    boolean hasThresholds() {
        return seriesByContext.values().stream()
                .anyMatch(series -> !series.inForce().isEmpty());
    }
}
