package io.meerkat.standalone.files;

import static java.util.Objects.requireNonNull;

import io.meerkat.backtest.Backtest;
import io.meerkat.backtest.BacktestSummary;
import io.meerkat.learning.Fit;
import io.meerkat.learning.Learner;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.event.Reading;
import io.meerkat.model.value.Json;
import io.meerkat.standalone.cli.CompositeRow;
import io.meerkat.standalone.cli.OutputFormat;
import io.meerkat.standalone.cli.Terminal;
import io.meerkat.standalone.report.BacktestReport;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A backtest of files, with the fits and the report that follow it. It can start again, leaving no trace in either. */
final class BacktestRun implements AutoCloseable {
    private final FileOptions.Resolved resolved;
    private final Terminal terminal;
    private final OutputFormat format;
    private final @Nullable Path reportFile;
    private final FitPrinter fits;
    private @Nullable BacktestReport report;
    private @Nullable Backtest backtest;

    BacktestRun(
            FileOptions.Resolved resolved, OutputFormat format, @Nullable Path fitsFile, @Nullable Path reportFile) {
        this.resolved = resolved;
        this.terminal = resolved.reader().terminal();
        this.format = format;
        this.reportFile = reportFile;
        // The report comes first, so that its refusal leaves no file of fits behind.
        this.report = newReport();
        this.fits = new FitPrinter(terminal, fitsFile);
    }

    /** Starts from nothing, and hands over the cells of each result. */
    void start(Consumer<String[]> rows) {
        if (backtest != null) {
            backtest = null;
            fits.startAgain();
            closeReport();
            report = newReport();
        }
        backtest = new Backtest(
                resolved.definitions(),
                composite -> add(composite, rows),
                this::add,
                fits.writesFile() ? Learner::new : Learner::withoutSilhouettes);
    }

    Backtest backtest() {
        return requireNonNull(backtest);
    }

    FitPrinter fits() {
        return fits;
    }

    void accept(Reading reading) {
        backtest().accept(reading);
        if (report != null) {
            report.add(reading);
        }
    }

    void writeReport(BacktestSummary summary, @Nullable Long until) {
        if (report != null) {
            report.write(resolved.files(), summary, until, terminal.warningLog());
            terminal.note("The report is in " + reportFile + ".");
        }
    }

    @Override
    public void close() {
        closeReport();
        fits.close();
    }

    private void add(CompositeEvent composite, Consumer<String[]> rows) {
        rows.accept(
                format == OutputFormat.JSON
                        ? new String[] {Json.write(composite.toDocument())}
                        : CompositeRow.of(composite).cells(format));
        if (report != null) {
            report.add(composite);
        }
    }

    private void add(Fit fit) {
        fits.add(fit);
        if (report != null) {
            report.add(fit);
        }
    }

    private @Nullable BacktestReport newReport() {
        return reportFile == null ? null : new BacktestReport(reportFile, resolved.definitions());
    }

    private void closeReport() {
        if (report != null) {
            report.close();
        }
    }
}
