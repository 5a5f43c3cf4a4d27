package io.meerkat.learning;

import static io.meerkat.learning.UsualState.bestCut;
import static io.meerkat.learning.UsualState.exceeds;
import static io.meerkat.learning.UsualState.mean;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The best split of one feature's samples in two, and whether its parts are really two states. K-means splits anything,
 * so a split needs one of two kinds of evidence:
 *
 * <ul>
 *   <li>A <em>gap</em>: few samples lie between the parts, as with a light that is on or off.
 *   <li><em>Episodes</em>: the signal leaves its usual state, goes far, and stays for several readings, as in a traffic
 *       jam. Jams come in every depth, so they leave no gap. A skewed or heavy-tailed signal goes far too, but it has
 *       more samples on the way out than at the end, or it comes straight back.
 * </ul>
 *
 * <p>Every test compares counts, or distances with distances, so none depends on the feature's unit, zero or sign.
 *
 * @param other the mean of the smaller part
 * @param rare whether that part is too small, or was entered too seldom, to be an everyday state
 * @param refusal why the parts are not two states, or null if they are
 */
record StateSplit(
        UsualState usual,
        double other,
        double threshold,
        boolean rare,
        @Nullable String refusal) {
    /** A threshold must lie this many spreads from the usual level, which one normal reading in 700 passes. */
    static final double CLEAR = 3;

    /** A state that has been seen seldom may be chance, or a holiday, so its threshold must lie farther out. */
    private static final double CLEAR_IF_SELDOM = 5;

    /** A state that the signal has entered this many times is one that recurs. */
    private static final int RECURRING_VISITS = 4;

    static final double RARE_SHARE = 0.15;

    /** Unless they come in episodes, samples that are fewer than this share are faulty readings and not a state. */
    private static final double STRAY_SHARE = 0.02;

    private static final int FEWEST_IN_A_STATE = 3;

    /** Faulty readings draw the split to themselves. So many groups of them are set aside to look for states behind. */
    private static final int STRAY_GROUPS = 3;

    /** The smaller part must outnumber the middle third between the parts by this factor. A sine wave reaches 3.7. */
    private static final int GAP_DEPTH = 4;

    private static final double GAP_STANDARD_ERRORS = 2.5;
    private static final double RUN_STANDARD_ERRORS = 4;

    /** In episodes, this share of the samples directly follow another of them. */
    private static final double LASTING_SHARE = 0.4;

    /** The outer half of the way to the threshold may hold this many samples for each one beyond it. */
    private static final double MOST_ON_THE_WAY = 0.75;

    /** With no gap, readings near the midpoint are as likely mild as real, so the threshold goes this far towards the episodes. */
    private static final double TOWARDS_EPISODES = 0.6;

    /** Splits samples that are in order of time. There must be at least one. */
    static StateSplit of(double[] samples) {
        // A power of two scales exactly, and keeps squares finite whatever a broken sensor sends.
        double largest = 0;
        for (double value : samples) {
            largest = Math.max(largest, Math.abs(value));
        }
        int scale = Math.getExponent(largest);
        double factor = Math.scalb(1.0, -scale);
        double[] scaled = new double[samples.length];
        for (int i = 0; i < scaled.length; i++) {
            scaled[i] = samples[i] * factor;
        }
        StateSplit split = new Parts(scaled).judge(STRAY_GROUPS);
        return new StateSplit(
                new UsualState(Math.scalb(split.usual.level(), scale), Math.scalb(split.usual.spread(), scale)),
                Math.scalb(split.other, scale),
                Math.scalb(split.threshold, scale),
                split.rare,
                split.refusal);
    }

    boolean hasTwoStates() {
        return refusal == null;
    }

    /** Whether a value lies on the far side of the threshold from the usual state. */
    boolean isBeyond(double value) {
        return other > threshold ? value > threshold : value < threshold;
    }

    /** Samples cut where k-means would cut them. Distances are measured from the usual level towards the smaller part. */
    private static final class Parts {
        private final double[] samples;
        private final double[] sorted;
        private final int size;
        private final UsualState usual;
        private final UsualState second;
        private final double other;
        private final double midpoint;
        private final int direction;
        private final double reach;
        private final int beyond;

        Parts(double[] samples) {
            this.samples = samples;
            size = samples.length;
            sorted = samples.clone();
            Arrays.sort(sorted);
            int cut = bestCut(sorted);
            int upperFrom = cut == size ? 0 : cut;
            UsualState lower = UsualState.of(sorted, 0, cut);
            UsualState upper = UsualState.of(sorted, upperFrom, size);
            boolean lowerIsUsual = 2 * cut == size ? lower.spread() <= upper.spread() : 2 * cut > size;
            usual = lowerIsUsual ? lower : upper;
            second = lowerIsUsual ? upper : lower;
            direction = lowerIsUsual ? 1 : -1;
            other = lowerIsUsual ? mean(sorted, upperFrom, size) : mean(sorted, 0, cut);
            midpoint = mean(sorted, 0, cut) / 2 + mean(sorted, upperFrom, size) / 2;
            reach = usual.distanceTo(midpoint);
            beyond = countPast(reach);
        }

        StateSplit judge(int strayGroups) {
            String refusal = whyNotTwoStates();
            if (refusal == null) {
                double distance = Math.max(reach, TOWARDS_EPISODES * usual.distanceTo(other));
                double threshold = hasGap() ? midpoint : usual.level() + direction * distance;
                return new StateSplit(usual, other, threshold, isRare(), null);
            }
            if (strayGroups > 0 && beyond > 0 && beyond < Math.max(FEWEST_IN_A_STATE, STRAY_SHARE * size)) {
                double[] rest = IntStream.range(0, size)
                        .filter(i -> !isOut(i))
                        .mapToDouble(i -> samples[i])
                        .toArray();
                return new Parts(rest).judge(strayGroups - 1);
            }
            return new StateSplit(usual, other, midpoint, isRare(), refusal);
        }

        private @Nullable String whyNotTwoStates() {
            if (beyond < FEWEST_IN_A_STATE) {
                return "hardly any samples differ from the rest";
            }
            if (UsualState.resolution(sorted) == 0 && isInRandomOrder()) {
                return "its two values alternate at random, as rounding makes them";
            }
            if (isRare() && usual.straysOpposite(sorted, midpoint)) {
                return "it strays as far to the other side";
            }
            if (hasGap() || hasEpisodes()) {
                return null;
            }
            return usual.isClearOf(midpoint, CLEAR)
                    ? "its far samples are a tail, with no gap before them and no clear episodes"
                    : "a threshold would lie among its usual readings";
        }

        private boolean hasGap() {
            int between = GAP_DEPTH * (countPast(reach * 2 / 3) - countPast(reach * 4 / 3));
            boolean significant = beyond - between >= GAP_STANDARD_ERRORS * Math.sqrt(beyond + between);
            boolean isGap = isSmall()
                    ? significant && beyond >= STRAY_SHARE * size && beyond >= 3 * countOnTheWay()
                    : significant || between == 0;
            // Of two everyday states either may be the commoner, and the answer should not turn on which it is.
            double spread = Math.min(usual.spread(), (usual.spread() + second.spread()) / 2);
            return isGap
                    && (exceeds(
                                    reach,
                                    !recurs()
                                            ? CLEAR_IF_SELDOM * usual.spread()
                                            : CLEAR * (isSmall() ? usual.spread() : spread))
                            || (!isRare() && UsualState.nearestLevelIsClearOf(sorted, midpoint, CLEAR)));
        }

        private boolean hasEpisodes() {
            return usual.isClearOf(midpoint, isSmall() && recurs() ? CLEAR : CLEAR_IF_SELDOM)
                    && countFollowing() >= LASTING_SHARE * beyond
                    && runScore() >= RUN_STANDARD_ERRORS
                    && countOnTheWay() <= MOST_ON_THE_WAY * beyond;
        }

        /** Whether the parts neither last nor take turns in a fixed cycle. */
        private boolean isInRandomOrder() {
            return Math.abs(runScore()) < Math.min(RUN_STANDARD_ERRORS, Math.sqrt(size) / 2)
                    && IntStream.rangeClosed(2, size / 3)
                            .noneMatch(
                                    cycle -> IntStream.range(cycle, size).allMatch(i -> isOut(i) == isOut(i - cycle)));
        }

        /** Returns by how many standard errors the parts last longer than in a random order: Wald and Wolfowitz's runs test. */
        private double runScore() {
            long runs = 1;
            for (int i = 1; i < size; i++) {
                runs += isOut(i) != isOut(i - 1) ? 1 : 0;
            }
            double expected = 1 + 2.0 * beyond * (size - beyond) / size;
            return (expected - runs) / Math.sqrt((expected - 1) * (expected - 2) / (size - 1));
        }

        private boolean isRare() {
            return isSmall() || !recurs();
        }

        private boolean recurs() {
            return beyond - countFollowing() >= RECURRING_VISITS;
        }

        private boolean isSmall() {
            return beyond < RARE_SHARE * size;
        }

        private int countOnTheWay() {
            return countPast(reach / 2) - beyond;
        }

        private long countFollowing() {
            int count = 0;
            for (int i = 1; i < size; i++) {
                count += isOut(i - 1) && isOut(i) ? 1 : 0;
            }
            return count;
        }

        private int countPast(double limit) {
            int count = 0;
            for (double value : samples) {
                count += exceeds(distance(value), limit) ? 1 : 0;
            }
            return count;
        }

        private boolean isOut(int index) {
            return exceeds(distance(samples[index]), reach);
        }

        private double distance(double value) {
            return direction * (value - usual.level());
        }
    }
}
