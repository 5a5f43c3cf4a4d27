package io.meerkat.learning;

import io.meerkat.learning.Fit.Status;
import io.meerkat.model.definition.ModelDefinition;
import io.meerkat.model.definition.ModelDefinition.Bounds;
import io.meerkat.model.definition.ModelDefinition.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The thresholds that some samples give under a model, whether the fit is good enough, and what it leaves in force. */
final class FitAssessment {
    /** A learned threshold stays while it is this many spreads from the usual level. It took more to be accepted. */
    private static final double STILL_CLEAR = 2;

    /** So far out, a threshold stays whatever lies on the other side, which may be faulty readings. */
    private static final double BEYOND_DOUBT = 10;

    /** A rare state is remembered for this many times the model's {@code history} after it was last learned. */
    private static final int MEMORY = 3;

    private final ModelDefinition model;
    private final Samples samples;
    private final LearnedThresholds before;
    private final long time;

    private final Map<String, Double> proposed = new LinkedHashMap<>();
    private final Map<String, Double> inForce = new LinkedHashMap<>();
    private final Map<String, Long> learnedAt = new LinkedHashMap<>();
    private final List<String> remarks = new ArrayList<>();

    /** The outcome of a fit. Its {@code clusters} are null if there were too few samples. */
    record Result(
            Status status,
            String verdict,
            List<String> warnings,
            Map<String, Double> thresholds,
            @Nullable Clusters clusters,
            LearnedThresholds inForce) {}

    private FitAssessment(ModelDefinition model, Samples samples, LearnedThresholds before, long time) {
        this.model = model;
        this.samples = samples;
        this.before = before;
        this.time = time;
    }

    /** Fits samples at a time on their key's clock. A refused fit may leave in force what was {@code before}. */
    static Result of(
            ModelDefinition model, Samples samples, LearnedThresholds before, long time, boolean withSilhouette) {
        return new FitAssessment(model, samples, before, time).assess(withSilhouette);
    }

    private Result assess(boolean withSilhouette) {
        double[][] columns = samples.completeColumns();
        int size = columns[0].length;
        if (size < model.minSamples()) {
            for (int feature = 0; feature < columns.length; feature++) {
                keep(feature, model.featureNames().get(feature));
            }
            remarks.add("only " + size + " of the " + model.minSamples() + " samples needed"
                    + (size < samples.size() ? " have every feature" : ""));
            return result(Status.TOO_FEW, List.of(), null);
        }
        Clusters clusters = Clusters.of(columns, withSilhouette);
        SplitJudgement judgement = model.testsForTwoStates()
                ? TwoStateJudge.judge(model, samples, columns, clusters, this::outranks)
                : PaperJudge.judge(model, clusters);
        Status status = judgement.status();
        remarks.add(judgement.verdict());
        for (int feature = 0; feature < columns.length; feature++) {
            String name = model.featureNames().get(feature);
            Double accepted = status == Status.ACCEPTED ? judgement.thresholds().get(name) : null;
            double unbounded = accepted != null ? accepted : clusters.midpoint(feature);
            double threshold = bounded(feature, unbounded);
            proposed.put(name, threshold);
            if (threshold != unbounded) {
                remarks.add("bounds moved " + name + " from " + NumberText.number(unbounded) + " to "
                        + NumberText.number(threshold));
            }
            if (clusters.deviations().get(feature) == 0 && !clusters.hasOnePoint()) {
                remarks.add(name + " is constant");
            }
            if (accepted != null) {
                inForce.put(name, threshold);
                learnedAt.put(name, time);
            } else if (model.method() == Method.PAPER) {
                keep(feature, name);
            } else {
                carryOn(feature, name);
            }
        }
        return result(status, judgement.warnings(), clusters);
    }

    /**
     * Whether the threshold in force stands for a state that lies farther out than a split's rare one. In a month with
     * no jam, a mild slowdown would otherwise become the jam.
     */
    private boolean outranks(String name, StateSplit split) {
        Double earlier = before.values().get(name);
        return earlier != null
                && isRemembered(name)
                && split.rare()
                && UsualState.exceeds(
                        split.usual().distanceTo(earlier), split.usual().distanceTo(split.other()));
    }

    /** Decides the threshold of a feature to which this fit gave none. */
    private void carryOn(int feature, String name) {
        double[] sorted = samples.sorted(feature, 0, samples.size());
        Double earlier = before.learnedAt().containsKey(name) ? before.values().get(name) : null;
        if (earlier != null && model.testsForTwoStates() && !isStillClear(sorted, earlier)) {
            remarks.add("the earlier threshold of " + name + ", " + NumberText.number(earlier)
                    + ", now lies among its usual readings and is withdrawn");
            earlier = null;
        }
        Double given = fromBounds(feature, sorted);
        if (earlier != null && (given == null || isRemembered(name))) {
            keep(feature, name);
        } else if (given != null) {
            remarks.add("bounds put " + NumberText.number(given) + " in force for " + name);
            inForce.put(name, given);
            proposed.put(name, given);
        }
    }

    /**
     * Returns the threshold that bounds give by themselves, or null. They give one if they leave out the median, since
     * that says on which side the other state is. It is the nearest value that they allow and that is clear of the usual
     * readings.
     */
    private @Nullable Double fromBounds(int feature, double[] sorted) {
        if (!model.bounds().containsKey(model.featureNames().get(feature))) {
            return null;
        }
        UsualState usual = UsualState.of(sorted, 0, sorted.length);
        double side = Math.signum(bounded(feature, usual.level()) - usual.level());
        double threshold = bounded(feature, usual.level() + side * StateSplit.CLEAR * usual.spread());
        return side == 0 || !Double.isFinite(threshold) ? null : threshold;
    }

    private static boolean isStillClear(double[] sorted, double threshold) {
        if (UsualState.dividesEverydayStates(sorted, threshold)
                && UsualState.nearestLevelIsClearOf(sorted, threshold, STILL_CLEAR)) {
            return true;
        }
        UsualState usual = UsualState.facing(sorted, threshold);
        return usual.isClearOf(threshold, STILL_CLEAR)
                && (usual.isClearOf(threshold, BEYOND_DOUBT)
                        || UsualState.dividesEverydayStates(sorted, threshold)
                        || !usual.straysOpposite(sorted, threshold));
    }

    private boolean isRemembered(String name) {
        Long learned = before.learnedAt().get(name);
        return learned != null && (time - learned) / MEMORY < model.history().toMillis();
    }

    /** Leaves a feature's earlier threshold in force, if it has one, within the bounds as they are now. */
    private void keep(int feature, String name) {
        Double earlier = before.values().get(name);
        if (earlier != null) {
            inForce.put(name, model.method() == Method.PAPER ? earlier : bounded(feature, earlier));
            learnedAt.compute(name, (unused, none) -> before.learnedAt().get(name));
        }
    }

    /** The absolute limits come last, so that they win over those relative to the median. */
    private double bounded(int feature, double threshold) {
        Bounds bounds = model.bounds().get(model.featureNames().get(feature));
        double value = threshold;
        if (bounds != null) {
            double median = samples.median(feature, 0, samples.size());
            if (bounds.minOfMedian() != null && !Double.isNaN(median)) {
                value = Math.max(value, Math.min(bounds.minOfMedian() * median, Double.MAX_VALUE));
            }
            if (bounds.maxOfMedian() != null && !Double.isNaN(median)) {
                value = Math.min(value, Math.max(bounds.maxOfMedian() * median, -Double.MAX_VALUE));
            }
            value = bounds.min() != null ? Math.max(value, bounds.min()) : value;
            value = bounds.max() != null ? Math.min(value, bounds.max()) : value;
        }
        // Adding 0 turns -0 into 0, which is how it comes back from JSON.
        return value + 0.0;
    }

    private Result result(Status status, List<String> warnings, @Nullable Clusters clusters) {
        Map<String, Double> thresholds = Collections.unmodifiableMap(proposed);
        // A city keeps a fit for each of its series, and most can share one map.
        Map<String, Double> values = inForce.equals(proposed) ? thresholds : Collections.unmodifiableMap(inForce);
        return new Result(
                status,
                String.join("; ", remarks),
                List.copyOf(warnings),
                thresholds,
                clusters,
                inForce.isEmpty()
                        ? LearnedThresholds.NONE
                        : new LearnedThresholds(values, Collections.unmodifiableMap(learnedAt)));
    }
}
