package io.meerkat.learning;

import io.meerkat.learning.Fit.Status;
import io.meerkat.model.definition.ModelDefinition;
import io.meerkat.model.definition.ModelDefinition.Bounds;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The thresholds that some samples give under a model, and whether the fit is good enough for them to be used. */
record FitAssessment(
        Status status,
        String verdict,
        List<String> warnings,
        Map<String, Double> thresholds,
        @Nullable Clusters clusters) {
    /**
     * Centroids that differ by less than this share of the higher one are more likely one state cut in two than two
     * states.
     */
    private static final double MIN_SEPARATION = 0.1;

    /** A cluster with fewer samples than this is more likely a few faulty readings than a state. */
    private static final int MIN_CLUSTER_SIZE = 3;

    static FitAssessment of(ModelDefinition model, Samples samples) {
        if (samples.size() < model.minSamples()) {
            String verdict = "only " + samples.size() + " of the " + model.minSamples() + " samples needed";
            return new FitAssessment(Status.TOO_FEW, verdict, List.of(), Map.of(), null);
        }
        List<String> features = model.featureNames();
        double[][] columns = new double[features.size()][];
        for (int feature = 0; feature < columns.length; feature++) {
            columns[feature] = samples.column(feature, 0, samples.size());
        }
        Clusters clusters = Clusters.of(columns);
        Map<String, Double> thresholds = new LinkedHashMap<>();
        List<String> remarks = new ArrayList<>();
        for (int feature = 0; feature < columns.length; feature++) {
            String name = features.get(feature);
            double midpoint = clusters.low(feature) / 2 + clusters.high(feature) / 2;
            Bounds bounds = model.bounds().get(name);
            double threshold =
                    bounds == null ? midpoint : clamp(bounds, midpoint, samples.median(feature, 0, samples.size()));
            // Adding 0 turns -0 into 0, which is how it comes back from JSON.
            thresholds.put(name, threshold + 0.0);
            if (threshold != midpoint) {
                remarks.add("bounds moved " + name + " from " + NumberText.number(midpoint) + " to "
                        + NumberText.number(threshold));
            }
            if (clusters.deviations().get(feature) == 0 && !clusters.hasOnePoint()) {
                remarks.add(name + " is constant");
            }
        }
        String oneState = whyOneState(model, clusters);
        boolean weak = clusters.simplifiedSilhouette() < model.acceptAbove();
        String score = "the simplified silhouette, " + NumberText.number(clusters.simplifiedSilhouette()) + ", is "
                + (weak ? "under " : "at least ") + NumberText.number(model.acceptAbove());
        remarks.add(0, oneState != null ? oneState : score);
        Status status = oneState != null ? Status.ONE_STATE : weak ? Status.WEAK : Status.ACCEPTED;
        return new FitAssessment(
                status,
                String.join("; ", remarks),
                warnings(model, clusters),
                Collections.unmodifiableMap(thresholds),
                clusters);
    }

    private static @Nullable String whyOneState(ModelDefinition model, Clusters clusters) {
        if (clusters.hasOnePoint()) {
            return "all the samples are equal";
        }
        List<String> features = model.featureNames();
        for (int feature = 0; feature < features.size(); feature++) {
            double needed = model.separation().getOrDefault(features.get(feature), 0.0);
            double separation = clusters.separation(feature);
            if (separation < needed) {
                return "the lower centroid of " + features.get(feature) + " is " + NumberText.percent(separation)
                        + " under the higher, and " + NumberText.percent(needed) + " is needed";
            }
        }
        return null;
    }

    /**
     * Returns what makes a fit doubtful. A feature that has a {@code separation} is tested by that alone, and gets no
     * warning.
     */
    private static List<String> warnings(ModelDefinition model, Clusters clusters) {
        if (clusters.hasOnePoint()) {
            return List.of();
        }
        List<String> warnings = new ArrayList<>();
        List<String> features = model.featureNames();
        for (int feature = 0; feature < features.size(); feature++) {
            String name = features.get(feature);
            if (clusters.separation(feature) < MIN_SEPARATION
                    && !model.separation().containsKey(name)) {
                warnings.add("the centroids of " + name + " barely differ (" + NumberText.number(clusters.low(feature))
                        + " and " + NumberText.number(clusters.high(feature))
                        + "), so its threshold may cut ordinary readings in two; separation refuses such a fit");
            }
        }
        int smaller = Collections.min(clusters.sizes());
        if (smaller < MIN_CLUSTER_SIZE) {
            warnings.add("one cluster holds only " + smaller + (smaller == 1 ? " sample" : " samples")
                    + ", which may be faulty; a filter can leave such readings out");
        }
        return List.copyOf(warnings);
    }

    /**
     * Clamps a threshold to its bounds. The absolute limits come last, so that they win over those relative to the
     * median.
     */
    private static double clamp(Bounds bounds, double midpoint, double median) {
        double value = midpoint;
        if (bounds.minOfMedian() != null) {
            value = Math.max(value, Math.min(bounds.minOfMedian() * median, Double.MAX_VALUE));
        }
        if (bounds.maxOfMedian() != null) {
            value = Math.min(value, Math.max(bounds.maxOfMedian() * median, -Double.MAX_VALUE));
        }
        if (bounds.min() != null) {
            value = Math.max(value, bounds.min());
        }
        return bounds.max() != null ? Math.min(value, bounds.max()) : value;
    }
}
