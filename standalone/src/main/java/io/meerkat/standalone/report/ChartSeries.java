package io.meerkat.standalone.report;

import com.fasterxml.jackson.annotation.JsonFormat;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reduces any number of values in time order to the first, lowest, highest and last of each column. The line through
 * those looks like the line through all, and loses no peak.
 */
final class ChartSeries {
    /** A point is written as the pair that the console's chart takes. */
    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    record Point(long time, double value) {}

    private static final class Column {
        final Point first;
        Point lowest;
        Point highest;
        Point last;

        Column(Point point) {
            first = point;
            lowest = point;
            highest = point;
            last = point;
        }

        void add(Point point) {
            lowest = point.value < lowest.value ? point : lowest;
            highest = point.value > highest.value ? point : highest;
            last = point;
        }
    }

    private final ChartPeriod period;
    private final @Nullable Column[] columns = new Column[ChartPeriod.COLUMNS];

    ChartSeries(ChartPeriod period) {
        this.period = period;
    }

    /** Ignores a value that is not a finite number. */
    void add(long time, double value) {
        if (Double.isFinite(value)) {
            int index = period.column(time);
            Column column = columns[index];
            if (column == null) {
                columns[index] = new Column(new Point(time, value));
            } else {
                column.add(new Point(time, value));
            }
        }
    }

    List<Point> points() {
        return Arrays.stream(columns)
                .filter(Objects::nonNull)
                .flatMap(column -> Stream.of(column.first, column.lowest, column.highest, column.last))
                .distinct()
                .sorted(Comparator.comparingLong(Point::time))
                .toList();
    }
}
