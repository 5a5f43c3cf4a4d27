package io.meerkat.standalone.files;

import io.meerkat.backtest.Backtest;
import io.meerkat.model.event.Reading;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A backtest that runs during the first pass. If the readings come in time order, as most do, there is no second. */
final class FirstPassBacktest implements Consumer<Reading> {
    private final HeldRows results;
    private final long end;
    private @Nullable Backtest backtest;
    private long latest = Long.MIN_VALUE;

    /** The backtest must put all that it gives into {@code results}.  */
    FirstPassBacktest(Backtest backtest, HeldRows results, long end) {
        this.backtest = backtest;
        this.results = results;
        this.end = end;
    }

    @Override
    public void accept(Reading reading) {
        long time = TimeOrder.timeOf(reading);
        if (backtest != null && (time < latest || !results.isWhole())) {
            backtest = null;
            results.close();
        }
        latest = time;
        if (backtest != null && time <= end) {
            backtest.accept(reading);
        }
    }

    /** The backtest, with its results released, if it has seen every reading in order. */
    Optional<Backtest> adopt() {
        if (backtest == null || !results.isWhole()) {
            backtest = null;
            return Optional.empty();
        }
        results.release();
        return Optional.of(backtest);
    }
}
