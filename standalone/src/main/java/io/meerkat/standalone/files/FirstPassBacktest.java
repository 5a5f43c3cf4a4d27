package io.meerkat.standalone.files;

import io.meerkat.model.event.Reading;
import java.util.function.Consumer;

/**
 * Runs a backtest during the pass that checks the files. If the readings are in time order, as most are, that saves a
 * second pass.
 */
final class FirstPassBacktest implements Consumer<Reading> {
    private final BufferedRows results;
    private final long end;
    private final Consumer<Reading> backtest;
    private boolean abandoned;
    private long latest = Long.MIN_VALUE;

    /** The backtest must put all that it gives into {@code results}.  */
    FirstPassBacktest(Consumer<Reading> backtest, BufferedRows results, long end) {
        this.backtest = backtest;
        this.results = results;
        this.end = end;
    }

    @Override
    public void accept(Reading reading) {
        long time = MergedReadings.timeOf(reading);
        if (!abandoned && (time < latest || !results.isWhole())) {
            abandon();
        }
        latest = time;
        if (!abandoned && time <= end) {
            backtest.accept(reading);
        }
    }

    void abandon() {
        abandoned = true;
        results.close();
    }

    /** Whether every reading came in order, and all results could be kept. */
    boolean isValid() {
        return !abandoned && results.isWhole();
    }
}
