package io.meerkat.learning;

/** Points divided between clusters 0 and 1, with running sums so that moving one point is cheap. */
final class Partition {
    private final Points points;
    private final byte[] labels;
    private final int[] sizes;
    private final double[][] sums;

    /** Starts with every point in cluster 0, whose sum is 0 because the points are standardized. */
    Partition(Points points) {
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

    /** Moves a point to the other cluster. */
    void move(int point) {
        int from = labels[point];
        int to = 1 - from;
        labels[point] = (byte) to;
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

    /** The sum of the squared distances from each point to its centroid. */
    double inertia() {
        double[][] centroids = centroids();
        double inertia = 0;
        for (int point = 0; point < labels.length; point++) {
            inertia += points.squaredDistance(point, centroids[labels[point]]);
        }
        return inertia;
    }
}
