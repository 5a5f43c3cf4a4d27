package io.meerkat.engine;

import io.meerkat.engine.budget.BudgetMeter;
import io.meerkat.engine.dispatch.EventDispatcher;
import io.meerkat.engine.memory.BudgetEnforcer;
import io.meerkat.engine.rule.Decision;
import io.meerkat.engine.rule.EvaluationContext;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rulebook.OwnAlarms;
import io.meerkat.engine.store.SnapshotReader;
import io.meerkat.engine.store.SnapshotWriter;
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

    private static final long REVIEW_MILLIS = 1_000;

    /** What a backtest on a server may do for each event, and in all besides. A step is about one run looked at. */
    private static final long STEPS_PER_EVENT = 2_000;

    private static final long STEPS_BESIDES = 50_000_000;

    private final EngineState parts;
    private final EvaluationContext moment;
    private final Timeline timeline;
    private final Traffic traffic;
    private final EventDispatcher dispatcher;
    private final BudgetEnforcer governor;
    private final EventIntake intake;
    private Consumer<Decision> sink;

    /** The work that a bounded replay may have done by now. */
    private long mostSteps = Long.MAX_VALUE;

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
        moment = new EvaluationContext(decision -> this.sink.accept(decision), live);
        parts = new EngineState(moment);
        timeline = parts.timeline;
        traffic = parts.traffic;
        dispatcher = parts.dispatcher;
        governor = parts.governor;
        intake = new EventIntake(parts);
    }

    /** An engine that takes its time from the stamps in the log. */
    public static Engine live() {
        Engine engine = new Engine(true, decision -> {});
        engine.moment.meter().limit(LogRecord.Budget.DEFAULT);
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
        EngineSnapshots.read(engine.parts, new SnapshotReader(source));
        return engine;
    }

    /**
     * Bounds a replay that shares its process with live rules. It promises every match, so rather than shed anything it
     * throws a {@link BadInputException} when its state passes so many bytes or its work is absurd.
     */
    public void bound(long bytes) {
        moment.meter().limit(new LogRecord.Budget("", bytes, BudgetMeter.UNLIMITED.steps()));
        mostSteps = STEPS_BESIDES;
    }

    /** An engine restored from the result decides every later record exactly as this one does. */
    public void snapshot(OutputStream target) throws IOException {
        EngineSnapshots.write(parts, new SnapshotWriter(target));
    }

    /** Returns all that the record caused. That can be more than a heap holds, so a service gives a sink instead. */
    public List<Decision> apply(LogRecord record) {
        List<Decision> decisions = new ArrayList<>();
        apply(record, moment.isLive() ? decisions::add : sink);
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
            moment.allowActions(true);
            attempt(record, () -> {
                RecordValidation.fault(record)
                        .or(() -> governor.admit(record))
                        .ifPresentOrElse(reason -> passOver(record, reason), () -> take(record));
                // A change can put a deadline in the past, and an event can come with one behind its key's clock.
                fireDeadlines(timeline.now());
            });
            attempt(record, this::review);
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
        parts.standAt(timeline.now());
        passOver(record, "it failed part of the way with " + failure.getClass().getName());
    }

    private void passOver(LogRecord record, String reason) {
        parts.screening.passOver(record, reason, timeline.now());
        if (record instanceof LogRecord.Command command && command.id() != null) {
            moment.decide(new Decision.Answered(command.id(), 0));
        }
    }

    private void take(LogRecord record) {
        if (record instanceof LogRecord.Stamped stamped) {
            for (Release release : parts.sequencer.apply(stamped)) {
                // The releases after one that fails are other batches, and will not come again.
                attempt(record, () -> take(release));
            }
        } else if (record instanceof LogRecord.ActionOutcome outcome) {
            if (parts.outcomes.isFirst(outcome.execution())) {
                // Producers stamp outcomes with their own clocks, and an outcome must count however those disagree.
                intake.acceptInOrder(outcome.toEvent());
            }
        } else if (record instanceof Trouble trouble) {
            parts.reported.apply(trouble);
        } else if (record instanceof LogRecord.Thresholds thresholds) {
            moment.thresholds().apply(thresholds);
        } else if (record instanceof LogRecord.DefinitionChange change) {
            parts.rulebook.apply(change);
            intake.forgetRoute();
            parts.commands.findNextUnmute();
        } else if (record instanceof LogRecord.Command command) {
            moment.decide(new Decision.Answered(command.id(), obey(command)));
        }
    }

    /** Moves time to the event's own, which must not be earlier than the last, and applies it. */
    public void replay(Event event) {
        replayUntil(event.time());
        intake.acceptInOrder(event);
        if (mostSteps != Long.MAX_VALUE) {
            mostSteps += STEPS_PER_EVENT;
            if (moment.steps() > mostSteps) {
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
        moment.trace(rule, on);
    }

    /** A view of the present state. Using it changes no decision. */
    public Inspector inspect() {
        return new Inspector(parts);
    }

    /** Does for a batch that was held back just what would have been done had it come by itself. */
    private void take(Release release) {
        boolean first = !timeline.hasStarted();
        long from = timeline.now();
        moment.allowActions(true);
        timeline.moveTo(release.now(), release.wall());
        parts.standAt(timeline.now());
        dispatcher.listen(release, release.now() - from);
        parts.reported.passTime(release.now() - from);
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
        if (Math.floorDiv(from, REVIEW_MILLIS) != Math.floorDiv(timeline.now(), REVIEW_MILLIS)) {
            dispatcher.review();
        }
        review();
    }

    private int obey(LogRecord.Command command) {
        if (command instanceof LogRecord.Acknowledge acknowledge) {
            return parts.commands.acknowledge(acknowledge.alarmId());
        }
        if (command instanceof LogRecord.Mute mute) {
            return parts.commands.mute(mute);
        }
        if (command instanceof LogRecord.Budget budget) {
            moment.meter().limit(budget);
            return 1;
        }
        LogRecord.Retire retire = (LogRecord.Retire) command;
        if (retire.rule() != null) {
            return parts.commands.retireKey(retire.rule(), retire.key());
        }
        traffic.forget(retire.key());
        return parts.commands.retireSource(retire.key());
    }

    /** Sees to the budget, and to Meerkat's own alarms. A backtest gives warnings in their place. */
    private void review() {
        governor.keepToBudget();
        if (moment.isLive() && timeline.hasStarted()) {
            governor.review();
            OwnAlarms.update(moment, parts.rulebook, dispatcher);
            fireDeadlines(timeline.now());
        }
    }

    private void passTime(boolean first, long from) {
        fireDeadlines(from);
        if (first) {
            parts.rulebook.start();
        }
    }

    /**
     * Fires each deadline at its own moment, so that the keys which it feeds see it arrive then. One that was already
     * overdue when it was set, as by a shorter {@code for}, passes at {@code from}, or its actions would be born expired.
     */
    private void fireDeadlines(long from) {
        long now = timeline.now();
        while (true) {
            long unmute = parts.commands.nextUnmute();
            long due = dispatcher.nextDue(Math.min(now, unmute));
            if (due != Key.NEVER) {
                parts.standAt(Math.max(due, from));
                dispatcher.fireNext(now);
                governor.keepToBudget();
            } else if (unmute <= now) {
                parts.standAt(unmute);
                parts.commands.endMutes();
            } else {
                parts.standAt(now);
                return;
            }
        }
    }
}
