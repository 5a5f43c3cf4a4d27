package io.meerkat.learning;

import java.util.Arrays;

/** Samples in standardized units: each feature has mean 0 and a population standard deviation of 1, or is all 0. */
final class Points {
    private final int size;
    private final int dimensions;

    /** Coordinates are stored feature by feature, so that the passes over all points compile to vector instructions. */
    private final double[][] coordinates;

    private final double[] deviations;

    /**
     * Standardizes some samples. {@code columns} holds an array for each feature, and all have the same non-zero
     * length.
     */
    Points(double[][] columns) {
        size = columns[0].length;
        dimensions = columns.length;
        coordinates = new double[dimensions][size];
        deviations = new double[dimensions];
        for (int feature = 0; feature < dimensions; feature++) {
            standardize(feature, columns[feature]);
        }
    }

    private void standardize(int feature, double[] column) {
        double largest = 0;
        boolean constant = true;
        for (double value : column) {
            largest = Math.max(largest, Math.abs(value));
            constant &= value == column[0];
        }
        if (constant) {
            return;
        }
        // Working in units of the largest value keeps squares finite, whatever a broken sensor sends.
        double sum = 0;
        for (double value : column) {
            sum += value / largest;
        }
        double mean = sum / size;
        double squares = 0;
        for (double value : column) {
            squares += (value / largest - mean) * (value / largest - mean);
        }
        double deviation = Math.sqrt(squares / size);
        for (int i = 0; i < size; i++) {
            coordinates[feature][i] = (column[i] / largest - mean) / deviation;
        }
        deviations[feature] = Math.min(deviation, 1) * largest;
    }

    int size() {
        return size;
    }

    int dimensions() {
        return dimensions;
    }

    /** Returns a feature's standard deviation in original units, which is 0 for a constant feature. */
    double deviation(int feature) {
        return deviations[feature];
    }

    double at(int point, int feature) {
        return coordinates[feature][point];
    }

    double[] copyOf(int point) {
        double[] copy = new double[dimensions];
        Arrays.setAll(copy, feature -> at(point, feature));
        return copy;
    }

    double squaredDistance(int point, double[] other) {
        double sum = 0;
        for (int feature = 0; feature < dimensions; feature++) {
            double difference = coordinates[feature][point] - other[feature];
            sum += difference * difference;
        }
        return sum;
    }

    /** Computes the squared distance to {@code place} of each point from index {@code first} on. */
    void squaredDistances(double[] place, int first, double[] into) {
        Arrays.fill(into, first, size, 0);
        for (int feature = 0; feature < dimensions; feature++) {
            double[] column = coordinates[feature];
            double from = place[feature];
            for (int point = first; point < size; point++) {
                into[point] += (column[point] - from) * (column[point] - from);
            }
        }
    }

    /**
     * Computes a margin for each point, which is positive if the point is nearer to {@code other} than to {@code one}.
     */
    void margins(double[] one, double[] other, double[] into) {
        Arrays.fill(into, 0);
        for (int feature = 0; feature < dimensions; feature++) {
            double[] column = coordinates[feature];
            double middle = (one[feature] + other[feature]) / 2;
            double direction = other[feature] - one[feature];
            for (int point = 0; point < size; point++) {
                into[point] += (column[point] - middle) * direction;
            }
        }
    }
}
