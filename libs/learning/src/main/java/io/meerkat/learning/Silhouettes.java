package io.meerkat.learning;

import java.util.Comparator;
import java.util.stream.IntStream;

/** How well points sit in their clusters: near 1 is well, and 0 is on the boundary. Both clusters must have a point. */
final class Silhouettes {
    /** The exact silhouette compares every pair, so past this many points it is estimated. */
    static final int EXACT_UP_TO = 3_000;

    private static final int STRATA = 1_000;

    private Silhouettes() {}

    /** One point's simplified silhouette, from its distances to the two centroids in either order. */
    static double simplified(double one, double other) {
        double farther = Math.max(one, other);
        return farther > 0 && Double.isFinite(farther) ? 1 - Math.min(one, other) / farther : 0;
    }

    /** The mean simplified silhouette, which measures against centroids. This is the paper's index. */
    static double simplified(Partition partition) {
        double sum = 0;
        for (double score : simplifiedScores(partition)) {
            sum += score;
        }
        return sum / partition.points().size();
    }

    /** Rousseeuw's mean silhouette, which measures against every other point. */
    static double exact(Partition partition) {
        return partition.points().size() <= EXACT_UP_TO ? overAllPairs(partition) : estimate(partition);
    }

    static double overAllPairs(Partition partition) {
        Points points = partition.points();
        double[][] distances = new double[2][points.size()];
        double sum = 0;
        for (int point = 0; point < points.size(); point++) {
            double[] place = points.copyOf(point);
            double[] toOwnCluster = distances[partition.clusterOf(point)];
            double[] totals = {distances[0][point], distances[1][point]};
            for (int later = point + 1; later < points.size(); later++) {
                double distance = Math.sqrt(points.squaredDistance(later, place));
                totals[partition.clusterOf(later)] += distance;
                toOwnCluster[later] += distance;
            }
            sum += score(partition, point, totals);
        }
        return sum / points.size();
    }

    /**
     * Scores exactly the points at even steps through the order of their simplified silhouettes. The two indexes rise
     * together, so this is far closer than a random choice of as many points.
     */
    private static double estimate(Partition partition) {
        Points points = partition.points();
        double[] simplified = simplifiedScores(partition);
        int[] ranked = IntStream.range(0, points.size())
                .boxed()
                .sorted(Comparator.comparingInt(partition::clusterOf).thenComparingDouble(point -> simplified[point]))
                .mapToInt(Integer::intValue)
                .toArray();
        double sum = 0;
        for (int stratum = 0; stratum < STRATA; stratum++) {
            int point = ranked[(int) ((stratum + 0.5) * ranked.length / STRATA)];
            double[] place = points.copyOf(point);
            double[] totals = new double[2];
            for (int other = 0; other < points.size(); other++) {
                totals[partition.clusterOf(other)] += Math.sqrt(points.squaredDistance(other, place));
            }
            sum += score(partition, point, totals);
        }
        return sum / STRATA;
    }

    /** {@code totals} holds the point's summed distances to each cluster. A point alone in its cluster scores 0. */
    private static double score(Partition partition, int point, double[] totals) {
        int own = partition.clusterOf(point);
        if (partition.size(own) == 1) {
            return 0;
        }
        double within = totals[own] / (partition.size(own) - 1);
        double between = totals[1 - own] / partition.size(1 - own);
        return (between - within) / Math.max(within, between);
    }

    private static double[] simplifiedScores(Partition partition) {
        Points points = partition.points();
        double[][] centroids = partition.centroids();
        double[] scores = new double[points.size()];
        for (int point = 0; point < scores.length; point++) {
            scores[point] = simplified(
                    Math.sqrt(points.squaredDistance(point, centroids[0])),
                    Math.sqrt(points.squaredDistance(point, centroids[1])));
        }
        return scores;
    }
}
