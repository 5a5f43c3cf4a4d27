package io.meerkat.engine.normal;

import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/**
 * The latest differences between a feature and one kind of prediction of it, with a band for their mean over each span.
 * A longer mean has less noise, so its band is narrower and shows a smaller shift.
 */
final class Residuals {
    static final List<Integer> SPANS = List.of(1, 4, 16);

    private static final int[] SPAN = SPANS.stream().mapToInt(Integer::intValue).toArray();
    private static final int LONGEST = SPAN.length - 1;

    /** One more than the longest span, so that the newest value can be taken back. */
    private static final int KEPT = SPAN[LONGEST] + 1;

    static final int BYTES = 80 + Double.BYTES * (KEPT + SPAN.length) + SPAN.length * Band.BYTES;

    /** The latest values in a ring, and after them their mean over each span. */
    private final double[] latest = new double[KEPT + SPAN.length];

    private final Band[] bands = new Band[SPAN.length];
    private long count;

    /** The baseline's age at the newest value. */
    private long heardAt;

    Residuals() {
        for (int i = 0; i < bands.length; i++) {
            bands[i] = new Band();
        }
        updateMeans();
    }

    Band band(int span) {
        return bands[span];
    }

    long count() {
        return count;
    }

    long heardAt() {
        return heardAt;
    }

    /** Adds a value, which must then be {@link #learn learned} or {@link #takeBack taken back}. */
    void add(double value) {
        latest[(int) (count++ % KEPT)] = value;
        updateMeans();
    }

    void takeBack() {
        count--;
        updateMeans();
    }

    /** Returns the mean of the latest values over a span, given by its index, or NaN if there are too few. */
    double mean(int span) {
        return latest[KEPT + span];
    }

    private void updateMeans() {
        double sum = 0;
        int slot = (int) (count % KEPT);
        for (int span = 0, taken = 0; span < SPAN.length; span++) {
            for (; taken < SPAN[span]; taken++) {
                slot = slot == 0 ? KEPT - 1 : slot - 1;
                sum += latest[slot];
            }
            latest[KEPT + span] = count < taken ? Double.NaN : sum / taken;
        }
    }

    double score(int span) {
        return bands[span].hasLimits() ? bands[span].score(mean(span)) : Double.NaN;
    }

    /** Returns how many independent values the longest mean has had. */
    double independentCount() {
        return bands[LONGEST].independentCount();
    }

    /** Returns whether a lasting change has become normal. */
    boolean learn(boolean isNormal, Lesson lesson) {
        boolean adapted = false;
        heardAt = lesson.age();
        for (int i = 0; i < SPAN.length && count >= SPAN[i]; i++) {
            adapted |= bands[i].learn(mean(i), SPAN[i], isNormal, lesson);
        }
        return adapted;
    }

    boolean isDueForLimits(Lesson lesson) {
        for (Band band : bands) {
            if (band.isDueForLimits(lesson)) {
                return true;
            }
        }
        return false;
    }

    /**
     * Draws the limits that are due.
     *
     * @param atMost a bound on the number of independent values that the readings are worth
     * @param bonus how many more the passing of time is worth
     */
    void drawLimits(double atMost, double bonus, double tolerance, Lesson lesson) {
        // Noise hides a drift from the short means, so they count as no more independent than the longest.
        double bound = bands[LONGEST].count() == 0 ? atMost : StrictMath.min(atMost, independentCount());
        // The longest mean of pure noise has one independent value in each span.
        double noisiness = StrictMath.min(1, SPAN[LONGEST] * independentCount() / (bands[LONGEST].count() + 1));
        for (Band band : bands) {
            if (band.isDueForLimits(lesson)) {
                band.drawLimits(noisiness, StrictMath.min(bound, band.independentCount()) + bonus, tolerance, lesson);
            }
        }
    }

    void forgetOldest() {
        for (Band band : bands) {
            band.forgetOldest();
        }
    }

    void write(SnapshotWriter out) throws IOException {
        out.writeLongs(count, heardAt);
        out.writeDoubles(Arrays.copyOf(latest, KEPT));
        for (Band band : bands) {
            band.write(out);
        }
    }

    void read(SnapshotReader in) throws IOException {
        count = in.readLong();
        heardAt = in.readLong();
        for (int slot = 0; slot < KEPT; slot++) {
            latest[slot] = in.readDouble();
        }
        updateMeans();
        for (Band band : bands) {
            band.read(in);
        }
    }
}
