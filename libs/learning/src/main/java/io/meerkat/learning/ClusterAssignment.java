package io.meerkat.learning;

/** Points divided between clusters 0 and 1, with running sums so that moving one point is cheap. */
final class ClusterAssignment {
    private final Points points;
    private final byte[] labels;
    private final int[] sizes;
    private final double[][] sums;
    private long fingerprint;

    /** Starts with every point in cluster 0, whose sum is 0 because the points are standardized. */
    ClusterAssignment(Points points) {
        this.points = points;
        labels = new byte[points.size()];
        sizes = new int[] {points.size(), 0};
        sums = new double[2][points.dimensions()];
    }

    Points points() {
        return points;
    }

    int clusterOf(int point) {
        return labels[point];
    }

    int size(int cluster) {
        return sizes[cluster];
    }

    /** Returns a hash of which points are in cluster 1. */
    long fingerprint() {
        return fingerprint;
    }

    /**
     * Puts each point in cluster 1 if its margin is positive, and in 0 if it is negative. Returns whether any point
     * moved.
     */
    boolean reassign(double[] margins) {
        boolean moved = false;
        for (int point = 0; point < labels.length; point++) {
            if (margins[point] * (1 - 2 * labels[point]) > 0) {
                move(point);
                moved = true;
            }
        }
        return moved;
    }

    /** Moves a point to the other cluster. */
    void move(int point) {
        int from = labels[point];
        int to = 1 - from;
        labels[point] = (byte) to;
        fingerprint ^= Sample.mix(point + 1L);
        sizes[from]--;
        sizes[to]++;
        for (int feature = 0; feature < points.dimensions(); feature++) {
            sums[from][feature] -= points.at(point, feature);
            sums[to][feature] += points.at(point, feature);
        }
    }

    double[][] centroids() {
        double[][] centroids = new double[2][points.dimensions()];
        for (int cluster = 0; cluster < 2; cluster++) {
            for (int feature = 0; feature < points.dimensions(); feature++) {
                centroids[cluster][feature] = sums[cluster][feature] / Math.max(1, sizes[cluster]);
            }
        }
        return centroids;
    }

    /** Returns the sum of the squared distances from each point to its centroid. */
    double inertia() {
        double[][] centroids = centroids();
        double inertia = 0;
        for (int point = 0; point < labels.length; point++) {
            inertia += points.squaredDistance(point, centroids[labels[point]]);
        }
        return inertia;
    }
}
