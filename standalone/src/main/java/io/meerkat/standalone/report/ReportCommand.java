package io.meerkat.standalone.report;

import io.meerkat.model.BadInputException;
import io.meerkat.model.Times;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.definition.SiteCalendar;
import io.meerkat.model.value.Node;
import io.meerkat.standalone.cli.Terminal;
import io.meerkat.standalone.remote.ApiRequest;
import io.meerkat.standalone.remote.SiteClient;
import io.meerkat.standalone.remote.SiteOptions;
import java.nio.file.Path;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code meerkat report}. */
@Command(
        name = "report",
        description = {
            "Write a month's excursions, for an inspector.",
            "Each has its start, duration and peak, and who answered and when. The report also ranks the rules that"
                    + " chatter, stand or were marked false."
        },
        footer = {
            "  meerkat report --month 2026-12",
            "  meerkat report --month 2026-12 --rule freezer-warm --csv > december.csv",
            "  meerkat report --month 2026-12 --csv --ranking"
        })
public final class ReportCommand implements Runnable {
    private static final int MOST_RULES_NAMED = 5;

    private final Terminal terminal;

    @Option(
            names = "--month",
            paramLabel = "YYYY-MM",
            description = "The month, on the site's clock. By default, the last one.")
    private @Nullable String monthText;

    @Option(names = "--rule", paramLabel = "NAME", description = "Only the excursions of this rule.")
    private @Nullable String rule;

    @Option(names = "--key", paramLabel = "K", description = "Only those of this key, which is usually a sensor.")
    private @Nullable String key;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = "The page to write. By default, excursions-YYYY-MM.html.")
    private @Nullable Path output;

    @Option(names = "--csv", description = "Print CSV, for a spreadsheet, and write no page.")
    private boolean csv;

    @Option(names = "--ranking", description = "With --csv, print a row for each rule and not for each excursion.")
    private boolean ranking;

    @Mixin
    private SiteOptions options = new SiteOptions();

    public ReportCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public void run() {
        checkOptions();
        SiteClient site = options.site();
        // A site that cannot be asked must fail the report, since UTC in place of its zone would move the month's
        // edges.
        Optional<Node> described = site.list(ApiRequest.get(ApiRequest.routeOf(Kind.SITE))).stream()
                .findFirst();
        Node coverage = site.call(ApiRequest.get("/excursions/coverage"));
        ReportedMonth month = month(
                described.map(SiteClient::calendarIn).orElse(SiteCalendar.NONE).zone(),
                ReportedExcursion.timeOf(coverage.get("now")));
        List<String> warnings = gaps(coverage, month);

        var rules = new RuleRanking(month);
        if (!csv) {
            writePage(site, month, rules, scope(described), warnings);
        } else if (ranking) {
            read(site, month, rules::add);
            ExcursionCsv.printRanking(rules, terminal);
        } else {
            var table = new ExcursionCsv(month, terminal);
            read(site, month, table::add);
            table.finish();
        }
        warnings.forEach(terminal::warn);
    }

    private void checkOptions() {
        if (monthText != null && !monthText.matches("\\d{4}-(0[1-9]|1[0-2])")) {
            throw new BadInputException(
                    "--month", "expected a year and a month such as 2026-12, found '" + monthText + "'");
        }
        if (ranking && !csv) {
            throw new BadInputException("--ranking", "needs --csv; the page always has the ranking");
        }
        if (output != null && (csv || output.toString().toLowerCase(Locale.ROOT).endsWith(".csv"))) {
            throw new BadInputException("--output", "names the HTML page; for CSV, write --csv > " + output);
        }
    }

    private ReportedMonth month(ZoneId zone, long now) {
        YearMonth current = YearMonth.from(Instant.ofEpochMilli(now).atZone(zone));
        var month =
                ReportedMonth.of(monthText == null ? current.minusMonths(1) : YearMonth.parse(monthText), zone, now);
        if (month.start() > now) {
            throw new BadInputException(
                    "--month", month.name() + " has not begun; the site's time is " + month.time(now));
        }
        return month;
    }

    private String scope(Optional<Node> described) {
        return described.map(site -> "Site " + site.get("name").text() + ". ").orElse("")
                + (rule == null ? "" : "Only the rule " + rule + ". ")
                + (key == null ? "" : "Only the key " + key + ". ");
    }

    /** Each reason for which the month may have had more excursions than the report has. */
    private List<String> gaps(Node coverage, ReportedMonth month) {
        List<String> gaps = new ArrayList<>();
        long since = ReportedExcursion.timeOf(coverage.get("since"));
        if (since > month.start()) {
            gaps.add("The history does not reach back to the start of the month. It begins on " + month.time(since)
                    + ", and has earlier excursions only from readings that were sent later.");
        }
        Map<String, Long> removed =
                new LinkedHashMap<>(coverage.get("removedUpTo").entries(ReportedExcursion::timeOf));
        removed.entrySet()
                .removeIf(own -> own.getValue() < month.start() || (rule != null && !rule.equals(own.getKey())));
        if (!removed.isEmpty()) {
            gaps.add(
                    "The history does not reach back to the start of the month for every rule. Excursions have been removed,"
                            + " for their age or for lack of room: "
                            + removed.entrySet().stream()
                                    .limit(MOST_RULES_NAMED)
                                    .map(own -> own.getKey() + " up to " + month.time(own.getValue()))
                                    .collect(Collectors.joining(", "))
                            + (removed.size() > MOST_RULES_NAMED ? " and those of other rules." : "."));
        }
        if (month.now() < month.end()) {
            gaps.add("The month is not over.");
        }
        return gaps;
    }

    private void writePage(
            SiteClient site, ReportedMonth month, RuleRanking rules, String scope, List<String> warnings) {
        Path path = output != null ? output : Path.of("excursions-" + month.month() + ".html");
        var file = new ReportFile(path, "--output", ExcursionPage.START);
        file.check();
        var page = new ExcursionPage(month);
        long count = read(site, month, excursion -> {
            rules.add(excursion);
            page.add(excursion);
        });
        if (count > ExcursionPage.MOST_LISTED) {
            warnings.add("Only the " + Html.number(ExcursionPage.MOST_LISTED) + " longest of " + Html.number(count)
                    + " excursions are listed. The totals count them all, and --csv prints them all.");
        }
        file.write(page.finish(scope, rules, warnings));
        terminal.note("Wrote " + path + ", with " + Html.count(count, "excursion") + ".");
    }

    /** Hands over the excursions that overlap the month, and returns how many there are. */
    private long read(SiteClient site, ReportedMonth month, Consumer<ReportedExcursion> consumer) {
        // An alarm that was raised before the history began may still stand, and then only the decider knows of it.
        Map<String, ReportedExcursion> unseen = new LinkedHashMap<>();
        site.list(filtered("/alarms")).stream()
                .map(ReportedExcursion::of)
                .filter(alarm -> alarm.start() < month.end())
                .forEach(alarm -> unseen.put(alarm.alarmId(), alarm));

        long[] count = {0};
        ApiRequest history = filtered("/excursions")
                .with("since", Times.format(month.start()))
                .with("until", Times.format(month.end()));
        site.forEachWhile(history, Long.MAX_VALUE, item -> {
            ReportedExcursion excursion = ReportedExcursion.of(item);
            consumer.accept(excursion.completedBy(unseen.remove(excursion.alarmId())));
            count[0]++;
            return !terminal.isClosed();
        });
        unseen.values().forEach(consumer);
        if (count[0] + unseen.size() == 0 && rule != null) {
            // A misspelt name would make a clean record. This fails with the nearest name.
            site.call(ApiRequest.get(ApiRequest.routeOf(Kind.RULE, rule) + "/status"));
        }
        return count[0] + unseen.size();
    }

    private ApiRequest filtered(String route) {
        return ApiRequest.get(route).with("rule", rule).with("key", key);
    }
}
