package io.meerkat.learning;

/** Samples in standardized units: each feature has mean 0 and a population standard deviation of 1, or is all 0. */
final class Points {
    private final int size;
    private final int dimensions;
    private final double[] coordinates;
    private final double[] deviations;

    /** {@code columns} holds one array of equal, non-zero length for each feature. */
    Points(double[][] columns) {
        size = columns[0].length;
        dimensions = columns.length;
        coordinates = new double[size * dimensions];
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
            coordinates[i * dimensions + feature] = (column[i] / largest - mean) / deviation;
        }
        deviations[feature] = Math.min(deviation, 1) * largest;
    }

    int size() {
        return size;
    }

    int dimensions() {
        return dimensions;
    }

    /** In original units; 0 for a constant feature. */
    double deviation(int feature) {
        return deviations[feature];
    }

    double at(int point, int feature) {
        return coordinates[point * dimensions + feature];
    }

    double[] copyOf(int point) {
        double[] copy = new double[dimensions];
        System.arraycopy(coordinates, point * dimensions, copy, 0, dimensions);
        return copy;
    }

    double squaredDistance(int point, double[] other) {
        double sum = 0;
        for (int feature = 0, at = point * dimensions; feature < other.length; feature++, at++) {
            double difference = coordinates[at] - other[feature];
            sum += difference * difference;
        }
        return sum;
    }
}
