package io.meerkat.engine.normal;

import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import java.io.IOException;
import java.time.Duration;

/**
 * The normal range of one series of numbers.
 *
 * <p>A value inside the band is learned. Values outside it form an <em>excursion</em>, which is learned only if it
 * proves to be a blip, a daily routine or a lasting change. The limits are drawn again only now and then, so that a
 * slow drift cannot push them along ahead of itself.
 *
 * <p>While an excursion lasts, the limit on its side is drawn in. Otherwise a fault that lies near the limit would
 * raise and clear an alarm over and over, and be learned each time that it dipped inside.
 */
final class Band {
    static final int BYTES = 256;
    static final double MAX_SCORE = 100;

    /** The band reaches past the extremes by this share of the distance between them. */
    private static final double MARGIN = 0.1;

    /** Noise keeps setting new extremes, so its band reaches at least this many standard deviations to each side. */
    private static final double NOISE_DEVIATIONS = 5;

    /**
     * The same for a smooth series, whose extremes say little at first. It is halved at {@link #MATURE_COUNT} values,
     * since it is far too wide for a cycle that is well known.
     */
    private static final double SMOOTH_DEVIATIONS = 4;

    private static final double MATURE_COUNT = 12_000;

    /** A band that rests on only this many independent values is made twice as wide. */
    private static final double FEW_INDEPENDENT = 1.5;

    private static final double LEAST_INDEPENDENT = 0.01;

    /** The limits are drawn again when the count has grown by this share, or by {@link #MIN_REDRAW_COUNT}. */
    private static final double REDRAW_GROWTH = 0.125;

    private static final int MIN_REDRAW_COUNT = 16;

    /** An excursion is established after this many values outside, and over after as many normal ones in a row. */
    private static final int SETTLED_COUNT = 8;

    /** A value inside the limits that has fallen to this share of an excursion's peak is normal again. */
    private static final double RECOVERED_SHARE = 0.25;

    /** An excursion that no more than this many readings caused is a blip. */
    private static final int BLIP_READINGS = 4;

    /** A blip must also end well inside the band. A drift that is just crossing the limit does not. */
    private static final double BLIP_RETURN_SCORE = 0.6;

    /** A blip moves an extreme only this share of the way, so that the same blip is unusual a second time. */
    private static final double BLIP_SHARE = 0.75;

    /** A blip with a higher score is not learned, or one garbled reading would leave a side of the band blind. */
    private static final double MAX_BLIP_SCORE = 10;

    /** Two excursions are on successive days if the time between them lies in this range. */
    private static final long NEXT_DAY_FROM = Duration.ofHours(20).toMillis();

    private static final long NEXT_DAY_TO = Duration.ofHours(36).toMillis();

    private final Side upper = new Side();
    private final Side lower = new Side();

    private double count;
    private double mean;
    private double squaredDeviations;
    private double squaredSteps;
    private double previous;

    /** The mean when the limits were drawn, and NaN until they have been. */
    private double center = Double.NaN;

    private double redrawAt;

    /** How many values of the present excursion were outside, and 0 if there is none. */
    private long outside;

    private long outsideSince;
    private int calm;

    /** The upper side of the values, or of their negatives for the lower side. */
    private static final class Side {
        double extreme = Double.NEGATIVE_INFINITY;
        double olderExtreme = Double.NEGATIVE_INFINITY;

        /** The distance from the center to the limit. */
        double reach;

        /** The same without any margin. */
        double bareReach;

        /** The extreme of the present excursion. */
        double peak = Double.NEGATIVE_INFINITY;

        int routineDays;
        long routineAt;

        /** The least of the peaks on those days. */
        double routinePeak;

        double farthest() {
            return StrictMath.max(extreme, olderExtreme);
        }

        void draw(double center, double margin, double least, double widening, double tolerance) {
            bareReach = (farthest() - center) * widening + tolerance;
            reach = StrictMath.max(farthest() - center + margin, least) * widening + tolerance;
        }

        /** Returns the reach while an excursion is established. It is the usual one if that is on the other side. */
        double reachInExcursion(double center) {
            return peak <= center + reach
                    ? reach
                    : StrictMath.min(reach, StrictMath.max(bareReach, RECOVERED_SHARE * (peak - center)));
        }

        void include(double value) {
            extreme = StrictMath.max(extreme, value);
        }

        /** Counts the excursion that has just ended, and learns it if it has come on enough days in a row. */
        boolean learnIfRoutine(long age, long daysNeeded) {
            if (routineDays == 0 || age - routineAt > NEXT_DAY_TO) {
                routineDays = 0;
                routinePeak = peak;
            } else if (age - routineAt < NEXT_DAY_FROM) {
                return false;
            }
            routineAt = age;
            routinePeak = StrictMath.min(routinePeak, peak);
            if (++routineDays < daysNeeded) {
                return false;
            }
            include(routinePeak);
            routineDays = 0;
            return true;
        }

        void write(SnapshotWriter out) throws IOException {
            out.writeDoubles(extreme, olderExtreme, reach, bareReach, peak, routinePeak);
            out.writeInt(routineDays);
            out.writeLong(routineAt);
        }

        void read(SnapshotReader in) throws IOException {
            extreme = in.readDouble();
            olderExtreme = in.readDouble();
            reach = in.readDouble();
            bareReach = in.readDouble();
            peak = in.readDouble();
            routinePeak = in.readDouble();
            routineDays = in.readInt();
            routineAt = in.readLong();
        }
    }

    boolean hasLimits() {
        return !Double.isNaN(center);
    }

    double center() {
        return center;
    }

    double low() {
        return center - reach(lower, -center);
    }

    double high() {
        return center + reach(upper, center);
    }

    double count() {
        return count;
    }

    /** Returns the distance between the extremes. The band must have learned a value. */
    double range() {
        return upper.farthest() + lower.farthest();
    }

    /** Returns 0 at the center and 1 at either limit, or NaN while there are no limits. */
    double score(double value) {
        double distance = value - center;
        // The score on the far side is negative. Both are worked out, as a processor cannot predict the side of noise.
        double score = StrictMath.max(distance / reach(upper, center), -distance / reach(lower, -center));
        return distance == 0 ? 0 : StrictMath.min(MAX_SCORE, score);
    }

    /**
     * Estimates how many independent values the learned ones are worth. That is all of them for noise, and about one
     * for a series that wanders, whose steps are small beside its spread.
     */
    double independentCount() {
        return squaredDeviations <= 0
                ? count + 1
                : StrictMath.max(LEAST_INDEPENDENT, count * squaredSteps / (2 * squaredDeviations));
    }

    /**
     * Takes the next value, and returns whether it has made a lasting change normal.
     *
     * @param span how many readings the value is the mean of
     * @param isNormal whether the feature is inside all its bands. If not, the value is not learned, even if it is
     *     inside this one.
     */
    boolean learn(double value, int span, boolean isNormal, Lesson lesson) {
        if (!isNormal && !lesson.trusted() && score(value) > 1) {
            outsideSince = outside++ == 0 ? lesson.age() : outsideSince;
            calm = 0;
            upper.peak = StrictMath.max(upper.peak, value);
            lower.peak = StrictMath.max(lower.peak, -value);
            boolean hasLasted = lesson.age() - outsideSince >= lesson.adaptAfter();
            if (hasLasted) {
                adaptToLastingChange(value);
            }
            return hasLasted;
        }
        if (isNormal) {
            add(value);
        }
        if (outside > 0 && ++calm >= SETTLED_COUNT) {
            if (lesson.adapts()) {
                boolean isBlip = outside - span < BLIP_READINGS && score(value) < BLIP_RETURN_SCORE;
                learnFromEnded(upper, center, isBlip, lesson);
                learnFromEnded(lower, -center, isBlip, lesson);
            }
            endExcursion();
        }
        return false;
    }

    boolean isDueForLimits(Lesson lesson) {
        return count >= redrawAt && (hasLimits() || count >= lesson.minSamples());
    }

    /**
     * Draws the limits around what has been learned.
     *
     * @param noisiness 1 for a series of pure noise, and near 0 for a smooth one
     * @param independent how many independent values that is worth
     * @param tolerance a distance that is too small to be more than a rounding error
     */
    void drawLimits(double noisiness, double independent, double tolerance, Lesson lesson) {
        double deviations =
                noisiness * NOISE_DEVIATIONS + (1 - noisiness) * SMOOTH_DEVIATIONS / (1 + count / MATURE_COUNT);
        double least = deviations * StrictMath.sqrt(squaredDeviations / count);
        double doubt = FEW_INDEPENDENT / independent;
        double widening = 1 + doubt * doubt;
        double margin = MARGIN * range();
        center = mean;
        upper.draw(center, margin, least, widening, tolerance);
        lower.draw(-center, margin, least, widening, tolerance);
        redrawAt = lesson.trusted() ? 0 : count + StrictMath.max(MIN_REDRAW_COUNT, count * REDRAW_GROWTH);
    }

    /** Forgets the extremes from before the last call, and halves the weight of all else. */
    void forgetOldest() {
        if (count > 0 && outside == 0) {
            upper.olderExtreme = StrictMath.max(upper.extreme, mean);
            lower.olderExtreme = StrictMath.max(lower.extreme, -mean);
            upper.extreme = mean;
            lower.extreme = -mean;
            count /= 2;
            squaredDeviations /= 2;
            squaredSteps /= 2;
            redrawAt = 0;
        }
    }

    void write(SnapshotWriter out) throws IOException {
        upper.write(out);
        lower.write(out);
        out.writeDoubles(count, mean, squaredDeviations, squaredSteps, previous, center, redrawAt);
        out.writeLongs(outside, outsideSince);
        out.writeInt(calm);
    }

    void read(SnapshotReader in) throws IOException {
        upper.read(in);
        lower.read(in);
        count = in.readDouble();
        mean = in.readDouble();
        squaredDeviations = in.readDouble();
        squaredSteps = in.readDouble();
        previous = in.readDouble();
        center = in.readDouble();
        redrawAt = in.readDouble();
        outside = in.readLong();
        outsideSince = in.readLong();
        calm = in.readInt();
    }

    private double reach(Side side, double sideCenter) {
        return outside >= SETTLED_COUNT && calm == 0 ? side.reachInExcursion(sideCenter) : side.reach;
    }

    /** Updates the mean and the spread by Welford's method. */
    private void add(double value) {
        squaredSteps += count == 0 ? 0 : (value - previous) * (value - previous);
        previous = value;
        double deviation = value - mean;
        mean += deviation / ++count;
        squaredDeviations += deviation * (value - mean);
        upper.include(value);
        lower.include(-value);
    }

    /** The old extremes stay, so that a return to the old level is not a second change. */
    private void adaptToLastingChange(double value) {
        // A peak far beyond the change itself is no part of it, and would leave the band blind.
        double farthest = MAX_BLIP_SCORE * Math.abs(value - center);
        double highest = upper.peak - center > farthest ? value : upper.peak;
        double lowest = center + lower.peak > farthest ? value : -lower.peak;
        upper.include(highest);
        lower.include(-lowest);
        mean = (highest + lowest) / 2;
        redrawAt = 0;
        endExcursion();
    }

    private void learnFromEnded(Side side, double sideCenter, boolean isBlip, Lesson lesson) {
        if (side.peak <= sideCenter + side.reach) {
            return;
        }
        if (isBlip && side.peak <= sideCenter + MAX_BLIP_SCORE * side.reach) {
            side.include(side.farthest() + BLIP_SHARE * (side.peak - side.farthest()));
            redrawAt = 0;
        }
        if (side.learnIfRoutine(lesson.age(), lesson.routineDays())) {
            redrawAt = 0;
        }
    }

    private void endExcursion() {
        outside = 0;
        upper.peak = Double.NEGATIVE_INFINITY;
        lower.peak = Double.NEGATIVE_INFINITY;
    }
}
