package io.meerkat.standalone.report;

import io.meerkat.standalone.cli.Numbers;
import java.util.BitSet;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * A chart as SVG. Text and rules are placed by percentages, and only the lines are stretched, so that it fills any width
 * with letters of one size.
 */
record Figure(Html html, TimeAxis period, Chart chart) {
    private static final int MOST_LEVELS = 6;

    /** More lines down from the matches would hide the readings. */
    private static final int MOST_STEMS = 40;

    private static final String STRETCHED = "<svg viewBox=\"-0.5 0 " + TimeAxis.COLUMNS + " " + ValueAxis.HEIGHT
            + "\" preserveAspectRatio=\"none\" overflow=\"visible\">";

    void draw(long hits) {
        html.add(
                "<figure><figcaption><b>{}</b> <span>{}</span></figcaption>\n",
                ReportPage.keyName(chart.key),
                (hits == 0 ? "never fired" : hits == 1 ? "fired once" : "fired " + Html.count(hits, "time"))
                        + (chart.events() == 0 ? "" : ", " + Html.count(chart.events(), "event")));
        List<Chart.Panel> panels = chart.panels();
        panels.stream().limit(Chart.MOST_PANELS).forEach(this::draw);
        if (panels.isEmpty()) {
            html.add(
                    "<p class=\"legend\">{}</p>",
                    chart.events() == 0
                            ? "When it fired; it has no readings of its own in the files"
                            : "When its events came; they have no number that the rule reads");
            open("strip", "events");
            path("arrivals", marks(chart.arrivals, " 350V850"));
            close();
        }
        drawTimes();
        if (panels.size() > Chart.MOST_PANELS) {
            html.note("Only the first " + Chart.MOST_PANELS + " of the rule's fields are drawn.");
        }
        html.add("</figure>\n");
    }

    private void draw(Chart.Panel panel) {
        ChartedField subject = panel.subject();
        DoubleSummaryStatistics values = panel.values().all();
        List<Double> levels = subject.levels().stream().limit(MOST_LEVELS).toList();
        var range = new DoubleSummaryStatistics();
        range.combine(values);
        range.combine(panel.learned().all());
        levels.forEach(range::accept);
        boolean isSwitch = !chart.hasNumbers(panel);
        var scale = isSwitch ? new ValueAxis(0, 1) : new ValueAxis(range.getMin(), range.getMax());

        html.add(
                "<p class=\"legend\"><span><i class=\"values\"></i><b>{}</b> of {}{}</span>",
                subject.path().text(),
                subject.type(),
                isSwitch ? "" : ", from " + brief(values.getMin()) + " to " + brief(values.getMax()));
        if (!levels.isEmpty()) {
            html.add(
                    "<span><i class=\"level\"></i>compared with {}</span>",
                    levels.stream().map(ValueAxis::label).collect(Collectors.joining(", ")));
        }
        if (panel.learned().all().getCount() > 0) {
            html.add(
                    "<span><i class=\"learned\"></i>threshold of {}</span>",
                    subject.thresholds().get(0).model());
        }
        html.add("</p>");
        open(isSwitch ? "strip" : "panel", subject.path().text());
        path("values", panel.values().path(scale::y));
        path("learned", panel.learned().path(scale::y));
        path(
                "level",
                levels.stream()
                        .map(level -> "M0 " + scale.y(level) + "H" + (TimeAxis.COLUMNS - 1))
                        .collect(Collectors.joining()));
        html.add("</svg>");
        for (double tick : isSwitch ? List.of(0.0, 1.0) : scale.ticks()) {
            String y = percent(scale.share(tick));
            html.add("<line class=\"grid\" x2=\"100%\" y1=\"{}\" y2=\"{}\"/>", y, y);
            html.add(
                    "<text class=\"y\" x=\"-6\" y=\"{}\">{}</text>",
                    y,
                    isSwitch ? String.valueOf(tick > 0) : ValueAxis.label(tick));
        }
        html.add(STRETCHED);
        close();
    }

    /** Starts a drawing, with the alarms and matches behind all else. */
    private void open(String style, String label) {
        html.add(
                "<svg class=\"{}\" role=\"img\" aria-label=\"{} of {} over time\">",
                style,
                label,
                ReportPage.keyName(chart.key));
        for (long tick : period.ticks().keySet()) {
            String x = percent(period.share(tick));
            html.add("<line class=\"grid\" y2=\"100%\" x1=\"{}\" x2=\"{}\"/>", x, x);
        }
        html.add(STRETCHED);
        BitSet alarmed = chart.alarmed();
        var spans = new StringBuilder();
        for (int from = alarmed.nextSetBit(0); from >= 0; from = alarmed.nextSetBit(alarmed.nextClearBit(from))) {
            int width = alarmed.nextClearBit(from) - from;
            spans.append("M" + (from - 0.5) + " 0h" + width + "V" + ValueAxis.HEIGHT + "h-" + width + "z");
        }
        path("alarm", spans.toString());
        path(
                "stems",
                alarmed.isEmpty() && chart.hits.cardinality() <= MOST_STEMS
                        ? marks(chart.hits, " 0V" + ValueAxis.HEIGHT)
                        : "");
    }

    private void close() {
        path("hits", marks(chart.hits, " 0h.1"));
        html.add("</svg></svg>\n");
    }

    private void drawTimes() {
        html.add("<svg class=\"times\" aria-hidden=\"true\">");
        Map<Long, String> ticks = period.ticks();
        int index = 0;
        for (Map.Entry<Long, String> tick : ticks.entrySet()) {
            html.add(
                    "<text class=\"{}\" x=\"{}\" y=\"14\">{}</text>",
                    ticks.size() > 4 && index++ % 2 == 1 ? "spare" : "x",
                    percent(period.share(tick.getKey())),
                    tick.getValue());
        }
        html.add("</svg>\n");
    }

    private void path(String style, String data) {
        if (!data.isEmpty()) {
            html.add("<path class=\"{}\" d=\"", style);
            html.text(data);
            html.add("\"/>");
        }
    }

    private static String marks(BitSet columns, String stroke) {
        return columns.stream().mapToObj(column -> "M" + column + stroke).collect(Collectors.joining());
    }

    private static String brief(double value) {
        return ValueAxis.label(Double.parseDouble(Numbers.brief(value)));
    }

    private static String percent(double share) {
        return String.format(Locale.ROOT, "%.2f%%", 100 * share);
    }
}
