package io.meerkat.engine.alarm;

import static java.util.Objects.requireNonNull;

import io.meerkat.engine.context.KeptEvent;
import io.meerkat.engine.context.RuleFrame;
import io.meerkat.engine.rule.Adjustment;
import io.meerkat.engine.rule.Conclusion;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rule.KeyState;
import io.meerkat.engine.rule.Rule;
import io.meerkat.engine.rule.RuleCounts;
import io.meerkat.engine.rule.RuleHandler;
import io.meerkat.engine.rule.ValueText;
import io.meerkat.model.Digest;
import io.meerkat.model.definition.RuleDefinition;
import io.meerkat.model.definition.Schedule;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.event.CompositeEvent.State;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.Fields;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The life of an alarm. A subclass says since when its cause, or its remedy, has held; this class does the rest. */
public abstract class AlarmHandler extends RuleHandler<AlarmState> {
    static final long KEPT_AFTER_CLEAR = Duration.ofMinutes(10).toMillis();

    /** A key's clock can leap years when its device is set. Of what repeats in such a leap, only the end is given. */
    private static final long LONGEST_LEAP = Duration.ofDays(31).toMillis();

    private static final long MOST_REMINDERS_AT_ONCE = 10_000;
    private static final int SHORT_MESSAGE = 200;

    private final long clearMillis;
    private final long remindMillis;
    private final Map<String, Key> active = new HashMap<>();

    AlarmHandler(Rule rule, Duration clearFor) {
        super(rule);
        Duration remind = rule.definition().remind();
        this.clearMillis = clearFor.toMillis();
        this.remindMillis = remind == null ? 0 : remind.toMillis();
    }

    /** In no particular order. */
    public Stream<Alarm> alarms() {
        return active.values().stream().map(key -> alarm(key, requireNonNull(state(key))));
    }

    public int activeAlarms() {
        return active.size();
    }

    /** Stops the reminders of an alarm, if it is one of this rule's. */
    public boolean acknowledge(String alarmId) {
        Key key = active.get(alarmId);
        if (key != null) {
            change(key, watch -> watch.acknowledged = true);
        }
        return key != null;
    }

    @Override
    public final AlarmState newState() {
        return new AlarmState();
    }

    /** Sets {@code holdingSince} and {@code clearingSince} for a time at which the schedule is open. */
    abstract void judge(AlarmState watch, RuleFrame frame, long time);

    /** Sets {@code holdingSince} and {@code closed} for a time at which it is closed, before any alarm is cleared. */
    abstract void judgeClosed(AlarmState watch, RuleFrame frame, long time);

    /** For how long the cause must hold. */
    abstract long holdMillis(Key key);

    /** The event that the key's alarm is about, if it has sent any. */
    abstract @Nullable KeptEvent reading(Key key, long time);

    /** The reading as a composite event lists it. */
    Event shown(Event reading, Key key, long time) {
        return reading;
    }

    /** What a raise should say besides the rule's message. */
    @Nullable
    String circumstance(Key key) {
        return null;
    }

    /** A state for a key that has none, or null if the site's budget has no room for one. */
    final @Nullable AlarmState begin(Key key) {
        if (rule.hasRoom()) {
            return attach(key, new AlarmState());
        }
        rule.refuse();
        key.noteRefusal();
        return null;
    }

    /** Judges the key on a frame, and gives whatever is then due. */
    final void evaluate(Key key, AlarmState watch, RuleFrame frame, long time) {
        // An event from just before a closing that has already fired must not raise the alarm again.
        long at = Math.max(time, watch.lastOutput);
        Schedule schedule = rule.definition().active();
        watch.scheduleChange = schedule == null ? Key.NEVER : schedule.nextChange(at);
        if (!rule.isActiveAt(at)) {
            judgeClosed(watch, frame, time);
            clear(key, watch, time, "the schedule closed");
        } else {
            watch.closed = false;
            judge(watch, frame, time);
            if (clearsAt(watch) <= time) {
                clear(key, watch, time, null);
            } else if (raisesAt(key, watch) <= time) {
                raise(key, watch, time);
            }
        }
        if (!watch.pinsKey() && watch.neededUntil() <= time) {
            watch.forgetPast();
        }
    }

    /** Points the rule's frame at a reading, or at a stand-in that lets a message name the key's fields. */
    final RuleFrame frameOn(@Nullable KeptEvent reading, Key key, long time) {
        return rule.frame().on(reading != null ? reading : new KeptEvent(standIn(key), key.clock(), true), key, time);
    }

    final void clear(Key key, AlarmState watch, long time, @Nullable String reason) {
        if (watch.isActive()) {
            give(key, watch, State.CLEARED, time, reason);
            count(key, watch, -1);
            watch.alarmId = null;
            watch.message = "";
            watch.clearingSince = Key.NEVER;
            watch.keptUntil = watch.lastOutput + KEPT_AFTER_CLEAR;
        }
    }

    @Override
    protected void onAdjustment(Key key, AlarmState watch, Adjustment adjustment) {
        RuleDefinition before = adjustment instanceof Adjustment.Revised revised ? revised.before() : rule.definition();
        if (adjustment instanceof Adjustment.Unmuted) {
            // What was due during the mute is due now.
            watch.keepQuietUntil(key.clock());
        }
        // The reminders that fell into a gap or a mute become one, and a new interval does not give those that it would
        // have.
        if (adjustment instanceof Adjustment.Gap
                || adjustment instanceof Adjustment.Unmuted
                || !Objects.equals(before.remind(), rule.definition().remind())) {
            watch.remindedAt = Math.max(watch.remindedAt, key.clock() - remindMillis);
        }
        // A schedule is tied to the time of day, so it is looked at again rather than moved.
        if ((adjustment instanceof Adjustment.ClockSet && watch.scheduleChange != Key.NEVER)
                || !Objects.equals(before.active(), rule.definition().active())) {
            watch.scheduleChange = key.clock();
        }
    }

    @Override
    protected final KeyState.Interest interest(AlarmState watch) {
        if (watch.pinsKey()) {
            return KeyState.Interest.EVERY_EVENT;
        }
        return watch.neededUntil() == Key.LONG_AGO ? KeyState.Interest.ENDED : KeyState.Interest.NO_EVENT;
    }

    @Override
    protected final long deadline(Key key, AlarmState watch) {
        if (!watch.pinsKey()) {
            return watch.neededUntil();
        }
        long change = watch.isActive() ? Math.min(clearsAt(watch), remindsAt(key, watch)) : raisesAt(key, watch);
        return Math.min(change, watch.scheduleChange);
    }

    @Override
    protected final void onDeadline(Key key, AlarmState watch, long time, long horizon) {
        if (!watch.pinsKey()) {
            watch.forgetPast();
            return;
        }
        evaluate(key, watch, frameOn(reading(key, time), key, time), time);
        boolean leaps = horizon - time > LONGEST_LEAP;
        if (leaps && !rule.isActiveAt(time)) {
            watch.scheduleChange = horizon - Duration.ofDays(1).toMillis();
        }
        if (remindsAt(key, watch) <= time) {
            long missed = (horizon - time) / remindMillis;
            watch.remindedAt =
                    missed > (leaps ? 1 : MOST_REMINDERS_AT_ONCE) ? time + (missed - 1) * remindMillis : time;
            if (missed == 0 || rule.moment().mayCatchUp()) {
                give(key, watch, State.REMINDER, time, null);
            } else {
                watch.remindedAt = time + (missed - 1) * remindMillis;
                rule.counts().add(RuleCounts.Of.POSTPONED, 1);
            }
        }
    }

    @Override
    protected final void end(Key key, AlarmState watch, String reason) {
        clear(key, watch, key.clock(), reason);
    }

    @Override
    protected final void count(Key key, AlarmState watch, int change) {
        if (watch.alarmId != null) {
            active.compute(watch.alarmId, (id, known) -> change > 0 ? key : null);
        }
    }

    final long raisesAt(Key key, AlarmState watch) {
        boolean waits = watch.isActive() || watch.closed || watch.holdingSince == Key.NEVER || rule.isMuted(key);
        return waits ? Key.NEVER : Math.max(watch.holdingSince + holdMillis(key), watch.quietUntil());
    }

    final long clearsAt(AlarmState watch) {
        return watch.clearingSince == Key.NEVER ? Key.NEVER : watch.clearingSince + clearMillis;
    }

    final long remindsAt(Key key, AlarmState watch) {
        boolean reminds = remindMillis > 0 && watch.isActive() && !watch.acknowledged && !rule.isMuted(key);
        return reminds ? watch.remindedAt + remindMillis : Key.NEVER;
    }

    final Alarm alarm(Key key, AlarmState watch) {
        return new Alarm(
                requireNonNull(watch.alarmId),
                rule.name(),
                rule.display(key),
                rule.definition().output().severity(),
                watch.message,
                watch.raisedAt,
                watch.acknowledged,
                rule.isMuted(key));
    }

    private void raise(Key key, AlarmState watch, long time) {
        watch.raises++;
        CompositeEvent raised = give(key, watch, State.RAISED, time, circumstance(key));
        watch.alarmId = raised.id();
        // A hold that has begun is always raised, so when memory is short its list entry must be small.
        watch.message = rule.hasRoom() ? raised.message() : ValueText.cut(raised.message(), SHORT_MESSAGE);
        watch.raisedAt = watch.lastOutput;
        watch.remindedAt = watch.lastOutput;
        watch.acknowledged = false;
        watch.holdingSince = Key.NEVER;
        if (!rule.definition().cooldown().isZero()) {
            watch.keepQuietUntil(watch.raisedAt + rule.definition().cooldown().toMillis());
        }
        count(key, watch, 1);
        rule.moment().meter().grew(watch.alarmBytes());
    }

    private CompositeEvent give(Key key, AlarmState watch, State state, long time, @Nullable String reason) {
        watch.lastOutput = Math.max(watch.lastOutput, time);
        KeptEvent reading = reading(key, time);
        Digest digest = rule.identify(key, state, watch.lastOutput).add(watch.raises);
        Map<String, List<Event>> steps = Map.of();
        if (reading != null) {
            digest.add(reading.event().origin()).add(reading.event().sequence());
            steps = Map.of("reading", List.of(shown(reading.event(), key, time)));
        }
        String id = digest.toId();
        frameOn(reading, key, time);
        boolean allowed = rule.moment().actionsAllowed();
        rule.moment().allowActions(allowed && !watch.imported);
        CompositeEvent given = rule.fire(
                key,
                new Conclusion(id, state, watch.lastOutput, steps, state == State.RAISED ? id : watch.alarmId, reason));
        rule.moment().allowActions(allowed);
        return given;
    }

    private Event standIn(Key key) {
        Map<String, String> fields = rule.definition().per().fieldsOf(key.id());
        String type = rule.definition().form().types().get(0);
        String source = fields.getOrDefault("source", rule.display(key));
        return new Event("", 0, null, type, source, Event.NO_TIME, key.clock(), Fields.of(fields));
    }
}
