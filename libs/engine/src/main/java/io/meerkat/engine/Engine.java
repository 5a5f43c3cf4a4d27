package io.meerkat.engine;

import io.meerkat.engine.dispatch.Dispatcher;
import io.meerkat.engine.dispatch.Skimmer;
import io.meerkat.engine.rule.Decision;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rule.Moment;
import io.meerkat.engine.store.SnapshotReader;
import io.meerkat.engine.store.SnapshotWriter;
import io.meerkat.engine.traffic.Outcomes;
import io.meerkat.engine.traffic.Source;
import io.meerkat.engine.traffic.Traffic;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.Reading;
import io.meerkat.model.event.Retries;
import io.meerkat.model.message.LogRecord;
import io.meerkat.model.sequence.Release;
import io.meerkat.model.sequence.Sequencer;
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
    public static final int VERSION = 1;

    /** Goes up whenever the layout changes; every earlier one must still be read. */
    private static final int SNAPSHOT_FORMAT = 1;

    private final boolean replaying;
    private final Moment moment;
    private final Timeline timeline = new Timeline();
    private final Sequencer sequencer = new Sequencer();
    private final Outcomes outcomes = new Outcomes();
    private final Traffic traffic;
    private final Retries retries = new Retries();
    private final Dispatcher dispatcher;
    private final Rulebook rulebook;
    private final Governor governor;
    private final Screening screening = new Screening();
    private Consumer<Decision> sink;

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

    private Engine(boolean replaying, Consumer<Decision> sink) {
        this.replaying = replaying;
        this.sink = sink;
        moment = new Moment(decision -> this.sink.accept(decision));
        traffic = new Traffic(moment.meter());
        dispatcher = new Dispatcher(moment, !replaying);
        rulebook = new Rulebook(moment, dispatcher);
        governor = new Governor(moment, dispatcher, rulebook, traffic, retries, !replaying);
    }

    /** An engine that takes its time from the stamps in the log. */
    public static Engine live() {
        return new Engine(false, decision -> {});
    }

    /**
     * An engine for {@link #replay}, as if a receiver that always listens took each event at its own time. It hands each
     * decision over as it is made, since years of deadlines can lie between two events, and it cannot be restored.
     */
    public static Engine forReplay(Consumer<Decision> sink) {
        return new Engine(true, sink);
    }

    /** Returns all that the record caused. That can be more than a heap holds, so a service gives a sink instead. */
    public List<Decision> apply(LogRecord record) {
        List<Decision> decisions = new ArrayList<>();
        apply(record, replaying ? sink : decisions::add);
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
                governor.begin(record).ifPresentOrElse(reason -> passOver(record, reason), () -> take(record));
                // A change can put a deadline in the past, and an event can come with one behind its key's clock.
                fireDeadlines(timeline.now());
            });
            attempt(record, governor::end);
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
        standAt(timeline.now());
        passOver(record, "it failed part of the way with " + failure.getClass().getName());
    }

    private void passOver(LogRecord record, String reason) {
        screening.passOver(record, reason, timeline.now());
        if (record instanceof LogRecord.Command command && command.id() != null) {
            moment.decide(new Decision.Answered(command.id(), 0));
        }
    }

    private void take(LogRecord record) {
        if (record instanceof LogRecord.Stamped stamped) {
            for (Release release : sequencer.apply(stamped)) {
                // The releases after one that fails are other batches, and will not come again.
                attempt(record, () -> take(release));
            }
        } else if (record instanceof LogRecord.ActionOutcome outcome) {
            if (outcomes.isFirst(outcome.execution())) {
                accept(outcome.toEvent(), false);
            }
        } else if (record instanceof LogRecord.Thresholds thresholds) {
            moment.thresholds().apply(thresholds);
        } else if (record instanceof LogRecord.DefinitionChange change) {
            rulebook.apply(change).filter(unused -> timeline.hasStarted()).ifPresent(dispatcher::expect);
        } else if (record instanceof LogRecord.Command command) {
            moment.decide(new Decision.Answered(command.id(), obey(command)));
        }
    }

    /** Moves time to the event's own, which must not be earlier than the last, and applies it. */
    public void replay(Event event) {
        replayUntil(event.time());
        accept(event, false);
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
        return new Inspector(rulebook, traffic, moment, governor, screening);
    }

    /** An engine restored from the result decides every later record exactly as this one does. */
    public void snapshot(OutputStream target) throws IOException {
        SnapshotWriter out = new SnapshotWriter(target);
        out.writeInt(SNAPSHOT_FORMAT);

        timeline.write(out);
        sequencer.writeTo(out);
        outcomes.write(out);
        dispatcher.writeLayout(out);
        rulebook.write(out);
        moment.write(out);
        traffic.write(out);
        retries.writeTo(out);
        dispatcher.write(out);
        governor.write(out);
        screening.write(out);
        out.flush();
    }

    public static Engine restore(InputStream source) throws IOException {
        SnapshotReader in = new SnapshotReader(source);
        int format = in.readInt();
        if (format != SNAPSHOT_FORMAT) {
            throw new NewerSnapshotException(format);
        }
        Engine engine = live();
        engine.timeline.read(in);
        engine.sequencer.readFrom(in);
        engine.outcomes.read(in);
        engine.standAt(engine.timeline.now());
        engine.dispatcher.readLayout(in);
        engine.rulebook.read(in);
        engine.moment.read(in);
        engine.traffic.read(in);
        engine.retries.readFrom(in);
        engine.dispatcher.read(in);
        engine.governor.read(in);
        engine.screening.read(in);
        return engine;
    }

    @SuppressWarnings("ReferenceEquality") // An equal but distinct type only costs a lookup.
    private void accept(LogRecord.EventBatch batch, boolean straggler) {
        moment.allowActions(batch.actions());
        List<Reading> readings = batch.readings();
        String type = null;
        Skimmer skimmer = null;
        for (int i = 0; i < readings.size(); i++) {
            Event event = batch.event(i);
            if (event.type() != type) {
                type = event.type();
                skimmer = dispatcher.skimmer(type, traffic);
            }
            if (!event.hasDeviceTime() && readings.get(i).time() != null) {
                dispatcher.countWrongClock(event.type());
            }
            if (skimmer == null || !skimmer.takes(event)) {
                accept(event, straggler);
            }
        }
    }

    private void accept(Event event, boolean straggler) {
        boolean seen = dispatcher.sees(event.type());
        if (!seen || !retries.isRetry(event, timeline.now())) {
            Source source = traffic.note(event, seen);
            // Producers stamp outcomes with their own clocks, and an outcome must count however those disagree.
            boolean behind = source != null
                    && source.isAheadOf(event, straggler)
                    && !event.type().equals(LogRecord.ActionOutcome.TYPE);
            dispatcher.accept(event, source, behind);
        }
        governor.afterEvent(event);
    }

    private int obey(LogRecord.Command command) {
        if (command instanceof LogRecord.Acknowledge acknowledge) {
            return rulebook.acknowledge(acknowledge.alarmId());
        }
        if (command instanceof LogRecord.Mute mute) {
            return rulebook.mute(mute);
        }
        if (command instanceof LogRecord.Budget budget) {
            governor.set(budget);
            return 1;
        }
        LogRecord.Retire retire = (LogRecord.Retire) command;
        if (retire.rule() == null) {
            traffic.forget(retire.key());
        }
        return rulebook.retire(retire);
    }

    /** Does for a batch that was held back just what would have been done had it come by itself. */
    private void take(Release release) {
        boolean first = !timeline.hasStarted();
        long from = timeline.now();
        moment.allowActions(true);
        timeline.moveTo(release.now(), release.wall());
        standAt(timeline.now());
        dispatcher.listen(release, release.now() - from);
        if (release.step() != 0) {
            dispatcher.shift(release.step());
            traffic.shift(release.step());
        }
        governor.afterPause(from);
        passTime(first, from);
        LogRecord.EventBatch batch = release.batch();
        if (batch != null) {
            accept(batch, release.straggler());
            fireDeadlines(timeline.now());
        }
    }

    private void passTime(boolean first, long from) {
        fireDeadlines(from);
        if (first) {
            rulebook.handlers.values().forEach(dispatcher::expect);
        }
    }

    /**
     * Fires each deadline at its own moment, so that the keys which it feeds see it arrive then. One that was already
     * overdue when it was set, as by a shorter {@code for}, passes at {@code from}, or its actions would be born expired.
     */
    private void fireDeadlines(long from) {
        long now = timeline.now();
        while (true) {
            long unmute = rulebook.nextUnmute();
            long due = dispatcher.nextDue(Math.min(now, unmute));
            if (due != Key.NEVER) {
                standAt(Math.max(due, from));
                dispatcher.fireNext(now);
                governor.afterDeadline();
            } else if (unmute <= now) {
                standAt(unmute);
                rulebook.endMutes();
            } else {
                standAt(now);
                return;
            }
        }
    }

    private void standAt(long elapsed) {
        long wall = timeline.wall() - (timeline.now() - elapsed);
        moment.set(elapsed, wall, replaying ? wall : timeline.wall());
    }
}
