package io.meerkat.learning;

import java.util.ArrayList;
import java.util.List;

/**
 * The two states found in some samples. Numbers are in the order of the model's features. If all the samples are equal,
 * so are the centroids, and the second cluster is empty.
 *
 * @param centroids in original units, ordered by the last feature, ascending
 * @param deviations the standard deviations by which the features were scaled; 0 for a constant feature
 * @param inertia in standardized units
 */
public record Clusters(
        List<List<Double>> centroids,
        List<Integer> sizes,
        List<Double> deviations,
        double inertia,
        double silhouette,
        double simplifiedSilhouette) {
    /**
     * Clusters some samples. {@code columns} holds an array for each feature, and all have the same non-zero length.
     */
    static Clusters of(double[][] columns) {
        return of(columns, true);
    }

    /** Without {@code withSilhouette}, the silhouette over all pairs is NaN. */
    static Clusters of(double[][] columns, boolean withSilhouette) {
        Points points = new Points(columns);
        ClusterAssignment assignment = KMeans.split(points);
        List<Double> deviations = new ArrayList<>();
        for (int feature = 0; feature < columns.length; feature++) {
            deviations.add(points.deviation(feature));
        }
        List<Double> one = centroid(columns, assignment, 0);
        if (assignment.size(1) == 0) {
            return new Clusters(List.of(one, one), List.of(points.size(), 0), List.copyOf(deviations), 0, 0, 0);
        }
        List<Double> other = centroid(columns, assignment, 1);
        int lower = comesFirst(one, other) ? 0 : 1;
        return new Clusters(
                lower == 0 ? List.of(one, other) : List.of(other, one),
                List.of(assignment.size(lower), assignment.size(1 - lower)),
                List.copyOf(deviations),
                assignment.inertia(),
                withSilhouette ? Silhouettes.exact(assignment) : Double.NaN,
                Silhouettes.simplified(assignment));
    }

    boolean hasOnePoint() {
        return sizes.get(1) == 0;
    }

    double low(int feature) {
        return Math.min(centroids.get(0).get(feature), centroids.get(1).get(feature));
    }

    double high(int feature) {
        return Math.max(centroids.get(0).get(feature), centroids.get(1).get(feature));
    }

    double midpoint(int feature) {
        return low(feature) / 2 + high(feature) / 2;
    }

    /** Returns how far the lower centroid lies under the higher, as a share of the higher. */
    double separation(int feature) {
        return low(feature) == high(feature) ? 0 : (high(feature) - low(feature)) / Math.abs(high(feature));
    }

    /**
     * Returns the simplified silhouette of a new reading. If all samples were equal, it is 1 at that point and 0
     * elsewhere.
     */
    double score(double[] reading) {
        double first = distance(reading, centroids.get(0));
        if (hasOnePoint()) {
            return first == 0 ? 1 : 0;
        }
        return Silhouettes.simplified(first, distance(reading, centroids.get(1)));
    }

    int nearer(double[] reading) {
        return distance(reading, centroids.get(1)) < distance(reading, centroids.get(0)) ? 1 : 0;
    }

    private double distance(double[] reading, List<Double> centroid) {
        double sum = 0;
        for (int feature = 0; feature < reading.length; feature++) {
            double deviation = deviations.get(feature);
            double difference = (reading[feature] - centroid.get(feature)) / (deviation > 0 ? deviation : 1);
            sum += difference * difference;
        }
        return Math.sqrt(sum);
    }

    private static List<Double> centroid(double[][] columns, ClusterAssignment assignment, int cluster) {
        List<Double> centroid = new ArrayList<>();
        int size = assignment.size(cluster);
        for (double[] column : columns) {
            double sum = 0;
            double sumOfShares = 0;
            double min = Double.POSITIVE_INFINITY;
            double max = Double.NEGATIVE_INFINITY;
            for (int point = 0; point < column.length; point++) {
                if (assignment.clusterOf(point) == cluster) {
                    sum += column[point];
                    sumOfShares += column[point] / size;
                    min = Math.min(min, column[point]);
                    max = Math.max(max, column[point]);
                }
            }
            // Rounding must not move a constant: a threshold a hair above it would make `x < threshold` always true.
            double mean = Double.isFinite(sum) ? sum / size : sumOfShares;
            centroid.add(Math.max(min, Math.min(max, mean)));
        }
        return List.copyOf(centroid);
    }

    private static boolean comesFirst(List<Double> one, List<Double> other) {
        int feature = one.size() - 1;
        while (feature > 0 && one.get(feature).equals(other.get(feature))) {
            feature--;
        }
        return one.get(feature) < other.get(feature);
    }
}
