package io.meerkat.standalone.files;

import static java.io.OutputStream.nullOutputStream;

import io.meerkat.backtest.Backtest;
import io.meerkat.model.BadInputException;
import io.meerkat.model.definition.ModelDefinition;
import io.meerkat.model.event.Reading;
import io.meerkat.standalone.cli.Terminal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/** The files of a backtest's {@code --history}, which its models learn from and no rule sees. */
final class HistoryFiles {
    private final List<Path> files;
    private final List<ModelDefinition> models;
    private final Terminal terminal;
    private DataFiles reader;
    private long latest = Long.MIN_VALUE;

    HistoryFiles(List<Path> named, FileOptions.Resolved resolved) {
        reader = resolved.reader();
        terminal = reader.terminal();
        files = reader.distinct(named);
        models = resolved.all(ModelDefinition.class);
        if (!files.isEmpty() && models.isEmpty()) {
            throw new BadInputException("--history", "only models learn from history, and the definitions have none");
        }
    }

    /** False if one is a pipe. */
    boolean canBeReadTwice() {
        return files.stream().allMatch(Files::isRegularFile);
    }

    /** Warns of what is amiss in the files only the first time. */
    void teach(Backtest backtest) {
        if (!files.isEmpty()) {
            backtest.learnFromEach(this::read);
            var silent = new Terminal(nullOutputStream(), nullOutputStream());
            reader = new DataFiles(reader.input(), reader.site(), reader.skipBadRows(), silent);
        }
    }

    void warnIfItReachesPast(long firstEvent) {
        if (latest > firstEvent) {
            terminal.warn("--history reaches past the first event, so the models know of later readings");
        }
    }

    private void read(Consumer<Reading> learn) {
        List<SampleCounts> sampleCounts = models.stream().map(SampleCounts::new).toList();
        Consumer<Reading> take = reading -> {
            learn.accept(reading);
            sampleCounts.forEach(counts -> counts.count(Backtest.asEvent(reading, 0)));
            latest = Math.max(latest, MergedReadings.timeOf(reading));
        };
        if (models.stream().allMatch(model -> model.method().learnsThresholds())) {
            files.forEach(file -> reader.read(file, take));
        } else {
            MergedReadings.forEachInOrder(files, reader, take);
        }
        sampleCounts.forEach(counts ->
                counts.whyNoSample().ifPresent(reason -> reader.terminal().warn("--history: " + reason)));
    }
}
