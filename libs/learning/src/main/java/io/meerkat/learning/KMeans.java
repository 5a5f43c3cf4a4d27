package io.meerkat.learning;

import java.util.Random;

/** k-means with k = 2: k-means++ starts, Lloyd's iterations, then Hartigan's single moves. Equal points split equally. */
final class KMeans {
    /** Nearly uniform data has many local optima, and a few outliers can make the best one hard to start near. */
    private static final int STARTS = 40;

    private static final int MAX_ROUNDS = 300;

    /** A move must gain more than rounding could, or two points might trade places for ever. */
    private static final double LEAST_GAIN = 1e-12;

    /** The sequence of {@link Random} is fixed by its specification, so every Java release gives the same fits. */
    private static final long SEED = 0;

    private KMeans() {}

    /** The split of least inertia found. Cluster 1 is empty only if all the points are equal. */
    static Partition split(Points points) {
        Random random = new Random(SEED);
        Partition best = new Partition(points);
        double least = best.inertia();
        for (int start = 0; start < STARTS && least > 0; start++) {
            Partition partition = new Partition(points);
            lloyd(partition, seeds(points, random));
            hartigan(partition);
            double inertia = partition.inertia();
            if (inertia < least) {
                best = partition;
                least = inertia;
            }
        }
        return best;
    }

    /** One point at random, and another with a chance proportional to its squared distance from the first. */
    private static double[][] seeds(Points points, Random random) {
        double[] first = points.copyOf(random.nextInt(points.size()));
        double total = 0;
        for (int point = 0; point < points.size(); point++) {
            total += points.squaredDistance(point, first);
        }
        double remaining = random.nextDouble() * total;
        int second = 0;
        for (int point = 0; point < points.size() && remaining >= 0; point++) {
            double weight = points.squaredDistance(point, first);
            second = weight > 0 ? point : second;
            remaining -= weight;
        }
        return new double[][] {first, points.copyOf(second)};
    }

    private static void lloyd(Partition partition, double[][] seeds) {
        Points points = partition.points();
        double[][] centroids = seeds;
        boolean moved = true;
        for (int round = 0; moved && round < MAX_ROUNDS; round++) {
            moved = false;
            for (int point = 0; point < points.size(); point++) {
                int own = partition.clusterOf(point);
                if (points.squaredDistance(point, centroids[1 - own]) < points.squaredDistance(point, centroids[own])) {
                    partition.move(point);
                    moved = true;
                }
            }
            centroids = partition.centroids();
        }
    }

    /** Lloyd's method stops where a move would still lower the inertia once the centroids had followed it. */
    private static void hartigan(Partition partition) {
        Points points = partition.points();
        double[][] centroids = partition.centroids();
        boolean moved = true;
        for (int round = 0; moved && round < MAX_ROUNDS; round++) {
            moved = false;
            for (int point = 0; point < points.size(); point++) {
                int own = partition.clusterOf(point);
                double here = partition.size(own);
                double there = partition.size(1 - own);
                if (here > 1
                        && points.squaredDistance(point, centroids[own]) * here / (here - 1)
                                > points.squaredDistance(point, centroids[1 - own]) * there / (there + 1)
                                        + LEAST_GAIN) {
                    partition.move(point);
                    centroids = partition.centroids();
                    moved = true;
                }
            }
        }
    }
}
