package io.meerkat.standalone.report;

import io.meerkat.backtest.BacktestSummary;
import io.meerkat.model.Durations;
import io.meerkat.model.definition.RuleForm;
import io.meerkat.standalone.cli.Terminal;
import io.meerkat.standalone.cli.YamlText;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** The report's parts, each of a bounded size, and each saying what it leaves out. */
final class ReportPage {
    /** By this an earlier report is told from a file that must not be replaced. */
    static final String START = "<!DOCTYPE html>\n<!-- A report of meerkat backtest -->\n";

    private static final int MOST_RULES = 200;
    private static final int MOST_MODELS = 12;
    private static final int MOST_KEYS = 10;
    private static final int MOST_FILES = 3;
    private static final int MOST_LINES = 60;

    private final Html html = new Html();
    private final TimeAxis period;

    ReportPage(TimeAxis period) {
        this.period = period;
    }

    /** With {@code per: []}, a rule's one key is empty. */
    static String keyName(String key) {
        return key.isEmpty() ? "(all)" : key;
    }

    void head(List<Path> files, BacktestSummary summary, List<Findings> rules) {
        String names = files.stream()
                        .limit(MOST_FILES)
                        .map(file -> String.valueOf(file.getFileName()))
                        .collect(Collectors.joining(", "))
                + (files.size() > MOST_FILES ? " and " + (files.size() - MOST_FILES) + " more" : "");
        html.add(START + """
                <html lang="en"><head><meta charset="utf-8">
                <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
                <meta name="viewport" content="width=device-width, initial-scale=1">
                <title>Backtest of {}</title>
                """, names);
        html.add("<style>\n" + style() + "</style></head><body><main>\n");
        html.add(
                "<header><p class=\"brand\">Meerkat backtest</p><h1>{}</h1><p>{}</p></header>\n",
                names,
                summary.events() == 0
                        ? "No event was run."
                        : TimeAxis.format(period.from()) + " to " + TimeAxis.format(period.to())
                                + ". All times are in UTC.");
        html.add("<dl class=\"totals\">");
        total("Events", Html.number(summary.events()));
        total("Alarms", Html.number(hits(rules, false)));
        total("Pattern matches", Html.number(hits(rules, true)));
        total(
                "Rules that fired",
                rules.stream().filter(rule -> rule.total.hits > 0).count() + " of " + rules.size());
        html.add("</dl>\n");
    }

    void warnings(Terminal.Warned warned) {
        if (warned.count() > 0) {
            html.add("<section class=\"warnings\"><h2>Warnings</h2><ul>");
            warned.first().forEach(warning -> html.add("<li>{}</li>\n", warning));
            html.add("</ul>");
            leftOut(warned.count() - warned.first().size(), "The command printed them all.");
            html.add("</section>\n");
        }
    }

    void overview(List<Findings> rules, int detailed) {
        html.add("<section><h2>Rules</h2>\n");
        html.table(
                List.of("Rule", "#Fired", "#Keys", "#In alarm", "#Still active", "#First", "#Last"),
                rules.stream()
                        .limit(MOST_RULES)
                        .map(rule -> List.of(
                                rule.rule.name(),
                                Html.number(rule.total.hits),
                                Html.number(rule.keyCount()) + (rule.uncounted() > 0 ? "+" : ""),
                                inAlarm(rule, rule.total),
                                isPattern(rule) ? "" : Html.number(rule.total.stillActive()),
                                rule.total.hits == 0 ? "" : TimeAxis.format(rule.total.first),
                                rule.total.hits == 0 ? "" : TimeAxis.format(rule.total.last)))
                        .toList());
        leftOut(rules.size() - MOST_RULES, "None fired more often than these.");
        if (rules.size() > detailed) {
            html.note("Only the " + detailed + " rules that fired most are shown below.");
        }
        html.add("</section>\n");
    }

    void rule(Findings rule, Collection<Chart> charts) {
        html.add("<section class=\"rule\"><h2><small>Rule</small> {}</h2>\n<pre>", rule.rule.name());
        List<String> lines = YamlText.of(rule.rule.document())
                .lines()
                .filter(line -> !line.startsWith("kind: ") && !line.startsWith("name: "))
                .toList();
        lines.stream().limit(MOST_LINES).forEach(line -> html.add("{}\n", line));
        html.add(lines.size() > MOST_LINES ? "…</pre>\n" : "</pre>\n");
        if (rule.total.hits == 0) {
            html.add(
                    "<p>{}</p>\n",
                    charts.isEmpty() && rule.rule.upstream().isEmpty()
                            ? "It did not fire: no event with its type and key was run."
                            : "It did not fire.");
        } else {
            html.add(
                    isPattern(rule)
                            ? "<p class=\"legend key\"><span><i class=\"hits\"></i>match</span></p>\n"
                            : "<p class=\"legend key\"><span><i class=\"hits\"></i>raised</span>"
                                    + "<span><i class=\"alarm\"></i>alarm active</span></p>\n");
        }
        List<Map.Entry<String, Findings.Tally>> busiest = rule.busiest(MOST_KEYS);
        for (Chart chart : charts) {
            long hits = busiest.stream()
                    .filter(key -> key.getKey().equals(chart.key))
                    .mapToLong(key -> key.getValue().hits)
                    .sum();
            new Figure(html, period, chart).draw(hits);
        }
        if (rule.keyCount() > charts.size()) {
            html.note("The charts are of the keys that fired most: " + charts.size() + " of "
                    + Html.number(rule.keyCount()) + ".");
        }
        keys(rule, busiest);
        if (!rule.listed.isEmpty()) {
            html.add("<h3>Composite events</h3>\n");
            html.table(List.of("Time", "Key", "State", "Details"), rule.listed);
            leftOut(rule.total.composites - rule.listed.size(), "The command prints them all, also with --csv.");
        }
        html.add("</section>\n");
    }

    void models(List<Fits> models) {
        models.stream().limit(MOST_MODELS).forEach(fits -> fits.writeTo(html));
        leftOut(models.size() - MOST_MODELS, "--fits FILE has the fits of every model.");
    }

    String finish() {
        html.add(
                "<footer>A chart divides the time into {} columns, and keeps the lowest and highest reading of each. It"
                        + " shows all of a key's readings, even those that a rule's filter hides. Keys that never fired are"
                        + " charted only where few did. A backtest runs no action.</footer>\n</main></body></html>\n",
                TimeAxis.COLUMNS);
        return html.toString();
    }

    private void keys(Findings rule, List<Map.Entry<String, Findings.Tally>> busiest) {
        if (busiest.size() > 1) {
            html.add("<h3>By key</h3>\n");
            html.table(
                    List.of("Key", "#Fired", isPattern(rule) ? "#" : "#In alarm", "#First", "#Last"),
                    busiest.stream()
                            .map(key -> List.of(
                                    key.getKey(),
                                    Html.number(key.getValue().hits),
                                    inAlarm(rule, key.getValue()),
                                    TimeAxis.format(key.getValue().first),
                                    TimeAxis.format(key.getValue().last)))
                            .toList());
            leftOut(rule.keyCount() - busiest.size(), "None fired more often than these.");
        }
        if (rule.uncounted() > 0) {
            html.note("There were too many keys to count each. Those that first fired late, with "
                    + Html.count(rule.uncounted(), "composite event") + ", are only in the totals.");
        }
    }

    private void total(String label, String value) {
        html.add("<div><dt>{}</dt><dd>{}</dd></div>", label, value);
    }

    private void leftOut(long count, String remedy) {
        if (count > 0) {
            html.note(Html.number(count) + (count == 1 ? " more is" : " more are") + " left out. " + remedy);
        }
    }

    /** The two largest units, as in {@code 3d 4h}. */
    private String inAlarm(Findings rule, Findings.Tally tally) {
        return isPattern(rule) || tally.hits == 0
                ? ""
                : Durations.format(tally.millisInAlarm(period.to()))
                        .replaceFirst("^(\\d+[a-z]+)(\\d+[a-z]+).*", "$1 $2");
    }

    private static long hits(List<Findings> rules, boolean ofPatterns) {
        return rules.stream()
                .filter(rule -> isPattern(rule) == ofPatterns)
                .mapToLong(rule -> rule.total.hits)
                .sum();
    }

    private static boolean isPattern(Findings rule) {
        return rule.rule.form() instanceof RuleForm.Pattern;
    }

    private static String style() {
        try (InputStream in = Objects.requireNonNull(ReportPage.class.getResourceAsStream("report.css"))) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
