package io.meerkat.learning;

import java.util.HashSet;
import java.util.Random;
import java.util.Set;

/** k-means with k = 2: k-means++ starts, Lloyd's iterations, then Hartigan's single moves. Equal points split equally. */
final class KMeans {
    /** Nearly uniform data has many local optima, and a few outliers can make the best one hard to start near. */
    private static final int RESTARTS = 40;

    private static final int MAX_ROUNDS = 300;

    /** A move must gain more than rounding could, or two points might trade places for ever. */
    private static final double MIN_GAIN = 1e-12;

    /** The sequence of {@link Random} is fixed by its specification, so every Java release gives the same fits. */
    private static final long SEED = 0;

    private final Points points;
    private final Random random = new Random(SEED);

    /** Splits that an earlier start went through. What follows from one is known, and most starts soon meet one. */
    private final Set<Long> visited = new HashSet<>();

    /** One number for each point, reused from pass to pass. */
    private final double[] scratch;

    private KMeans(Points points) {
        this.points = points;
        scratch = new double[points.size()];
    }

    /** The split of least inertia found. Cluster 1 is empty only if all the points are equal. */
    static ClusterAssignment split(Points points) {
        return new KMeans(points).best();
    }

    private ClusterAssignment best() {
        ClusterAssignment best = new ClusterAssignment(points);
        double least = best.inertia();
        for (int start = 0; start < RESTARTS && least > 0; start++) {
            ClusterAssignment assignment = new ClusterAssignment(points);
            if (lloyd(assignment, seeds())) {
                hartigan(assignment);
                double inertia = assignment.inertia();
                if (inertia < least) {
                    best = assignment;
                    least = inertia;
                }
            }
        }
        return best;
    }

    /** One point at random, and another with a chance proportional to its squared distance from the first. */
    private double[][] seeds() {
        double[] first = points.copyOf(random.nextInt(points.size()));
        points.squaredDistances(first, 0, scratch);
        double total = 0;
        for (double weight : scratch) {
            total += weight;
        }
        double remaining = random.nextDouble() * total;
        int second = 0;
        for (int point = 0; point < scratch.length && remaining >= 0; point++) {
            second = scratch[point] > 0 ? point : second;
            remaining -= scratch[point];
        }
        return new double[][] {first, points.copyOf(second)};
    }

    /** False if it met a split that was visited before, and so was given up. */
    private boolean lloyd(ClusterAssignment assignment, double[][] seeds) {
        double[][] centroids = seeds;
        for (int round = 0; round < MAX_ROUNDS; round++) {
            points.margins(centroids[0], centroids[1], scratch);
            if (!assignment.reassign(scratch)) {
                break;
            }
            if (!visited.add(assignment.fingerprint())) {
                return false;
            }
            centroids = assignment.centroids();
        }
        return true;
    }

    /** Lloyd's method stops where a move would still lower the inertia once the centroids had followed it. */
    private void hartigan(ClusterAssignment assignment) {
        double[][] centroids = assignment.centroids();
        boolean moved = true;
        for (int round = 0; moved && round < MAX_ROUNDS; round++) {
            moved = false;
            for (int point = 0; point < points.size(); point++) {
                int own = assignment.clusterOf(point);
                double here = assignment.size(own);
                double there = assignment.size(1 - own);
                if (here > 1
                        && points.squaredDistance(point, centroids[own]) * here / (here - 1)
                                > points.squaredDistance(point, centroids[1 - own]) * there / (there + 1) + MIN_GAIN) {
                    assignment.move(point);
                    centroids = assignment.centroids();
                    moved = true;
                }
            }
        }
    }
}
