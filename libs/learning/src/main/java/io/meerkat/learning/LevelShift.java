package io.meerkat.learning;

import io.meerkat.model.definition.ModelDefinition;
import io.meerkat.model.definition.Period;
import java.util.Optional;

/**
 * A lasting change of level: three days in a row whose medians all lie well to one side of the earlier samples' median.
 *
 * @param since the start of the first of those days
 */
record LevelShift(long since, String description) {
    private static final int DAYS = 3;

    /**
     * Looks for a shift in the days before {@code today}. A day ends when the period does, so a night is one day and
     * not two. Days with no samples, such as a weekday context's weekend, are skipped.
     */
    static Optional<LevelShift> find(
            ModelDefinition model, Period period, double tolerance, Samples samples, long today) {
        int[] starts = new int[DAYS + 1];
        starts[DAYS] = samples.indexOf(today);
        long since = today;
        for (int day = DAYS - 1; day >= 0; day--) {
            if (starts[day + 1] == 0) {
                return Optional.empty();
            }
            since = period.lastEnd(samples.time(starts[day + 1] - 1), model.zone());
            starts[day] = samples.indexOf(since);
        }
        if (starts[0] < model.minSamples()) {
            return Optional.empty();
        }
        for (int feature = 0; feature < model.features().size(); feature++) {
            double usual = samples.median(feature, 0, starts[0]);
            double margin = tolerance * Math.abs(usual);
            int side = 0;
            for (int day = 0; day < DAYS; day++) {
                double median = samples.median(feature, starts[day], starts[day + 1]);
                side += median > usual + margin ? 1 : median < usual - margin ? -1 : 0;
            }
            if (Math.abs(side) == DAYS) {
                return Optional.of(new LevelShift(
                        since,
                        model.featureNames().get(feature) + " shifted: for three days its median was more than "
                                + NumberText.percent(tolerance) + (side > 0 ? " above" : " below") + " the earlier "
                                + NumberText.number(usual) + ", so " + starts[0] + " earlier samples were dropped"));
            }
        }
        return Optional.empty();
    }
}
