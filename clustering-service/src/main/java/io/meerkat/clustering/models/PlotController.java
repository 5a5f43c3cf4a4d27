package io.meerkat.clustering.models;

import io.meerkat.clustering.learners.CurrentThresholds;
import io.meerkat.clustering.learners.Learners;
import io.meerkat.learning.ClusterPlot;
import io.meerkat.learning.PastFit;
import io.meerkat.model.definition.ModelDefinition;
import io.meerkat.web.Page;
import io.meerkat.web.Paging;
import java.util.List;
import java.util.Map;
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
     * One context's samples.
     *
     * @param samples how many it holds
     * @param points up to 1,000 of those
     */
    record Scatter(String key, String context, List<String> features, int samples, List<ClusterPlot.Dot> points) {}

    /** One context's fits, oldest first. */
    record Fits(String key, String context, List<Map<String, Object>> fits) {}

    private final Learners learners;

    PlotController(Learners learners) {
        this.learners = learners;
    }

    @GetMapping("/samples")
    Page<Scatter> listSamples(@PathVariable String name, @RequestParam String key, Paging paging) {
        ModelDefinition model = learners.definition(name);
        return contexts(model, key, paging).map(current -> {
            ClusterPlot portrait = learners.portrait(name, current.key(), current.context());
            return new Scatter(key, current.context(), model.featureNames(), portrait.samples(), portrait.dots());
        });
    }

    @GetMapping("/fits")
    Page<Fits> listFits(@PathVariable String name, @RequestParam String key, Paging paging) {
        return contexts(learners.definition(name), key, paging)
                .map(current -> new Fits(
                        key,
                        current.context(),
                        learners.portrait(name, current.key(), current.context()).fits().stream()
                                .map(PastFit::toDocument)
                                .toList()));
    }

    private Page<CurrentThresholds> contexts(ModelDefinition model, String key, Paging paging) {
        return paging.slice(
                learners.current(
                        model.name(),
                        (itsKey, context) -> model.per().display(itsKey).equals(key)),
                current -> ThresholdPages.place(model, current.key(), current.context()));
    }
}
