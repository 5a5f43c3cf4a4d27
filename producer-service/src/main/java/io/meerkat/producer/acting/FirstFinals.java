package io.meerkat.producer.acting;

import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.execution.Cause;
import io.meerkat.model.execution.Execution;
import io.meerkat.model.message.Message;
import io.meerkat.model.message.Position;
import io.meerkat.model.message.Signal;
import io.meerkat.producer.store.ProducerStore;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Turns the first of each FINAL into a composite event and its executions. A repeat is told by its id, so a decider that
 * has diverged can add a FINAL but suppress none. It belongs to the follower.
 */
final class FirstFinals {
    private static final int MOST_RECENT = 16_384;

    private final ProducerStore store;
    private final Ledger ledger;
    private final Outbox outbox;
    private final Timekeeper clock;
    private final Counter kept;
    private final Counter repeated;
    /** Every decider sends each FINAL, and the repeats should cost no transaction. */
    private final Set<String> recent = new LinkedHashSet<>();

    FirstFinals(ProducerStore store, Ledger ledger, Outbox outbox, Timekeeper clock, MeterRegistry meters) {
        this.store = store;
        this.ledger = ledger;
        this.outbox = outbox;
        this.clock = clock;
        this.kept = counter("kept", meters);
        this.repeated = counter("repeated", meters);
    }

    private static Counter counter(String result, MeterRegistry meters) {
        return Counter.builder("meerkat.producer.finals")
                .description("FINALs from all deciders: the first of each is kept")
                .tag("result", result)
                .register(meters);
    }

    /** Returns whether any was new. */
    boolean accept(Signal.Finals message) {
        List<Signal.Final> unfamiliar = message.finals().stream()
                .filter(signal -> !recent.contains(signal.composite().id()))
                .toList();
        List<String> firsts = new ArrayList<>();
        if (!unfamiliar.isEmpty()) {
            ledger.write(() -> {
                for (Signal.Final signal : unfamiliar) {
                    if (isFirst(signal, message.engine())) {
                        keep(signal, message.engine());
                        firsts.add(signal.composite().id());
                    }
                }
            });
        }
        recent.addAll(firsts);
        while (recent.size() > MOST_RECENT) {
            recent.remove(recent.iterator().next());
        }
        kept.increment(firsts.size());
        repeated.increment(message.finals().size() - (double) firsts.size());
        return !firsts.isEmpty();
    }

    void startOver() {
        recent.clear();
    }

    /** Another version of the engine may only go on from where the first left off, as that may die in mid-record. */
    private boolean isFirst(Signal.Final signal, String engine) {
        Position position = signal.position();
        return !store.hasFinal(signal.composite().id())
                && position.offset() > store.floor(position.epoch())
                && !store.hasOtherEngineFrom(position, engine);
    }

    private void keep(Signal.Final signal, String engine) {
        CompositeEvent event = signal.composite();
        Position position = signal.position();
        store.addFinal(event.id(), position, engine, clock.now());
        outbox.add(new Message.Composite(position, event));
        var cause = new Cause(
                event.id(),
                event.rule(),
                event.key(),
                event.keyFields(),
                event.source(),
                position.epoch(),
                position.offset(),
                signal.causedAt());
        List<String> actions = signal.actions();
        for (int i = 0; i < actions.size(); i++) {
            int earlier = Collections.frequency(actions.subList(0, i), actions.get(i));
            ledger.merge(Execution.of(cause, actions.get(i), earlier), event);
        }
    }
}
