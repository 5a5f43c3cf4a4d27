package io.meerkat.engine;

import static java.util.Objects.requireNonNull;

import io.meerkat.engine.dispatch.EventDispatcher;
import io.meerkat.engine.dispatch.Route;
import io.meerkat.engine.memory.BudgetEnforcer;
import io.meerkat.engine.rule.EvaluationContext;
import io.meerkat.engine.traffic.SourceState;
import io.meerkat.engine.traffic.Traffic;
import io.meerkat.engine.traffic.TypeTraffic;
import io.meerkat.messages.LogRecord;
import io.meerkat.model.event.DuplicateEvents;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.Reading;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes in events from outside: drops those that were sent again, tells which are late, and hands the rest to the rules. */
final class EventIntake {
    /** The sources of so many events are looked up together. */
    private static final int AHEAD = 64;

    private final EvaluationContext moment;
    private final DuplicateEvents retries;
    private final Traffic traffic;
    private final EventDispatcher dispatcher;
    private final BudgetEnforcer governor;

    /** Events come in runs of one type, whose name they share, so what depends on the type is looked up once for a run. */
    private @Nullable String type;

    private @Nullable Route route;
    private @Nullable TypeTraffic ofType;

    EventIntake(EngineState parts) {
        moment = parts.moment;
        retries = parts.retries;
        traffic = parts.traffic;
        dispatcher = parts.dispatcher;
        governor = parts.governor;
    }

    /** The rules have changed. */
    void forgetRoute() {
        type = null;
    }

    /** {@code straggler} says that the batch comes long after its acceptance. */
    void accept(LogRecord.EventBatch batch, boolean straggler) {
        moment.allowActions(batch.actions());
        List<Reading> readings = batch.readings();
        for (int from = 0; from < readings.size(); from += AHEAD) {
            int count = Math.min(AHEAD, readings.size() - from);
            @Nullable SourceState[] sources = findSources(readings, from, count);
            for (int i = 0; i < count; i++) {
                accept(batch, from + i, sources[i], straggler);
            }
        }
    }

    private void accept(LogRecord.EventBatch batch, int index, @Nullable SourceState found, boolean straggler) {
        Reading reading = batch.readings().get(index);
        Event event = batch.event(index);
        Route its = routeOf(event);
        if (its != null) {
            TypeTraffic known = requireNonNull(ofType);
            SourceState source = known.sourceOf(event, found, moment.ordinal());
            SourceState.Standing standing = known.admit(source, event, straggler, !batch.actions());
            Event timed = source.corrected(event);
            dispatcher.accept(
                    its, timed, source, standing, reading.time() != null && reading.time() != timed.deviceTime());
        }
        governor.afterEvent(event);
    }

    /** A lookup mostly waits for memory, and those that follow one another with nothing between wait together. */
    @SuppressWarnings("ReferenceEquality") // An equal but distinct name is only looked up later.
    private @Nullable SourceState[] findSources(List<Reading> readings, int from, int count) {
        @Nullable SourceState[] sources = new SourceState[count];
        TypeTraffic known = ofType;
        String name = null;
        SourceState source = null;
        for (int i = 0; known != null && i < count; i++) {
            Reading reading = readings.get(from + i);
            // Devices send their readings in batches.
            if (reading.source() != name) {
                name = reading.source();
                source = known.find(name);
            }
            sources[i] = reading.type() == type ? source : null;
        }
        return sources;
    }

    /** For an event that cannot be late. */
    void acceptInOrder(Event event) {
        Route its = routeOf(event);
        if (its != null) {
            dispatcher.accept(its, event, null, SourceState.Standing.IN_ORDER, false);
        }
        governor.afterEvent(event);
    }

    /** Notes the event's fields. Null if no rule sees its type, or it has counted already. */
    @SuppressWarnings("ReferenceEquality") // An equal but distinct name only costs a lookup.
    private @Nullable Route routeOf(Event event) {
        if (event.type() != type) {
            type = event.type();
            route = dispatcher.route(type);
            ofType = traffic.of(type, route != null);
        }
        if (ofType != null) {
            ofType.noteFields(event.data());
        }
        return route == null || retries.isRetry(event, moment.now()) ? null : route;
    }
}
