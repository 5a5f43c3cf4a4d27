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
import io.meerkat.messages.LogRecord;
import io.meerkat.messages.RecordValidation;
import io.meerkat.messages.Trouble;
import io.meerkat.model.BadInputException;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.event.Event;
import io.meerkat.sequencer.Release;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Applies log records to the rules, and gives the decisions that follow. Equal records in equal order give equal
 * decisions, because it uses no clock, randomness or I/O of its own. It is not thread-safe.
 */
public final class Engine {
    /**
     * This goes up whenever the same log may give different decisions. Digests can be compared only within one version.
     */
    public static final int VERSION = 2;

    private static final long SCAN_MILLIS = 1_000;

    /**
     * A bounded replay may do this many steps for each event, on top of a base amount. Looking at one run is about one
     * step.
     */
    private static final long STEPS_PER_EVENT = 2_000;

    private static final long BASE_STEPS = 50_000_000;

    private final EngineState state;
    private final EvaluationContext context;
    private final EventDispatcher dispatcher;
    private final BudgetEnforcer enforcer;
    private final EventIntake intake;
    private Consumer<Decision> sink;

    /** The steps that a bounded replay may have done by now. */
    private long maxSteps = Long.MAX_VALUE;

    /** Carries a sink's failure past the catches that keep a faulty rule or record from stopping the log. */
    private static final class SinkFailure extends Error {
        private static final long serialVersionUID = 1L;

        private final RuntimeException failure;

        SinkFailure(RuntimeException failure) {
            this.failure = failure;
        }
    }

    /** Thrown for a snapshot that is sound, but that a later release wrote. */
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
        dispatcher = state.dispatcher;
        enforcer = state.enforcer;
        intake = new EventIntake(state);
    }

    /** Returns an engine that takes its time from the stamps in the log. */
    public static Engine live() {
        Engine engine = new Engine(true, decision -> {});
        engine.context.meter().setLimits(LogRecord.Budget.DEFAULT);
        return engine;
    }

    /**
     * Returns an engine for {@link #replay}, which acts as if a receiver had taken each event at its own time. It hands
     * over each decision as it is made, because years of deadlines can lie between two events. It cannot be restored.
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
     * Bounds a replay that shares its process with live rules. A replay must give every match, so it sheds nothing. It
     * throws a {@link BadInputException} when its state passes {@code bytes}, or when its patterns do far too much
     * work.
     */
    public void bound(long bytes) {
        context.meter().setLimits(new LogRecord.Budget("", bytes, BudgetMeter.UNLIMITED.steps()));
        maxSteps = BASE_STEPS;
    }

    /** Writes the whole state. An engine restored from it decides every later record exactly as this one does. */
    public void snapshot(OutputStream target) throws IOException {
        EngineSnapshots.write(state, new SnapshotWriter(target));
    }

    /**
     * Applies a record, and returns its decisions. They can be more than a heap holds, so a service passes a consumer
     * instead.
     */
    public List<Decision> apply(LogRecord record) {
        List<Decision> decisions = new ArrayList<>();
        apply(record, context.isLive() ? decisions::add : sink);
        return decisions;
    }

    /**
     * Applies a record, and hands over each decision as it is made, in a stable order. An invalid record is skipped and
     * counted. The target may block. If it throws, this method throws too, and the engine must be discarded, because it
     * is half-way through the record.
     */
    public void apply(LogRecord record, Consumer<Decision> target) {
        apply(record, () -> process(record), target);
    }

    /**
     * Applies a record with no sequencer, for a live engine whose caller is its only receiver and its clock. The caller
     * says what would be released, so a pause between two records is an outage only if the release has a gap.
     */
    public void apply(LogRecord.Stamped record, Release release, Consumer<Decision> target) {
        apply(record, () -> process(release), target);
    }

    private void apply(LogRecord record, Runnable processing, Consumer<Decision> target) {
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
                        .ifPresentOrElse(reason -> skip(record, reason), processing);
                // A change of rule can put a deadline in the past, and so can an event that is behind its key's clock.
                fireDeadlines(state.now);
            });
            attempt(record, this::checkBudgetAndTroubles);
            attempt(record, dispatcher::endRecord);
            attempt(record, state.roles::endRecord);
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
            // Every replica fails at the same place. The message is left out, because it differs between Java runtimes.
            state.evaluateAt(state.now);
            skip(record, "it failed part of the way with " + e.getClass().getName());
        }
    }

    private void skip(LogRecord record, String reason) {
        state.invalidRecords.add(record, reason, state.now);
        if (record instanceof LogRecord.Command command && command.id() != null) {
            context.decide(new Decision.Answered(command.id(), 0));
        }
    }

    private void process(LogRecord record) {
        if (record instanceof LogRecord.Stamped stamped) {
            for (Release release : state.sequencer.apply(stamped)) {
                // Each release is another batch, which will not come again, so one that fails must not stop the rest.
                attempt(record, () -> process(release));
            }
        } else if (record instanceof LogRecord.ActionOutcome outcome) {
            if (state.outcomes.isFirst(outcome.execution())) {
                // Producers stamp outcomes with their own clocks, so an outcome must count even if it seems late.
                intake.acceptInOrder(outcome.toEvent());
            }
        } else if (record instanceof Trouble trouble) {
            state.reportedTroubles.apply(trouble);
        } else if (record instanceof LogRecord.Thresholds thresholds) {
            context.thresholds().apply(thresholds);
        } else if (record instanceof LogRecord.History history) {
            context.normals().learn(history, context.enrichment(), context.now(), enforcer::enforce);
        } else if (record instanceof LogRecord.DefinitionChange change) {
            if (change.kind() == Kind.TABLE) {
                state.muting.changeTables(() -> state.rulebook.apply(change));
            } else {
                state.rulebook.apply(change);
            }
            state.roles.onChange(change);
            state.inhibitions.definitionsChanged();
            intake.invalidateRoute();
            state.muting.findNextEnd();
        } else if (record instanceof LogRecord.Command command) {
            context.decide(new Decision.Answered(command.id(), state.execute(command)));
            state.roles.onCommand(command);
        }
    }

    /** Moves time to the event's time, which must not be earlier than the last event's, and applies the event. */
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
        boolean first = !state.started;
        state.advanceTo(time, time);
        passTime(first, Key.LONG_AGO);
    }

    /** Works like {@link #replayUntil}, when no further event will come, not even one of that very time. */
    public void finishReplay(long time) {
        do {
            replayUntil(time);
        } while (dispatcher.stopWaiting(time));
    }

    /** Turns CLONE, TRANSITION and HALT on or off for a rule. No other decision depends on it. */
    public void trace(String rule, boolean on) {
        context.trace(rule, on);
    }

    /** Returns a view of the current state. Using it changes no decision. */
    public Inspector inspect() {
        return new Inspector(state);
    }

    /**
     * Processes what the sequencer has released. A batch that it held back is treated just as if it had come by itself.
     */
    private void process(Release release) {
        boolean first = !state.started;
        long from = state.now;
        context.allowActions(true);
        state.advanceTo(release.now(), release.wall());
        state.evaluateAt(state.now);
        dispatcher.updateInputs(release, release.now() - from);
        state.reportedTroubles.passTime(release.now() - from);
        if (release.step() != 0) {
            dispatcher.shift(release.step());
            state.traffic.shift(release.step());
        }

        passTime(first, from);
        LogRecord.EventBatch batch = release.batch();
        if (batch != null) {
            if (state.roles.areReports(batch)) {
                batch.events().forEach(report -> acceptReport(batch, report));
            } else {
                intake.accept(batch, release.straggler());
            }
            fireDeadlines(state.now);
        }
        state.roles.passTime(release.now() - from);
        if (Math.floorDiv(from, SCAN_MILLIS) != Math.floorDiv(state.now, SCAN_MILLIS)) {
            dispatcher.scanForBlindRules();
        }
        checkBudgetAndTroubles();
    }

    /** One that cannot be read must not cost the reports behind it. */
    private void acceptReport(LogRecord.EventBatch batch, Event report) {
        try {
            state.roles.accept(report);
        } catch (BadInputException e) {
            skip(batch, e.problem().cause());
        }
        enforcer.enforce();
    }

    /** Enforces the budget, and updates Meerkat's own alarms. A backtest gives warnings in place of those alarms. */
    private void checkBudgetAndTroubles() {
        enforcer.enforce();
        if (context.isLive() && state.started) {
            enforcer.recheck();
            OwnAlarms.update(context, state.rulebook, dispatcher);
            fireDeadlines(state.now);
        }
    }

    private void passTime(boolean first, long from) {
        fireDeadlines(from);
        if (first) {
            state.rulebook.start();
        }
    }

    /**
     * Fires each due deadline at its own time, so that the rules which its composite event feeds see it arrive then. A
     * deadline that was already overdue when it was set, as by a shorter {@code for}, fires at {@code from}. Its
     * actions would otherwise have expired before they were asked for.
     */
    private void fireDeadlines(long from) {
        long now = state.now;
        while (true) {
            long unmute = state.muting.nextEnd();
            long due = dispatcher.nextDue(Math.min(now, unmute));
            if (!state.inhibitions.isSettled()) {
                state.inhibitions.settle();
            } else if (due != Key.NEVER) {
                state.evaluateAt(Math.max(due, from));
                dispatcher.fireNext(now);
                enforcer.enforce();
            } else if (unmute <= now) {
                state.evaluateAt(unmute);
                state.muting.endMutes();
            } else {
                state.evaluateAt(now);
                return;
            }
        }
    }
}
