package io.meerkat.standalone.files;

import io.meerkat.backtest.Backtest;
import io.meerkat.model.event.Reading;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs a backtest during the pass that checks the files. If the readings are in time order, as most are, that saves a
 * second pass.
 */
final class FirstPassBacktest implements Consumer<Reading> {
    private final BufferedRows results;
    private final long end;
    private @Nullable Backtest backtest;
    private long latest = Long.MIN_VALUE;

    /** The backtest must put all that it gives into {@code results}.  */
    FirstPassBacktest(Backtest backtest, BufferedRows results, long end) {
        this.backtest = backtest;
        this.results = results;
        this.end = end;
    }

    @Override
    public void accept(Reading reading) {
        long time = MergedReadings.timeOf(reading);
        if (backtest != null && (time < latest || !results.isWhole())) {
            backtest = null;
            results.close();
        }
        latest = time;
        if (backtest != null && time <= end) {
            backtest.accept(reading);
        }
    }

    /**
     * Prints the buffered results and returns the backtest, if every reading came in order and all results could be
     * kept.
     */
    Optional<Backtest> finishIfValid() {
        if (backtest == null || !results.isWhole()) {
            backtest = null;
            return Optional.empty();
        }
        results.release();
        return Optional.of(backtest);
    }
}
