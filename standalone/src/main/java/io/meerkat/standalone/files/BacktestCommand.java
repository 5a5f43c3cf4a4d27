package io.meerkat.standalone.files;

import static io.meerkat.engine.rule.ValueText.count;

import io.meerkat.backtest.BacktestSummary;
import io.meerkat.engine.rule.RuleCounts;
import io.meerkat.model.BadInputException;
import io.meerkat.model.definition.RuleDefinition;
import io.meerkat.model.value.Node;
import io.meerkat.standalone.cli.CompositeRow;
import io.meerkat.standalone.cli.OutputFormat;
import io.meerkat.standalone.cli.ResultTable;
import io.meerkat.standalone.cli.Terminal;
import io.meerkat.standalone.remote.SiteOptions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code meerkat backtest}. */
@Command(
        name = "backtest",
        description = {
            "Run rules over files of past events, or over what a running site has heard. No action is run.",
            "Models learn from --history, and then keep adapting as they would live."
        },
        footer = {
            "  meerkat backtest -f rules.yaml readings.csv --report report.html",
            "  meerkat backtest -f rules.yaml --history october.csv november.csv",
            "  meerkat backtest -f rules.yaml readings.csv --csv > alarms.csv",
            "  meerkat backtest -f new.yaml --since 7d --against"
        })
public final class BacktestCommand implements Runnable {
    private static final long MAX_HELD_BYTES = 128 << 20;

    private final Terminal terminal;

    @Mixin
    private FileOptions options = new FileOptions();

    @Option(
            names = "--history",
            paramLabel = "FILE",
            description = "Events that models learn from and no rule sees. Repeat it for each file.")
    private List<Path> history = new ArrayList<>();

    @Option(
            names = "--until",
            paramLabel = "T",
            description = "Stop at this time, such as 2026-01-05T10:00:00Z, and not at the last event.")
    private @Nullable String until;

    @Option(
            names = "--fits",
            paramLabel = "FILE",
            description =
                    "Write every fit to this file as a line of JSON. Without it, only the last ones are summed up.")
    private @Nullable Path fitsFile;

    @Option(
            names = "--report",
            paramLabel = "FILE",
            description = "Also write a web page with charts. An earlier report is replaced, and no other file.")
    private @Nullable Path reportFile;

    @Option(
            names = "--since",
            paramLabel = "T",
            description =
                    "Take no file, and replay what the site has heard from this time on, or for this long, such as 7d.")
    private @Nullable String since;

    @Option(names = "--against", description = "With --since, list only what differs from the site's registered rules.")
    private boolean against;

    @Mixin
    private SiteOptions site = new SiteOptions();

    @Spec
    @SuppressWarnings("NullAway.Init")
    private CommandSpec spec;

    public BacktestCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public void run() {
        if (since == null) {
            refuse("needs --since, which replays a running site's log", "--against", "--url", "--token-file");
            runOnFiles();
            return;
        }
        refuse(
                "is for files, and cannot be combined with --since",
                "--history",
                "--fits",
                "--report",
                "--input",
                "--no-input",
                "--skip-bad-rows");
        var replay = new SiteBacktest(
                site.site(), terminal, options.format(), options.definitionsAlone(terminal), since, until);
        if (against) {
            replay.compare();
        } else {
            replay.list();
        }
    }

    private void refuse(String reason, String... names) {
        for (String name : names) {
            if (spec.commandLine().getParseResult().hasMatchedOption(name)) {
                throw new BadInputException(name, reason);
            }
        }
    }

    private void runOnFiles() {

        FileOptions.Resolved resolved = options.resolve(terminal);
        Long end = new Node(until, "--until")
                .ifPresent(node -> node.parse(resolved.reader().site()::parseTime));
        if (resolved.all(RuleDefinition.class).isEmpty()) {
            throw new BadInputException("the definitions have no rule to run");
        }
        OutputFormat format = options.format();
        var table = new ResultTable(terminal, format, CompositeRow.headings(format));
        Consumer<String[]> print = format == OutputFormat.JSON ? cells -> terminal.result(cells[0]) : table::add;
        try (var run = new BacktestRun(resolved, format, fitsFile, reportFile)) {
            feed(run, resolved, end == null ? Long.MAX_VALUE : end, print);
            if (isWanted()) {
                BacktestSummary summary = run.backtest().finish(end);
                table.flush();
                summarize(summary, run.fits());
                run.writeReport(summary, end);
            }
        }
    }

    /**
     * Runs the rules during the pass that checks the files, and starts again only if they turn out not to be in time
     * order.
     */
    private void feed(BacktestRun run, FileOptions.Resolved resolved, long last, Consumer<String[]> print) {
        var past = new HistoryFiles(history, resolved);
        try (var held = new BufferedRows(print, MAX_HELD_BYTES)) {
            run.start(held::add);
            var firstPass = new FirstPassBacktest(run::accept, held, last);
            if (past.canBeReadTwice()) {
                past.teach(run.backtest());
            } else {
                firstPass.abandon();
            }
            try (var events = new MergedReadings(
                    resolved.files(),
                    resolved.reader(),
                    MergedReadings.KEPT_BYTES,
                    ExternalSort.defaultRunBytes(),
                    firstPass)) {
                if (last < events.earliest()) {
                    terminal.warn("--until is before the first event, at " + terminal.time(events.earliest()));
                }
                if (firstPass.isValid()) {
                    past.warnIfItReachesPast(events.earliest());
                    held.release();
                    return;
                }
                run.start(print);
                past.teach(run.backtest());
                past.warnIfItReachesPast(events.earliest());
                events.forEachWhile(reading -> {
                    boolean wanted = MergedReadings.timeOf(reading) <= last && isWanted();
                    if (wanted) {
                        run.accept(reading);
                    }
                    return wanted;
                });
            }
        } catch (BadInputException e) {
            run.fits().startAgain();
            throw e;
        }
    }

    /** A report is still wanted when the reader of the results has left, as {@code head} does. */
    private boolean isWanted() {
        return reportFile != null || !terminal.isClosed();
    }

    private void summarize(BacktestSummary summary, FitPrinter fits) {
        Long from = summary.from();
        Long to = summary.to();
        String span = from == null || to == null ? "" : " from " + terminal.time(from) + " to " + terminal.time(to);
        terminal.note(count(summary.events(), "event") + span + " gave "
                + count(summary.composites(), "composite event") + ".");
        if (summary.rules().size() > 1) {
            summary.rules()
                    .forEach(rule -> terminal.note(
                            "  " + rule.rule() + ": " + rule.counts().get(RuleCounts.Of.FIRED)));
        }
        tellOfMessages(summary.messages(), terminal);
        tellOfFits(summary.fits(), terminal);
        fits.summarize();
        summary.warnings().forEach(terminal::warn);
    }

    static void tellOfMessages(Map<String, Map<String, Long>> messages, Terminal terminal) {
        messages.forEach((route, byAction) ->
                terminal.note("With nobody answering, the route " + route + " would have sent "
                        + byAction.entrySet().stream()
                                .map(sent -> count(sent.getValue(), "message") + " by " + sent.getKey())
                                .collect(Collectors.joining(", "))
                        + "."));
    }

    static void tellOfFits(Map<String, Long> fits, Terminal terminal) {
        if (!fits.isEmpty()) {
            terminal.note("Fits: "
                    + fits.entrySet().stream()
                            .map(status -> status.getValue() + " " + status.getKey())
                            .collect(Collectors.joining(", "))
                    + ".");
        }
    }
}
