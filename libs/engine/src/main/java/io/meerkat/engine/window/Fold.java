package io.meerkat.engine.window;

import java.util.Arrays;

/** An aggregate as a few doubles that can be merged with those of the neighbouring samples. */
enum Fold {
    /** The sum, and the rounding error that it has dropped. */
    SUM(2),
    AVG(2),
    MIN(1),
    MAX(1),
    /** The mean, and the sum of squared distances from it. */
    STDDEV(2),
    /** The mean value, the co-moment of time and value, the mean time, and the sum of squared distances from it. */
    SLOPE(4);

    final int width;

    Fold(int width) {
        this.width = width;
    }

    /** Makes {@code into} the fold of one sample. */
    void lift(long millis, double value, double[] into) {
        Arrays.fill(into, 0);
        into[0] = value;
        if (this == SLOPE) {
            into[2] = millis / 1000.0;
        }
    }

    /** Merges the fold of {@code nb} samples at {@code b[at]} into {@code a}, the fold of {@code na}. */
    void merge(double[] a, int na, double[] b, int at, int nb) {
        double share = (double) nb / (na + nb);
        double step = b[at] - a[0];
        switch (this) {
            case SUM, AVG -> {
                double sum = a[0] + b[at];
                double fromB = sum - a[0];
                a[1] += b[at + 1] + (a[0] - (sum - fromB)) + (b[at] - fromB);
                a[0] = sum;
            }
            case MIN -> a[0] = Math.min(a[0], b[at]);
            case MAX -> a[0] = Math.max(a[0], b[at]);
            case STDDEV -> {
                a[0] += step * share;
                a[1] += b[at + 1] + step * step * na * share;
            }
            case SLOPE -> {
                double wait = b[at + 2] - a[2];
                a[0] += step * share;
                a[1] += b[at + 1] + wait * step * na * share;
                a[2] += wait * share;
                a[3] += b[at + 3] + wait * wait * na * share;
            }
        }
    }

    double result(double[] fold, int count) {
        return switch (this) {
            case SUM -> fold[0] + fold[1];
            case AVG -> {
                // Dividing the remainder too makes the mean of equal values exactly that value.
                double mean = fold[0] / count;
                yield mean + (Math.fma(-mean, count, fold[0]) + fold[1]) / count;
            }
            case MIN, MAX -> fold[0];
            case STDDEV -> Math.sqrt(fold[1] / count);
            case SLOPE -> fold[1] / fold[3];
        };
    }
}
