package io.meerkat.producer.acting;

import static java.util.Objects.requireNonNull;

import io.meerkat.bus.Bookmark;
import io.meerkat.bus.Bus;
import io.meerkat.bus.Gap;
import io.meerkat.bus.Topic;
import io.meerkat.model.execution.Execution;
import io.meerkat.model.message.Message;
import io.meerkat.model.message.Signal;
import io.meerkat.producer.store.ProducerStore;
import io.meerkat.support.cluster.Replica;
import io.meerkat.support.cluster.SiteClock;
import io.meerkat.support.conveyor.Conveyor;
import io.meerkat.support.conveyor.Receipts;
import io.meerkat.support.definitions.Definitions;
import io.meerkat.support.host.Worker;
import io.meerkat.support.messaging.Follower;
import io.meerkat.support.messaging.Followers;
import io.meerkat.support.messaging.Following;
import io.meerkat.support.messaging.Lease;
import io.meerkat.support.messaging.SharedState;
import io.meerkat.support.outbound.Caller;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.UnaryOperator;

/**
 * One replica of the paper's Producer. Every replica stores every FINAL and ACTION record and sends every composite event;
 * the holder of the lease makes the calls. Build it before the followers start, and start it after them. Thread-safe.
 */
public final class Producer {
    private static final Duration CHECKPOINT_EVERY = Duration.ofSeconds(30);
    private static final long IDLE_MILLIS = 1_000;
    private static final long IN_FLIGHT_MILLIS = 250;

    private final Definitions definitions;
    private final ProducerStore store;
    private final ExecutionSettings settings;
    private final OutcomeMeters outcomes;
    private final Worker worker;
    private final Worker pruning;
    private final Conveyor conveyor;
    private final Receipts receipts;
    private final Timekeeper clock;
    private final Scripts scripts;
    private final Outbox outbox;
    private final Ledger ledger;
    private final Records records;
    private final FirstFinals finals;
    private final Upkeep upkeep;
    private final Standing standing;
    private final Calls calls;
    private final Dispatcher dispatcher;
    private final LastResort lastResort;
    private final Follower follower;

    // These belong to the worker.
    private long pause;
    private long logBreaks = -1;

    /** {@code definitions} must be a view of the actions. */
    public Producer(
            Replica replica,
            Bus bus,
            SiteClock siteClock,
            Followers followers,
            Definitions definitions,
            Caller caller,
            ProducerStore store,
            ExecutionSettings settings,
            MeterRegistry meters) {
        this.definitions = definitions;
        this.store = store;
        this.settings = settings;
        this.outcomes = new OutcomeMeters(definitions, meters);
        worker = replica.host().worker("producer", this::step);
        pruning = replica.host().worker("producer-prune", this::prune);
        conveyor = new Conveyor(replica, bus, Topic.COMPOSITES, waybill -> new Message.Composites(waybill, List.of()));

        Following signals = followers.of(ProducerStore.READER, Topic.SIGNALS);
        Lease lease = signals.lease("producer");
        // Until the view has caught up, it may lack an action or hold one that has since been changed.
        lease.onlyWhile(definitions.follower()::isCaughtUp);
        lease.onChange(worker::wake);

        clock = new Timekeeper(siteClock, replica);
        scripts = new Scripts(definitions);
        outbox = new Outbox(store, bus, conveyor, worker);
        ledger = new Ledger(store, scripts, clock, this::report);
        records = new Records(store, ledger, bus, replica.host());
        finals = new FirstFinals(store, ledger, outbox, clock, meters);
        upkeep = new Upkeep(store, ledger, records, outbox, clock, settings.retention());
        standing = new Standing(replica, bus, lease, store);
        var agenda = new Agenda(store, scripts, records, clock, standing);
        calls = new Calls(store, records, agenda, standing, caller.waking(worker));
        dispatcher = new Dispatcher(store, agenda, calls, standing, settings);
        lastResort = new LastResort(store, agenda, calls, standing, settings);

        // The bookmark may trail what is stored: what is then read again is a repeat like any other.
        receipts = new Receipts(replica, Topic.SIGNALS, this::isCaughtUp, store::flush);
        follower = signals.from(() -> receipts.resume(store.bookmark()))
                .checkpoint(CHECKPOINT_EVERY, bookmark -> store.save(receipts.mark(bookmark)))
                .on(Signal.Finals.class, (message, delivery) -> accept(message))
                .on(Signal.Actions.class, (message, delivery) -> accept(message))
                .onGap(this::meet)
                .onCaughtUp(worker::wake)
                .sharing(receipts.with(new Shared()))
                .register();

        replica.watch(this::failure);
        ledger.write(() -> {
            ledger.review(UnaryOperator.identity());
            upkeep.repeatRecords();
        });
    }

    public void start() {
        conveyor.start();
        receipts.start();
        worker.start();
        pruning.start();
    }

    /** Lets the calls under way finish, so that an ordinary restart repeats none and leaves none unknown. */
    public void stop() {
        standing.stop();
        pruning.close();
        worker.closeAndDrain(settings.drain(), () -> {
            step();
            return calls.count() == 0;
        });
        conveyor.stop();
        receipts.stop();
    }

    /** Why actions cannot run at present. */
    public Optional<String> failure() {
        return worker.failure().or(pruning::failure).or(scripts::problem);
    }

    /** In the order of arrival. It shows nothing that a crash could still undo. */
    public List<ProducerStore.Row> executions(ProducerStore.Filter filter, long afterSeq, int atMost) {
        List<ProducerStore.Row> rows = store.list(filter, afterSeq, atMost);
        ledger.flush();
        return rows;
    }

    /** The newest first. */
    public List<ProducerStore.Row> executionsBack(ProducerStore.Filter filter, long beforeSeq, int atMost) {
        List<ProducerStore.Row> rows = store.listBack(filter, beforeSeq, atMost);
        ledger.flush();
        return rows;
    }

    /** When the wait or backoff ends that the execution is in, by the times in its record. */
    public OptionalLong resumesAt(Execution execution) {
        long movedAt = execution.movedAt();
        Move move = scripts.of(execution).next(new Script.Times(movedAt, movedAt, movedAt, movedAt));
        return move.at() > movedAt && !(move instanceof Move.Interrupt || move instanceof Move.Rest)
                ? OptionalLong.of(move.at())
                : OptionalLong.empty();
    }

    private boolean isCaughtUp() {
        return follower.isCaughtUp();
    }

    private void accept(Signal.Finals message) {
        receipts.receive(message.waybill(), message.finals().size(), () -> {
            if (finals.accept(message)) {
                worker.wake();
            }
        });
    }

    private void accept(Signal.Actions message) {
        ledger.write(() -> message.executions().forEach(record -> {
            records.read(record);
            calls.readBack(record);
        }));
        worker.wake();
    }

    private void meet(Gap gap) {
        if (gap.kind() == Gap.Kind.REWOUND) {
            ledger.locked(upkeep::repeatRecords);
        } else {
            receipts.forget();
        }
    }

    /** The others publish an outcome too, since its author may die before it can. */
    private void report(Execution execution) {
        Execution.Ruling outcome = requireNonNull(execution.outcome());
        boolean mine = standing.isMine(outcome.replica());
        if (mine) {
            outcomes.count(execution.action(), outcome.status());
        }
        if (mine || Upkeep.hasRecentOutcome(execution, clock.now())) {
            outbox.addOutcomeOf(execution);
        }
    }

    /** One flush serves all the results and starts of a step, and runs while the starts are on their way. */
    private long step() {
        pause = IDLE_MILLIS;
        ledger.locked(() -> {
            calls.launch();
            List<String> ended = new ArrayList<>();
            store.write(() -> ended.addAll(calls.record()));
            ended.forEach(calls::forget);
            store.write(() -> {
                within(dispatcher.step(ended));
                within(lastResort.step());
                repeatOutcomesAfterABreak();
            });
            within(records.send(follower.isCaughtUp()));
            within(outbox.conveyComposites());
        });
        ledger.flush();
        ledger.locked(() -> {
            calls.flushed();
            within(calls.launch() ? 0 : Long.MAX_VALUE);
            within(calls.count() > 0 ? IN_FLIGHT_MILLIS : Long.MAX_VALUE);
            within(outbox.publishOutcomes());
        });
        return pause;
    }

    private void within(long millis) {
        pause = Math.min(pause, millis);
    }

    /** The view of the definitions reads the log, and so knows when that has lost its tail. A start counts as a break. */
    private void repeatOutcomesAfterABreak() {
        Follower.Status log = definitions.follower().status();
        if (log.gaps() + log.syncs() != logBreaks && definitions.follower().isCaughtUp() && !standing.isCutOff()) {
            upkeep.repeatOutcomes();
            logBreaks = log.gaps() + log.syncs();
        }
    }

    private long prune() {
        long[] next = new long[1];
        ledger.write(() -> next[0] = upkeep.prune());
        return next[0];
    }

    private final class Shared implements SharedState {
        @Override
        public void writeTo(OutputStream out, Runnable pinned) throws IOException {
            store.writeTo(out, pinned);
        }

        @Override
        public void replaceFrom(InputStream in, Bookmark bookmark) throws IOException {
            try {
                ledger.locked(() -> upkeep.replaceFrom(in, bookmark));
            } catch (UncheckedIOException e) {
                throw new IOException(e.getMessage(), e);
            }
            finals.startOver();

            worker.wake();
        }
    }
}
