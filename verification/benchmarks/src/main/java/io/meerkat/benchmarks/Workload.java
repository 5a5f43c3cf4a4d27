package io.meerkat.benchmarks;

import io.meerkat.engine.Engine;
import io.meerkat.engine.rule.Decision;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.event.Event;
import io.meerkat.model.message.LogRecord;
import java.util.List;
import java.util.function.Function;

/** Rules as ordinary definitions, the events to run them on, and a loop written for that one job to compare with. */
record Workload(String name, List<Definition> rules, List<Event> events, Function<List<Event>, Tally> loop) {
    static final long EPOCH = 1_600_000_000_000L;

    /** An engine that has the rules and has seen no event. */
    final class Trial {
        private final Engine engine = Engine.forReplay(this::count);
        private Tally tally = Tally.NONE;

        Trial() {
            rules.forEach(rule -> engine.apply(LogRecord.DefinitionChange.put(rule.name(), rule)));
        }

        Tally run() {
            events.forEach(engine::replay);
            return tally;
        }

        private void count(Decision decision) {
            List<Event> bound = ((Decision.Fired) decision)
                    .composite().steps().values().stream().flatMap(List::stream).toList();
            tally = tally.plus(bound.get(0), bound.get(bound.size() - 1));
        }
    }

    Trial trial() {
        return new Trial();
    }

    Tally runLoop() {
        return loop.apply(events);
    }
}
