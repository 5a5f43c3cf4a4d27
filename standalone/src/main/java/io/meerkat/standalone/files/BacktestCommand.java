package io.meerkat.standalone.files;

import static io.meerkat.engine.rule.ValueText.count;

import io.meerkat.backtest.Backtest;
import io.meerkat.backtest.BacktestSummary;
import io.meerkat.engine.rule.RuleCounts;
import io.meerkat.model.BadInputException;
import io.meerkat.model.Times;
import io.meerkat.model.definition.ModelDefinition;
import io.meerkat.model.definition.RuleDefinition;
import io.meerkat.model.event.Reading;
import io.meerkat.model.value.Json;
import io.meerkat.model.value.Node;
import io.meerkat.standalone.cli.CompositeRow;
import io.meerkat.standalone.cli.Format;
import io.meerkat.standalone.cli.Table;
import io.meerkat.standalone.cli.Terminal;
import io.meerkat.standalone.report.Report;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code meerkat backtest}. */
@Command(
        name = "backtest",
        description = {
            "Run rules over files of past events, with no server and no side effects.",
            "Models learn from --history, and then keep adapting as they would live."
        },
        footer = {
            "  meerkat backtest -f rules.yaml readings.csv --report report.html",
            "  meerkat backtest -f rules.yaml --history october.csv november.csv",
            "  meerkat backtest -f rules.yaml readings.csv --csv > alarms.csv"
        })
public final class BacktestCommand implements Callable<Integer> {
    private static final long MOST_HELD_BYTES = 128 << 20;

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
            description = "Write each fit to this file as a line of JSON, instead of reporting it on standard error.")
    private @Nullable Path fitsFile;

    @Option(
            names = "--report",
            paramLabel = "FILE",
            description = "Also write a web page with charts. An earlier report is replaced, and no other file.")
    private @Nullable Path reportFile;

    /** What is run, up to which time, and where its results go. */
    private record Run(
            FileOptions.Work work,
            long last,
            Format format,
            Consumer<String[]> print,
            FitReport fits,
            @Nullable Report report) {
        Backtest start(Consumer<String[]> rows) {
            return new Backtest(
                    work.definitions(),
                    composite -> {
                        rows.accept(
                                format == Format.JSON
                                        ? new String[] {Json.write(composite.toDocument())}
                                        : CompositeRow.of(composite).cells(format));
                        if (report != null) {
                            report.add(composite);
                        }
                    },
                    fit -> {
                        fits.add(fit);
                        if (report != null) {
                            report.add(fit);
                        }
                    });
        }
    }

    public BacktestCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        Long end = new Node(until, "--until").ifPresent(node -> node.parse(Times::parse));
        FileOptions.Work work = options.resolve(terminal);
        if (work.all(RuleDefinition.class).isEmpty()) {
            throw new BadInputException("the definitions have no rule to run");
        }
        Format format = options.format();
        try (Report report = reportFile == null ? null : new Report(reportFile, work.definitions());
                var fits = new FitReport(terminal, fitsFile)) {
            var table = new Table(terminal, format, CompositeRow.headings(format));
            Consumer<String[]> print = format == Format.JSON ? cells -> terminal.result(cells[0]) : table::add;
            var run = new Run(work, end == null ? Long.MAX_VALUE : end, format, print, fits, report);
            // Fits and what a report is told could not be taken back, as a rehearsal's results may have to be.
            boolean mayRehearse = report == null
                    && history.isEmpty()
                    && work.all(ModelDefinition.class).isEmpty();
            Backtest backtest = mayRehearse ? rehearse(run) : learnAndRun(run);
            if (isWanted(run)) {
                BacktestSummary summary = backtest.finish(end);
                table.flush();
                summarize(summary);
                if (report != null) {
                    report.write(work.files(), summary, end, terminal.warned());
                    terminal.note("The report is in " + reportFile + ".");
                }
            }
        }
        return ExitCode.OK;
    }

    /** Runs the rules while the files are checked. Only if that shows them to be out of order does it start afresh. */
    private Backtest rehearse(Run run) {
        try (var held = new HeldRows(run.print(), MOST_HELD_BYTES)) {
            var rehearsal = new FirstPassBacktest(run.start(held::add), held, run.last());
            try (TimeOrder events = survey(run, rehearsal)) {
                return rehearsal.adopt().orElseGet(() -> feed(run, run.start(run.print()), events));
            }
        }
    }

    private Backtest learnAndRun(Run run) {
        Backtest backtest = run.start(run.print());
        try (TimeOrder events = survey(run, reading -> {})) {
            if (!history.isEmpty()) {
                backtest.learnFromEach(learn -> readHistory(run.work(), events.earliest(), learn));
            }
            return feed(run, backtest, events);
        }
    }

    private TimeOrder survey(Run run, Consumer<Reading> onlooker) {
        var events = new TimeOrder(
                run.work().files(), run.work().reader(), TimeOrder.KEPT_READINGS, SortedRuns.roomInHeap(), onlooker);
        if (run.last() < events.earliest()) {
            terminal.warn("--until is before the first event, at " + Times.format(events.earliest()));
        }
        return events;
    }

    private Backtest feed(Run run, Backtest backtest, TimeOrder events) {
        Report report = run.report();
        events.forEachWhile(reading -> {
            boolean wanted = TimeOrder.timeOf(reading) <= run.last() && isWanted(run);
            if (wanted) {
                backtest.accept(reading);
                if (report != null) {
                    report.add(reading);
                }
            }
            return wanted;
        });
        return backtest;
    }

    /** A report is still wanted when the reader of the results has left, as {@code head} does. */
    private boolean isWanted(Run run) {
        return run.report() != null || !terminal.isClosed();
    }

    private void readHistory(FileOptions.Work work, long firstEvent, Consumer<Reading> learn) {
        List<ModelDefinition> models = work.all(ModelDefinition.class);
        if (models.isEmpty()) {
            throw new BadInputException("--history", "only models learn from history, and the definitions have none");
        }
        List<SampleCounts> censuses = models.stream().map(SampleCounts::new).toList();
        long[] latest = {Long.MIN_VALUE};
        work.reader()
                .distinct(history)
                .forEach(file -> work.reader().read(file, reading -> {
                    learn.accept(reading);
                    censuses.forEach(census -> census.count(Backtest.asEvent(reading, 0)));
                    latest[0] = Math.max(latest[0], TimeOrder.timeOf(reading));
                }));
        censuses.forEach(census -> census.whyNoSample().ifPresent(reason -> terminal.warn("--history: " + reason)));
        if (latest[0] > firstEvent) {
            terminal.warn("--history reaches past the first event, so the thresholds know of later readings");
        }
    }

    private void summarize(BacktestSummary summary) {
        Long from = summary.from();
        Long to = summary.to();
        String span = from == null || to == null ? "" : " from " + Times.format(from) + " to " + Times.format(to);
        terminal.note(count(summary.events(), "event") + span + " gave "
                + count(summary.composites(), "composite event") + ".");
        if (summary.rules().size() > 1) {
            summary.rules()
                    .forEach(rule -> terminal.note(
                            "  " + rule.rule() + ": " + rule.counts().get(RuleCounts.Of.FIRED)));
        }
        if (!summary.fits().isEmpty()) {
            terminal.note("Fits: "
                    + summary.fits().entrySet().stream()
                            .map(status -> status.getValue() + " " + status.getKey())
                            .collect(Collectors.joining(", "))
                    + ".");
        }
        summary.warnings().forEach(terminal::warn);
    }
}
