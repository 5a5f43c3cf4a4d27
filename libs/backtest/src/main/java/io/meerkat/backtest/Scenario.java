package io.meerkat.backtest;

import io.meerkat.formats.definition.ServedDefinitions;
import io.meerkat.formats.event.EventDecoder;
import io.meerkat.model.BadInputException;
import io.meerkat.model.DefinitionLimits;
import io.meerkat.model.Times;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.event.Reading;
import io.meerkat.model.value.Node;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A whole backtest in one document: {@code {definitions, history, events, until}}. */
public record Scenario(
        List<Definition> definitions,
        List<Reading> history,
        List<Reading> events,
        @Nullable Long until) {
    public static Scenario read(Node root) {
        return read(root, DefinitionLimits.DEFAULT);
    }

    /** Reads its own properties, and leaves any others to the caller. */
    public static Scenario read(Node root, DefinitionLimits limits) {
        for (String required : List.of("definitions", "events")) {
            if (!root.get(required).isPresent()) {
                throw root.get(required).error("missing; expected a list");
            }
        }
        return new Scenario(
                root.get("definitions")
                        .items(node -> BadInputException.under(
                                node.path(),
                                () -> Definition.parse(ServedDefinitions.asWritten(node.value()), limits))),
                root.get("history").items(Scenario::reading),
                root.get("events").items(Scenario::reading),
                root.get("until").ifPresent(node -> node.parse(Times::parse)));
    }

    public BacktestSummary run(Consumer<CompositeEvent> composites) {
        return run(new Backtest(definitions, composites, fit -> {}));
    }

    /** Stops with an error if the rules would hold more than that many bytes, or take unreasonably long. */
    public BacktestSummary runWithin(long bytes, Consumer<CompositeEvent> composites) {
        return run(new Backtest(definitions, composites, fit -> {}).within(bytes));
    }

    private BacktestSummary run(Backtest backtest) {
        backtest.learnFrom(history);
        return backtest.run(events, until);
    }

    private static Reading reading(Node node) {
        Reading reading = BadInputException.under(node.path(), () -> EventDecoder.reading(node.value()));
        BadInputException.under(node.path(), () -> Backtest.asEvent(reading, 0));
        return reading;
    }
}
