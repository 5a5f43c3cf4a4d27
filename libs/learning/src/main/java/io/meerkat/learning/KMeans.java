package io.meerkat.learning;

import java.util.HashSet;
import java.util.Random;
import java.util.Set;

/**
 * Runs k-means with k = 2: k-means++ seeding, Lloyd's iterations, and then Hartigan's single moves. The same points
 * always give the same clusters.
 */
final class KMeans {
    /**
     * There are many restarts, because nearly uniform data has many local optima, and outliers can hide the best one.
     */
    private static final int RESTARTS = 40;

    private static final int MAX_ROUNDS = 300;

    /** A move must gain more than rounding could, or two points might trade places for ever. */
    private static final double MIN_GAIN = 1e-12;

    /** The sequence of {@link Random} is fixed by its specification, so every Java release gives the same fits. */
    private static final long SEED = 0;

    private final Points points;
    private final Random random = new Random(SEED);

    /** The assignments that earlier restarts went through. A restart that meets one can stop, and most soon do. */
    private final Set<Long> visited = new HashSet<>();

    /** One number for each point, reused from pass to pass. */
    private final double[] scratch;

    private final int[] movers;

    private KMeans(Points points) {
        this.points = points;
        scratch = new double[points.size()];
        movers = new int[points.size()];
    }

    /** Returns the assignment with the least inertia found. Cluster 1 is empty only if all the points are equal. */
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

    /** Picks one point at random, and another with a chance proportional to its squared distance from the first. */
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

    /** Runs Lloyd's iterations. Returns false if it gave up at an assignment that an earlier restart had visited. */
    private boolean lloyd(ClusterAssignment assignment, double[][] seeds) {
        double[][] centroids = seeds;
        for (int round = 0; round < MAX_ROUNDS; round++) {
            points.margins(centroids[0], centroids[1], scratch);
            if (!assignment.reassign(scratch, movers)) {
                break;
            }
            if (!visited.add(assignment.fingerprint())) {
                return false;
            }
            centroids = assignment.centroids();
        }
        return true;
    }

    /**
     * Moves single points while that lowers the inertia. Lloyd's method misses moves that pay only once the centroids
     * follow.
     */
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
