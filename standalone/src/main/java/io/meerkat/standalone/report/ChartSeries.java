package io.meerkat.standalone.report;

import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.function.DoubleToLongFunction;
import java.util.stream.IntStream;

/** Any number of values in time order, as the first, lowest, highest and last of each column, so that no peak is lost. */
final class ChartSeries {
    /** A line breaks at a pause that is this many times the usual one. */
    private static final int GAP = 5;

    private final DoubleSummaryStatistics all = new DoubleSummaryStatistics();
    private final double[] first = new double[TimeAxis.COLUMNS];
    private final double[] low = new double[TimeAxis.COLUMNS];
    private final double[] high = new double[TimeAxis.COLUMNS];
    private final double[] last = new double[TimeAxis.COLUMNS];

    ChartSeries() {
        Arrays.fill(first, Double.NaN);
    }

    /** Passes over what is not a number. */
    void add(int column, double value) {
        if (!Double.isFinite(value)) {
            return;
        }
        all.accept(value);
        if (Double.isNaN(first[column])) {
            first[column] = value;
            low[column] = value;
            high[column] = value;
        }
        low[column] = Math.min(low[column], value);
        high[column] = Math.max(high[column], value);
        last[column] = value;
    }

    DoubleSummaryStatistics all() {
        return all;
    }

    /** As SVG path data, with a column's number for x. */
    String path(DoubleToLongFunction y) {
        int[] filled = IntStream.range(0, TimeAxis.COLUMNS)
                .filter(column -> !Double.isNaN(first[column]))
                .toArray();
        int usual = IntStream.range(1, filled.length)
                .map(i -> filled[i] - filled[i - 1])
                .sorted()
                .skip(Math.max(0, filled.length - 1) / 2)
                .findFirst()
                .orElse(1);
        var path = new StringBuilder();
        for (int i = 0; i < filled.length; i++) {
            int column = filled[i];
            boolean joined = i > 0 && column - filled[i - 1] <= GAP * usual;
            long at = y.applyAsLong(first[column]);
            // A lone reading needs a line of some length to show as a dot.
            path.append(joined ? 'L' : 'M')
                    .append(column)
                    .append(' ')
                    .append(at)
                    .append(joined ? "" : "h.1");
            for (double value : new double[] {low[column], high[column], last[column]}) {
                if (y.applyAsLong(value) != at) {
                    at = y.applyAsLong(value);
                    path.append('V').append(at);
                }
            }
        }
        return path.toString();
    }
}
