package io.meerkat.clustering.learners;

import io.meerkat.learning.Clusters;
import io.meerkat.learning.Fit;
import io.meerkat.service.metrics.Gauges;
import io.meerkat.service.metrics.Names;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The latest fits, summed up by model, since one may have 50,000 keys. */
final class ModelMeters {
    private final Supplier<Learning> source;
    private final Gauges fits;
    private final Gauges meanSilhouette;
    private final Gauges leastSilhouette;
    private final Gauges turnedAway;

    ModelMeters(Supplier<Learning> source, LeaseHolder holder, MeterRegistry meters) {
        this.source = source;
        fits = new Gauges(meters, "meerkat.model.fits", "Keys and contexts, by the status of their latest fit");
        meanSilhouette = new Gauges(
                meters, "meerkat.model.silhouette.mean", "Mean simplified silhouette of the model's latest fits");
        leastSilhouette = new Gauges(
                meters, "meerkat.model.silhouette.min", "Lowest simplified silhouette of the model's latest fits");
        turnedAway = new Gauges(
                meters,
                "meerkat.clustering.samples.turned.away",
                "Samples left out because their model had its most keys, or values of contextBy");
        Counter updates = Counter.builder("meerkat.clustering.threshold.updates")
                .description("Thresholds of a key and context that this replica has published")
                .register(meters);
        holder.onUpdate(version -> updates.increment());
    }

    boolean look() {
        Learning learning = source.get();
        List<String> models = learning.models().stream()
                .map(model -> model.definition().name())
                .toList();
        var names = new Names(models);
        Map<Tags, Long> counts = new HashMap<>();
        Map<Tags, DoubleSummaryStatistics> silhouettes = new HashMap<>();
        for (String model : models) {
            Tags label = Tags.of("model", names.label(model));
            List<Fit> latest = learning.latestFits(model);
            for (Fit.Status status : Fit.Status.values()) {
                long count =
                        latest.stream().filter(fit -> fit.status() == status).count();
                counts.merge(label.and("status", status.spelling()), count, Long::sum);
            }
            for (Fit fit : latest) {
                Clusters clusters = fit.clusters();
                if (clusters != null) {
                    silhouettes
                            .computeIfAbsent(label, unused -> new DoubleSummaryStatistics())
                            .accept(clusters.simplifiedSilhouette());
                }
            }
        }
        fits.set(counts.entrySet(), Map.Entry::getKey, count -> count.getValue().doubleValue());
        meanSilhouette.set(
                silhouettes.entrySet(),
                Map.Entry::getKey,
                model -> model.getValue().getAverage());
        leastSilhouette.set(
                silhouettes.entrySet(),
                Map.Entry::getKey,
                model -> model.getValue().getMin());
        turnedAway.set((double) learning.turnedAway());
        return true;
    }
}
