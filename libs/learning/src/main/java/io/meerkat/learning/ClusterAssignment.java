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
     * moved. {@code movers} is scratch space, with room for every point.
     */
    boolean reassign(double[] margins, int[] movers) {
        int count = 0;
        // A processor cannot guess which points will move, so they are listed with arithmetic in place of a branch.
        for (int point = 0; point < labels.length; point++) {
            movers[count] = point;
            count += (int) (Double.doubleToRawLongBits(margins[point] * (2 * labels[point] - 1) + 0.0) >>> 63);
        }
        move(movers, count);
        return count > 0;
    }

    /** Moves a point to the other cluster. */
    void move(int point) {
        move(new int[] {point}, 1);
    }

    private void move(int[] movers, int count) {
        for (int feature = 0; feature < points.dimensions(); feature++) {
            double first = sums[0][feature];
            double second = sums[1][feature];
            for (int i = 0; i < count; i++) {
                double gain = points.at(movers[i], feature) * (1 - 2 * labels[movers[i]]);
                first -= gain;
                second += gain;
            }
            sums[0][feature] = first;
            sums[1][feature] = second;
        }
        int gained = 0;
        for (int i = 0; i < count; i++) {
            gained += 1 - 2 * labels[movers[i]];
            labels[movers[i]] ^= (byte) 1;
            fingerprint ^= Sample.mix(movers[i] + 1L);
        }
        sizes[0] -= gained;
        sizes[1] += gained;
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
