package io.meerkat.standalone.report;

import com.fasterxml.jackson.annotation.JsonFormat;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the console's {@code time-chart.js} draws. Its {@code Chart} type describes the components.
 *
 * @param states null for a chart of numbers
 */
record ChartData(
        List<Line> lines,
        List<Level> levels,
        @Nullable List<String> states,
        Collection<Long> marks,
        List<Span> spans,
        Span period) {

    record Line(
            String label,
            List<ChartSeries.Point> points,
            @Nullable String style) {}

    record Level(double value, String label) {}

    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    record Span(long from, long to) {}
}
