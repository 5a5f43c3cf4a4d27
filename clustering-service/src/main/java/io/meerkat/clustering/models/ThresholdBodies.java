package io.meerkat.clustering.models;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Describes the bodies that change thresholds. {@link ThresholdRequests} reads them, so that an error names its place. */
final class ThresholdBodies {
    private ThresholdBodies() {}

    /**
     * A key, and which of its contexts.
     *
     * @param key as fits show it. A list of its values is read too. Only a model with {@code per: []} needs none.
     * @param context by default, all of the key's
     * @param note why, for the history, in up to 200 characters. The items of a list have none.
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record ThresholdTarget(
            @Nullable String key,
            @Nullable String context,
            @Nullable String note) {}

    /**
     * Thresholds for one key.
     *
     * @param thresholds one for every feature, or none to take earlier ones out
     */
    record OutsideThresholds(@JsonUnwrapped ThresholdTarget target, Map<String, Double> thresholds) {}

    /**
     * What to pin.
     *
     * @param thresholds one for every feature. By default, those in force.
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record ThresholdPin(
            @JsonUnwrapped ThresholdTarget target, @Nullable Map<String, Double> thresholds) {}

    /**
     * What to roll back to.
     *
     * @param version by default, one step further back each time
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record ThresholdRollback(
            @JsonUnwrapped ThresholdTarget target, @Nullable Integer version) {}
}
