package io.meerkat.clustering.models;

import io.meerkat.clustering.learners.CurrentThresholds;
import io.meerkat.clustering.learners.Learners;
import io.meerkat.learning.ClusterPlot;
import io.meerkat.learning.PastFit;
import io.meerkat.model.definition.ModelDefinition;
import io.meerkat.model.value.Choices;
import io.meerkat.web.Page;
import io.meerkat.web.Paging;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import java.time.Instant;
import java.util.List;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** What a model has learned from, for plots. */
@RestController
@RequestMapping("/api/v1/models/{name}")
class PlotController {
    /**
     * The samples of one key and context.
     *
     * @param key the values of the model's {@code per} fields, joined with {@code /}
     * @param context a period, and after a {@code /} any value of the model's contextBy field
     * @param features the model's features
     * @param samples how many it holds
     * @param points an even share of those, up to 1,000, oldest first
     */
    record SamplesView(String key, String context, List<String> features, int samples, List<ClusterPlot.Dot> points) {}

    /**
     * The past fits of one key and context.
     *
     * @param key the values of the model's {@code per} fields, joined with {@code /}
     * @param context a period, and after a {@code /} any value of the model's contextBy field
     * @param fits oldest first
     */
    record PastFits(String key, String context, List<PastFitView> fits) {}

    /**
     * How clear the two states were in one fit.
     *
     * @param time when it was made, on the key's clock
     * @param status only an accepted fit's thresholds come into force
     * @param silhouette the usual mean silhouette
     * @param simplifiedSilhouette what {@code acceptAbove} is compared with
     */
    record PastFitView(
            Instant time,

            @Choices({"accepted", "weak", "one-state", "too-few"})
            String status,

            Double silhouette,
            Double simplifiedSilhouette) {
        // The numbers are boxed because only a Double is written without a fraction when it is whole.

        static PastFitView of(PastFit fit) {
            return new PastFitView(
                    Instant.ofEpochMilli(fit.time()),
                    fit.status().spelling(),
                    fit.silhouette(),
                    fit.simplifiedSilhouette());
        }
    }

    private final Learners learners;

    PlotController(Learners learners) {
        this.learners = learners;
    }

    /**
     * List a key's samples, with their clusters. They are for a scatter plot of what the model has learned from.
     *
     * @param key the key, as fits show it
     */
    @ApiResponse(responseCode = "200", description = "One page, with an item for each context.")
    @ApiResponse(responseCode = "404", description = ThresholdController.NO_MODEL)
    @ApiResponse(responseCode = "503", description = ThresholdController.BEHIND)
    @GetMapping("/samples")
    Page<SamplesView> listSamples(
            @PathVariable String name, @Parameter(example = "km-12") @RequestParam String key, Paging paging) {
        ModelDefinition model = learners.definition(name);
        return contexts(model, key, paging).map(current -> {
            ClusterPlot plot = learners.portrait(name, current.key(), current.context());
            return new SamplesView(key, current.context(), model.featureNames(), plot.samples(), plot.dots());
        });
    }

    /**
     * List a key's silhouettes over time. They show how clear its two states have been. The last 60 fits that had
     * enough samples are kept, accepted or not.
     *
     * @param key the key, as fits show it
     */
    @ApiResponse(responseCode = "200", description = "One page, with an item for each context.")
    @ApiResponse(responseCode = "404", description = ThresholdController.NO_MODEL)
    @ApiResponse(responseCode = "503", description = ThresholdController.BEHIND)
    @GetMapping("/fits")
    Page<PastFits> listPastFits(
            @PathVariable String name, @Parameter(example = "km-12") @RequestParam String key, Paging paging) {
        return contexts(learners.definition(name), key, paging)
                .map(current -> new PastFits(
                        key,
                        current.context(),
                        learners.portrait(name, current.key(), current.context()).fits().stream()
                                .map(PastFitView::of)
                                .toList()));
    }

    private Page<CurrentThresholds> contexts(ModelDefinition model, String key, Paging paging) {
        return paging.slice(
                learners.current(
                        model.name(),
                        (itsKey, context) -> model.per().display(itsKey).equals(key)),
                current -> ThresholdPages.sortKey(model, current.key(), current.context()));
    }
}
