package io.meerkat.learning;

import java.util.Arrays;

/**
 * Measures how well points fit their clusters: near 1 is well, and 0 is on the boundary. Neither cluster may be empty.
 */
final class Silhouettes {
    /** The exact silhouette compares every pair, so past this many points it is estimated. */
    static final int EXACT_UP_TO = 3_000;

    private static final int STRATA = 1_000;

    private static final int RANKS = 1 << 27;

    private Silhouettes() {}

    /** Returns one point's simplified silhouette, from its distances to the two centroids in either order. */
    static double simplified(double one, double other) {
        double farther = Math.max(one, other);
        return farther > 0 && Double.isFinite(farther) ? 1 - Math.min(one, other) / farther : 0;
    }

    /**
     * Returns the mean simplified silhouette, which measures against centroids. It is the index that Akbar et al. use.
     */
    static double simplified(ClusterAssignment assignment) {
        Points points = assignment.points();
        double[][] centroids = assignment.centroids();
        double sum = 0;
        for (int point = 0; point < points.size(); point++) {
            sum += simplified(
                    Math.sqrt(points.squaredDistance(point, centroids[0])),
                    Math.sqrt(points.squaredDistance(point, centroids[1])));
        }
        return sum / points.size();
    }

    /** Returns Rousseeuw's mean silhouette, which measures against every other point. */
    static double exact(ClusterAssignment assignment) {
        return assignment.points().size() <= EXACT_UP_TO ? overAllPairs(assignment) : estimate(assignment);
    }

    static double overAllPairs(ClusterAssignment assignment) {
        Points points = assignment.points();
        int size = points.size();
        double[] inSecond = new double[size];
        Arrays.setAll(inSecond, assignment::clusterOf);
        double[][] toEarlier = new double[2][size];
        double[] distances = new double[size];
        double sum = 0;
        for (int point = 0; point < size; point++) {
            points.squaredDistances(points.copyOf(point), point + 1, distances);
            double[] toOwnCluster = toEarlier[assignment.clusterOf(point)];
            for (int later = point + 1; later < size; later++) {
                distances[later] = Math.sqrt(distances[later]);
                toOwnCluster[later] += distances[later];
            }
            double[] totals = totals(distances, inSecond, point + 1);
            totals[0] += toEarlier[0][point];
            totals[1] += toEarlier[1][point];
            sum += score(assignment, point, totals);
        }
        return sum / size;
    }

    /**
     * Estimates the silhouette by stratified sampling. Every point gets a rough score, and the mean of those is
     * corrected by the exact scores of points at even steps through their order. Rough and exact scores rise together,
     * so this is far closer than a random sample of the same size.
     */
    private static double estimate(ClusterAssignment assignment) {
        Points points = assignment.points();
        double[] rough = roughScores(assignment);
        int size = points.size();
        // Each is a cluster, a rough score and a point, packed so that one sort of plain numbers ranks them.
        long[] ranked = new long[size];
        Arrays.setAll(
                ranked, point -> (long) ((rough[point] + 1 + 4 * assignment.clusterOf(point)) * RANKS) << 32 | point);
        Arrays.sort(ranked);
        double[] inSecond = new double[size];
        Arrays.setAll(inSecond, assignment::clusterOf);
        double[] distances = new double[size];
        double correction = 0;
        for (int stratum = 0; stratum < STRATA; stratum++) {
            int point = (int) ranked[(int) ((stratum + 0.5) * size / STRATA)];
            points.squaredDistances(points.copyOf(point), 0, distances);
            for (int other = 0; other < size; other++) {
                distances[other] = Math.sqrt(distances[other]);
            }
            correction += score(assignment, point, totals(distances, inSecond, 0)) - rough[point];
        }
        double sum = 0;
        for (double score : rough) {
            sum += score;
        }
        return Math.min(1, sum / rough.length + correction / STRATA);
    }

    /** Sums the distances to each cluster's points from {@code first} on, two at a time so that the additions overlap. */
    private static double[] totals(double[] distances, double[] inSecond, int first) {
        int odd = (distances.length - first) % 2;
        double all = odd == 0 ? 0 : distances[first];
        double second = odd == 0 ? 0 : distances[first] * inSecond[first];
        for (int point = first + odd; point < distances.length - 1; point += 2) {
            all += distances[point] + distances[point + 1];
            second += distances[point] * inSecond[point] + distances[point + 1] * inSecond[point + 1];
        }
        return new double[] {Math.max(0, all - second), second};
    }

    /**
     * Scores points by root-mean-square distances, which follow from a cluster's centroid and variance and need no
     * pairs.
     */
    private static double[] roughScores(ClusterAssignment assignment) {
        Points points = assignment.points();
        double[][] centroids = assignment.centroids();
        double[] variances = new double[2];
        for (int point = 0; point < points.size(); point++) {
            int own = assignment.clusterOf(point);
            variances[own] += points.squaredDistance(point, centroids[own]) / assignment.size(own);
        }
        double[] scores = new double[points.size()];
        for (int point = 0; point < scores.length; point++) {
            int own = assignment.clusterOf(point);
            double within = Math.sqrt(points.squaredDistance(point, centroids[own]) + variances[own]);
            double between = Math.sqrt(points.squaredDistance(point, centroids[1 - own]) + variances[1 - own]);
            scores[point] = (between - within) / Math.max(within, between);
        }
        return scores;
    }

    /**
     * Returns a point's silhouette from its summed distances to each cluster. A point alone in its cluster scores 0.
     */
    private static double score(ClusterAssignment assignment, int point, double[] totals) {
        int own = assignment.clusterOf(point);
        if (assignment.size(own) == 1) {
            return 0;
        }
        double within = totals[own] / (assignment.size(own) - 1);
        double between = totals[1 - own] / assignment.size(1 - own);
        return (between - within) / Math.max(within, between);
    }
}
