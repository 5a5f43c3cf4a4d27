package io.meerkat.standalone.files;

import io.meerkat.learning.Fit;
import io.meerkat.model.BadInputException;
import io.meerkat.model.value.Json;
import io.meerkat.standalone.cli.CommandFailedException;
import io.meerkat.standalone.cli.Numbers;
import io.meerkat.standalone.cli.Terminal;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reports the fits of a backtest. Standard error gets where the first few keys ended, and a file gets every fit as JSON Lines. */
final class FitPrinter implements AutoCloseable {
    private static final int MOST_LINES = 8;

    private final Terminal terminal;
    private final @Nullable Path file;
    private Writer out;

    /** The latest fit of each model, key and context. */
    private final Map<String, Fit> latest = new TreeMap<>();

    FitPrinter(Terminal terminal, @Nullable Path file) {
        this.terminal = terminal;
        this.file = file;
        try {
            // Only a new file, so that a slip in the order of the arguments cannot overwrite a recording.
            out = file == null ? Writer.nullWriter() : Files.newBufferedWriter(file, StandardOpenOption.CREATE_NEW);
        } catch (FileAlreadyExistsException e) {
            throw new BadInputException("--fits", file + " exists already; name a new file");
        } catch (IOException e) {
            throw new BadInputException(
                    "--fits", file + " cannot be created; check that its folder exists and can be written");
        }
    }

    static String place(Fit fit) {
        return "model '" + fit.model() + "', key '" + fit.displayKey() + "', " + fit.context();
    }

    /** Whether fits are written whole, and not only summed up. */
    boolean writesFile() {
        return file != null;
    }

    /** Takes back the fits so far. */
    void startAgain() {
        latest.clear();
        try {
            if (file != null) {
                out.close();
                out = Files.newBufferedWriter(file);
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    void add(Fit fit) {
        if (file == null) {
            latest.put(place(fit), fit);
            return;
        }
        try {
            out.write(Json.write(fit.toView()) + "\n");
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** Says what was in force at the end, unless a file has it. Those without a threshold come first. */
    void summarize() {
        latest.values().stream()
                .sorted(Comparator.comparing(fit -> !fit.inForce().isEmpty()))
                .limit(MOST_LINES)
                .forEach(fit -> terminal.note("  " + inWords(fit)));
        if (latest.size() > MOST_LINES) {
            long without = latest.values().stream()
                    .filter(fit -> fit.inForce().isEmpty())
                    .count();
            terminal.note("  and " + (latest.size() - MOST_LINES) + " more; " + (latest.size() - without) + " of all "
                    + latest.size() + " ended with a threshold. --fits FILE writes every fit.");
        }
    }

    @Override
    public void close() {
        try {
            out.close();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private CommandFailedException failure(IOException cause) {
        return new CommandFailedException("cannot write " + file + ": " + cause.getMessage(), cause);
    }

    private static String inWords(Fit fit) {
        String inForce = fit.inForce().isEmpty() ? "no threshold" : Numbers.byName(fit.inForce());
        return place(fit) + ": " + inForce + " at the end. Last fit: "
                + fit.status().spelling() + " (" + fit.verdict() + ")."
                + fit.warnings().stream()
                        .map(warning -> " Doubtful: " + warning + ".")
                        .collect(Collectors.joining());
    }
}
