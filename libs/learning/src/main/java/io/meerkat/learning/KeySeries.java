package io.meerkat.learning;

import io.meerkat.model.Durations;
import io.meerkat.model.definition.ModelDefinition;
import io.meerkat.model.definition.Period;
import io.meerkat.model.value.Json;
import io.meerkat.model.value.StoredText;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The series of one key in one context: its samples, its latest fit, and how well the readings since have suited that
 * fit.
 */
final class KeySeries {
    static final long NEVER = Long.MIN_VALUE;

    /**
     * A mean score is used only once it has this many readings, because one in four scores under 0.5 even in a good
     * fit.
     */
    static final int MIN_SCORED_READINGS = 8;

    /**
     * If a fit itself scores under {@code refitBelow}, new readings cause a refit only under this share of its score.
     */
    private static final double CLEARLY_WORSE = 0.8;

    final ModelKey key;
    final String context;
    final Samples samples;

    /** When the oldest unchecked reading came: on the key's clock, and on the caller's. */
    long waitingSince = NEVER;

    long waitingSinceNow = NEVER;

    private final boolean withSilhouette;
    private final FitLog past = new FitLog();
    private @Nullable Fit fit;
    private long fittedNow = NEVER;
    private long searchedDay = NEVER;
    private double scoreSum;
    private long scored;

    KeySeries(ModelKey key, String context, int features, boolean withSilhouette) {
        this.withSilhouette = withSilhouette;
        this.key = key;
        this.context = context;
        samples = new Samples(features);
    }

    @Nullable
    Fit latest() {
        return fit;
    }

    ClusterPlot plot() {
        return ClusterPlot.of(samples, fit == null ? null : fit.clusters(), past.list());
    }

    Map<String, Double> inForce() {
        return fit == null ? Map.of() : fit.inForce();
    }

    /** Takes over the fits of an earlier series, while its key's samples are sorted into new contexts. */
    void copyFitFrom(KeySeries earlier) {
        fit = earlier.fit;
        past.copyFrom(earlier.past);
    }

    /**
     * Scores a reading against the latest fit, even a refused one. Against an older fit, readings would cause refits
     * for ever.
     */
    void score(Sample sample, long now) {
        fittedNow = fittedNow == NEVER ? now : fittedNow;
        if (fit != null && fit.clusters() != null) {
            scoreSum += fit.clusters().score(sample.values());
            scored++;
        }
    }

    /** Checks the new readings, and returns a new fit if they call for one. */
    Optional<Fit> check(ModelDefinition model, long time, long now) {
        samples.dropBefore(key.horizon(model));
        Optional<LevelShift> shift = findShift(model, time);
        if (shift.isPresent()) {
            samples.dropBefore(shift.get().since());
            return Optional.of(
                    fit(model, time, now, shift.get().description(), shift.get().carry(model, learned())));
        }
        if (fit == null) {
            return Optional.of(fit(model, time, now, "the first check"));
        }
        Clusters clusters = fit.clusters();
        if (clusters == null) {
            // Fitting keeps the count of samples current, but the fit is announced only once there are enough.
            boolean enough = samples.complete().length >= model.minSamples();
            Fit next = fit(model, time, now, enough ? "there are now enough samples" : fit.reason());
            return enough ? Optional.of(next) : Optional.empty();
        }
        String reason = refitReason(model, clusters);
        Duration longest = model.refitEvery();
        if (reason == null && longest != null && Math.max(time - fit.time(), now - fittedNow) >= longest.toMillis()) {
            reason = Durations.format(longest.toMillis()) + " has passed since the last fit";
        }
        return reason == null ? Optional.empty() : Optional.of(fit(model, time, now, reason));
    }

    Fit fit(ModelDefinition model, long time, long now, String reason) {
        return fit(model, time, now, reason, learned());
    }

    /** Drops all samples, and returns the fit that withdraws the thresholds. */
    Fit forget(ModelDefinition model, String reason) {
        samples.dropBefore(Long.MAX_VALUE);
        return fit(model, key.newest, NEVER, reason, LearnedThresholds.NONE);
    }

    private Fit fit(ModelDefinition model, long time, long now, String reason, LearnedThresholds before) {
        samples.dropBefore(key.horizon(model));
        FitAssessment.Result assessment = FitAssessment.of(model, samples, before, time, withSilhouette);
        Map<String, Double> inForce = assessment.inForce().values();
        fit = new Fit(
                model.name(),
                key.name,
                model.per().display(key.name),
                context,
                time,
                assessment.status(),
                samples.size(),
                assessment.thresholds(),
                assessment.clusters(),
                reason,
                assessment.verdict(),
                assessment.warnings(),
                inForce,
                !inForce.equals(inForce()),
                assessment.inForce().learnedAt());
        past.add(fit);
        fittedNow = now;
        scoreSum = 0;
        scored = 0;
        return fit;
    }

    private LearnedThresholds learned() {
        return fit == null ? LearnedThresholds.NONE : fit.learned();
    }

    private Optional<LevelShift> findShift(ModelDefinition model, long time) {
        Double tolerance = model.refitOnShift();
        Period period = model.contexts().get(model.periodIndexOf(context)).period();
        long today = period.lastEnd(time, model.zone());
        if (tolerance == null || today == searchedDay) {
            return Optional.empty();
        }
        searchedDay = today;
        return LevelShift.find(model, period, tolerance, samples, today, inForce());
    }

    /** Returns why the new readings call for a refit, or null. Each reading is used once, so none causes two fits. */
    private @Nullable String refitReason(ModelDefinition model, Clusters clusters) {
        if (clusters.hasOnePoint()) {
            return scoreSum < scored ? "the readings are no longer all equal" : null;
        }
        if (scored < MIN_SCORED_READINGS) {
            return null;
        }
        long count = scored;
        double mean = scoreSum / count;
        scoreSum = 0;
        scored = 0;
        double own = clusters.simplifiedSilhouette();
        double limit = own < model.refitBelow() ? own * CLEARLY_WORSE : model.refitBelow();
        return mean < limit
                ? "the mean simplified silhouette of " + count + " new readings, " + NumberText.number(mean)
                        + ", is under " + NumberText.number(limit)
                : null;
    }

    void writeTo(DataOutputStream out) throws IOException {
        samples.writeTo(out);
        StoredText.write(out, fit == null ? "" : Json.write(fit));
        out.writeLong(waitingSince);
        out.writeLong(waitingSinceNow);
        out.writeLong(fittedNow);
        out.writeLong(searchedDay);
        out.writeDouble(scoreSum);
        out.writeLong(scored);
        past.writeTo(out);
    }

    void readFrom(DataInputStream in) throws IOException {
        samples.readFrom(in);
        String json = StoredText.read(in);
        fit = json.isEmpty() ? null : Json.MAPPER.readValue(json, Fit.class);
        waitingSince = in.readLong();
        waitingSinceNow = in.readLong();
        fittedNow = in.readLong();
        searchedDay = in.readLong();
        scoreSum = in.readDouble();
        scored = in.readLong();
        past.readFrom(in);
    }
}
