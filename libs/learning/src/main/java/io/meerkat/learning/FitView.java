package io.meerkat.learning;

import io.meerkat.model.value.Choices;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to learn the thresholds of a key and context.
 *
 * @param model the model's name
 * @param key the values of the model's {@code per} fields, joined with {@code /}. By default it is the source.
 * @param context a period, and after a {@code /} any value of the model's contextBy field
 * @param status only an accepted fit's thresholds come into force
 * @param samples how many readings it was made from
 * @param thresholds what this fit proposes, for each feature. Empty for {@code too-few}.
 * @param centroids the two states, ordered by the last feature
 * @param sizes how many samples are in each state
 * @param inertia the sum of squared distances to the centroids, in standardized units
 * @param silhouette the usual mean silhouette. It decides nothing.
 * @param simplifiedSilhouette what {@code acceptAbove} and {@code refitBelow} are compared with
 * @param inForce what rules use, which may be from an earlier fit. Empty if there is none.
 * @param time when it was made, on the key's clock
 * @param reason why it was made
 * @param verdict why it has its status
 * @param warnings what makes its thresholds doubtful
 */
public record FitView(
        String model,
        String key,
        String context,

        @Choices({"accepted", "weak", "one-state", "too-few"})
        String status,

        int samples,
        Map<String, Double> thresholds,
        List<Map<String, Double>> centroids,
        List<Integer> sizes,
        @Nullable Double inertia,
        @Nullable Double silhouette,
        @Nullable Double simplifiedSilhouette,
        Map<String, Double> inForce,
        Instant time,
        String reason,
        String verdict,
        List<String> warnings) {}
