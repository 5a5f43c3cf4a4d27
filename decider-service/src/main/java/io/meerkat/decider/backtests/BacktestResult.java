package io.meerkat.decider.backtests;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.meerkat.backtest.BacktestSummaryView;
import io.meerkat.decider.recent.FieldSeries;
import io.meerkat.model.event.CompositeEventView;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a backtest gave.
 *
 * @param composites in the order in which they were found
 * @param series if asked for, the readings of up to 40 sources, thinned so that no peak is lost
 * @param summary what it went through
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record BacktestResult(
        List<CompositeEventView> composites, @Nullable List<FieldSeries> series, BacktestSummaryView summary) {}
