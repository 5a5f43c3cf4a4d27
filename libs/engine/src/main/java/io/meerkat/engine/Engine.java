package io.meerkat.engine;

import io.meerkat.engine.budget.BudgetMeter;
import io.meerkat.engine.dispatch.EventDispatcher;
import io.meerkat.engine.memory.BudgetEnforcer;
import io.meerkat.engine.rule.Decision;
import io.meerkat.engine.rule.EvaluationContext;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rulebook.OwnAlarms;
import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import io.meerkat.engine.traffic.Traffic;
import io.meerkat.messages.LogRecord;
import io.meerkat.messages.RecordValidation;
import io.meerkat.messages.Trouble;
import io.meerkat.model.BadInputException;
import io.meerkat.model.event.Event;
import io.meerkat.sequencer.Release;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Equal records in equal order give equal decisions. Uses no clock, randomness or I/O of its own. Not thread-safe.
 */
public final class Engine {
    /** Goes up whenever decisions may differ for the same log. Digests can be compared only within one version. */
    public static final int VERSION = 2;

    private static final long SCAN_MILLIS = 1_000;

    /** What a backtest on a server may do for each event, and in all besides. A step is about one run looked at. */
    private static final long STEPS_PER_EVENT = 2_000;

    private static final long BASE_STEPS = 50_000_000;

    private final EngineState state;
    private final EvaluationContext context;
    private final Timeline timeline;
    private final Traffic traffic;
    private final EventDispatcher dispatcher;
    private final BudgetEnforcer enforcer;
    private final EventIntake intake;
    private Consumer<Decision> sink;

    /** The work that a bounded replay may have done by now. */
    private long maxSteps = Long.MAX_VALUE;

    /** Carries a sink's failure past the catches that keep a faulty rule or record from stopping the log. */
    private static final class SinkFailure extends Error {
        private static final long serialVersionUID = 1L;

        private final RuntimeException failure;

        SinkFailure(RuntimeException failure) {
            this.failure = failure;
        }
    }

    /** The snapshot is sound, but a later release wrote it. */
    public static final class NewerSnapshotException extends IOException {
        private static final long serialVersionUID = 1L;

        public NewerSnapshotException(int format) {
            super("the snapshot has format " + format + ", which only a later release of Meerkat can read");
        }
    }

    private Engine(boolean live, Consumer<Decision> sink) {
        this.sink = sink;
        context = new EvaluationContext(decision -> this.sink.accept(decision), live);
        state = new EngineState(context);
        timeline = state.timeline;
        traffic = state.traffic;
        dispatcher = state.dispatcher;
        enforcer = state.enforcer;
        intake = new EventIntake(state);
    }

    /** An engine that takes its time from the stamps in the log. */
    public static Engine live() {
        Engine engine = new Engine(true, decision -> {});
        engine.context.meter().setLimits(LogRecord.Budget.DEFAULT);
        return engine;
    }

    /**
     * An engine for {@link #replay}, as if a receiver that always listens took each event at its own time. It hands each
     * decision over as it is made, since years of deadlines can lie between two events, and it cannot be restored.
     */
    public static Engine forReplay(Consumer<Decision> sink) {
        return new Engine(false, sink);
    }

    public static Engine restore(InputStream source) throws IOException {
        Engine engine = live();
        EngineSnapshots.read(engine.state, new SnapshotReader(source));
        return engine;
    }

    /**
     * Bounds a replay that shares its process with live rules. It promises every match, so rather than shed anything it
     * throws a {@link BadInputException} when its state passes so many bytes or its work is absurd.
     */
    public void bound(long bytes) {
        context.meter().setLimits(new LogRecord.Budget("", bytes, BudgetMeter.UNLIMITED.steps()));
        maxSteps = BASE_STEPS;
    }

    /** An engine restored from the result decides every later record exactly as this one does. */
    public void snapshot(OutputStream target) throws IOException {
        EngineSnapshots.write(state, new SnapshotWriter(target));
    }

    /** Returns all that the record caused. That can be more than a heap holds, so a service gives a sink instead. */
    public List<Decision> apply(LogRecord record) {
        List<Decision> decisions = new ArrayList<>();
        apply(record, context.isLive() ? decisions::add : sink);
        return decisions;
    }

    /**
     * Hands over each decision as it is made, in a stable order. A record that makes no sense is passed over and counted.
     * The target may wait. If it throws, so does this, and the engine is half-way through the record and of no more use.
     */
    public void apply(LogRecord record, Consumer<Decision> target) {
        Consumer<Decision> before = sink;
        sink = decision -> {
            try {
                target.accept(decision);
            } catch (RuntimeException e) {
                throw new SinkFailure(e);
            }
        };
        try {
            context.allowActions(true);
            attempt(record, () -> {
                RecordValidation.fault(record)
                        .or(() -> enforcer.admit(record))
                        .ifPresentOrElse(reason -> skip(record, reason), () -> process(record));
                // A change can put a deadline in the past, and an event can come with one behind its key's clock.
                fireDeadlines(timeline.now());
            });
            attempt(record, this::checkBudgetAndTroubles);
            attempt(record, dispatcher::endRecord);
        } catch (SinkFailure e) {
            throw e.failure;
        } finally {
            sink = before;
        }
    }

    private void attempt(LogRecord record, Runnable part) {
        try {
            part.run();
        } catch (RuntimeException e) {
            failed(record, e);
        }
    }

    /** Every replica fails at the same place. The message is left out, since it differs between runtimes. */
    private void failed(LogRecord record, RuntimeException failure) {
        state.moveTo(timeline.now());
        skip(record, "it failed part of the way with " + failure.getClass().getName());
    }

    private void skip(LogRecord record, String reason) {
        state.invalidRecords.add(record, reason, timeline.now());
        if (record instanceof LogRecord.Command command && command.id() != null) {
            context.decide(new Decision.Answered(command.id(), 0));
        }
    }

    private void process(LogRecord record) {
        if (record instanceof LogRecord.Stamped stamped) {
            for (Release release : state.sequencer.apply(stamped)) {
                // The releases after one that fails are other batches, and will not come again.
                attempt(record, () -> process(release));
            }
        } else if (record instanceof LogRecord.ActionOutcome outcome) {
            if (state.outcomes.isFirst(outcome.execution())) {
                // Producers stamp outcomes with their own clocks, and an outcome must count however those disagree.
                intake.acceptInOrder(outcome.toEvent());
            }
        } else if (record instanceof Trouble trouble) {
            state.reportedTroubles.apply(trouble);
        } else if (record instanceof LogRecord.Thresholds thresholds) {
            context.thresholds().apply(thresholds);
        } else if (record instanceof LogRecord.DefinitionChange change) {
            state.rulebook.apply(change);
            intake.invalidateRoute();
            state.commands.findNextUnmute();
        } else if (record instanceof LogRecord.Command command) {
            context.decide(new Decision.Answered(command.id(), execute(command)));
        }
    }

    /** Moves time to the event's own, which must not be earlier than the last, and applies it. */
    public void replay(Event event) {
        replayUntil(event.time());
        intake.acceptInOrder(event);
        if (maxSteps != Long.MAX_VALUE) {
            maxSteps += STEPS_PER_EVENT;
            if (context.steps() > maxSteps) {
                throw new BadInputException(
                        "the patterns keep so many runs open that they would take too long; narrow them, or use the backtest command, which has no limit");
            }
        }
    }

    /** Fires the deadlines up to and including a time. */
    public void replayUntil(long time) {
        boolean first = !timeline.hasStarted();
        timeline.moveTo(time, time);
        passTime(first, Key.LONG_AGO);
    }

    /** Turns CLONE, TRANSITION and HALT on or off for a rule. No other decision depends on it. */
    public void trace(String rule, boolean on) {
        context.trace(rule, on);
    }

    /** A view of the present state. Using it changes no decision. */
    public Inspector inspect() {
        return new Inspector(state);
    }

    /** Does for a batch that was held back just what would have been done had it come by itself. */
    private void process(Release release) {
        boolean first = !timeline.hasStarted();
        long from = timeline.now();
        context.allowActions(true);
        timeline.moveTo(release.now(), release.wall());
        state.moveTo(timeline.now());
        dispatcher.updateInputs(release, release.now() - from);
        state.reportedTroubles.passTime(release.now() - from);
        if (release.step() != 0) {
            dispatcher.shift(release.step());
            traffic.shift(release.step());
        }

        passTime(first, from);
        LogRecord.EventBatch batch = release.batch();
        if (batch != null) {
            intake.accept(batch, release.straggler());
            fireDeadlines(timeline.now());
        }
        if (Math.floorDiv(from, SCAN_MILLIS) != Math.floorDiv(timeline.now(), SCAN_MILLIS)) {
            dispatcher.scanForBlindRules();
        }
        checkBudgetAndTroubles();
    }

    private int execute(LogRecord.Command command) {
        if (command instanceof LogRecord.Acknowledge acknowledge) {
            return state.commands.acknowledge(acknowledge.alarmId());
        }
        if (command instanceof LogRecord.Mute mute) {
            return state.commands.mute(mute);
        }
        if (command instanceof LogRecord.Budget budget) {
            context.meter().setLimits(budget);
            return 1;
        }
        LogRecord.Retire retire = (LogRecord.Retire) command;
        if (retire.rule() != null) {
            return state.commands.retireKey(retire.rule(), retire.key());
        }
        traffic.forget(retire.key());
        return state.commands.retireSource(retire.key());
    }

    /** Sees to the budget, and to Meerkat's own alarms. A backtest gives warnings in their place. */
    private void checkBudgetAndTroubles() {
        enforcer.enforce();
        if (context.isLive() && timeline.hasStarted()) {
            enforcer.recheck();
            OwnAlarms.update(context, state.rulebook, dispatcher);
            fireDeadlines(timeline.now());
        }
    }

    private void passTime(boolean first, long from) {
        fireDeadlines(from);
        if (first) {
            state.rulebook.start();
        }
    }

    /**
     * Fires each deadline at its own moment, so that the keys which it feeds see it arrive then. One that was already
     * overdue when it was set, as by a shorter {@code for}, passes at {@code from}, or its actions would be born expired.
     */
    private void fireDeadlines(long from) {
        long now = timeline.now();
        while (true) {
            long unmute = state.commands.nextUnmute();
            long due = dispatcher.nextDue(Math.min(now, unmute));
            if (due != Key.NEVER) {
                state.moveTo(Math.max(due, from));
                dispatcher.fireNext(now);
                enforcer.enforce();
            } else if (unmute <= now) {
                state.moveTo(unmute);
                state.commands.endMutes();
            } else {
                state.moveTo(now);
                return;
            }
        }
    }
}
