package io.meerkat.engine.alarm;

import static java.util.Objects.requireNonNull;

import io.meerkat.engine.budget.Census;
import io.meerkat.engine.budget.Weights;
import io.meerkat.engine.rule.Abridger;
import io.meerkat.engine.rule.Conclusion;
import io.meerkat.engine.rule.Counts;
import io.meerkat.engine.rule.Explanation;
import io.meerkat.engine.rule.Handler;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rule.Rule;
import io.meerkat.engine.rule.RuleFrame;
import io.meerkat.engine.store.SnapshotReader;
import io.meerkat.engine.store.SnapshotWriter;
import io.meerkat.model.Digest;
import io.meerkat.model.definition.RuleDefinition;
import io.meerkat.model.definition.Schedule;
import io.meerkat.model.event.CompositeEvent.State;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.Fields;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The life of an alarm. A subclass says since when its cause, or its remedy, has held; this class does the rest. */
public abstract class AlarmHandler extends Handler<Watch> {
    /** A key's clock can leap years when its device is set. Of what repeats in such a leap, only the end is given. */
    private static final long LONGEST_LEAP = Duration.ofDays(31).toMillis();

    private static final long MOST_REMINDERS_AT_ONCE = 10_000;

    /** How long a raise waits if its cause has no room for it, and if active alarms have none. */
    private static final long NEXT_ROUND = 1_000;

    private static final long NEXT_TRY = 10_000;

    /** What an alarm keeps from being shed besides its state and texts: its key, its id and a light reading. */
    private static final int ALARM_BYTES = 450;

    private final long holdMillis;
    private final long clearMillis;
    private final long remindMillis;
    private final Map<String, Key> active = new HashMap<>();

    AlarmHandler(Rule rule, Duration hold, Duration clearFor) {
        super(rule, Watch.class, true);
        Duration remind = rule.definition().remind();
        this.holdMillis = hold.toMillis();
        this.clearMillis = clearFor.toMillis();
        this.remindMillis = remind == null ? 0 : remind.toMillis();
    }

    /** In no particular order. */
    public Stream<Alarm> alarms() {
        return active.values().stream().map(key -> alarm(key, ensureState(key)));
    }

    public int activeAlarms() {
        return active.size();
    }

    /** Stops the reminders of an alarm, if it is one of this rule's. */
    public boolean acknowledge(String alarmId) {
        Key key = active.get(alarmId);
        if (key != null) {
            ensureState(key).acknowledged = true;
        }
        return key != null;
    }

    /** Sets {@code holdingSince} and {@code clearingSince} for a time at which the schedule is open. */
    abstract void judge(Watch watch, long time);

    /** Sets {@code holdingSince} for a time at which it is closed, before any alarm is cleared. */
    abstract void judgeClosed(Watch watch, long time);

    /** Says how the cause stands, with the rule's frame on the newest reading. False if it no longer holds. */
    abstract boolean explainCause(Key key, Watch watch, Explanation explanation);

    /** Whether the cause cannot be known for now, so that nothing is raised. */
    boolean isOnHold(Key key) {
        return false;
    }

    /** When to judge again with no event. */
    long nextJudgement(Watch watch) {
        return Key.NEVER;
    }

    /** Judges the key with the rule's frame as it stands, and gives whatever is then due. */
    final void evaluate(Key key, Watch watch, long time) {
        evaluate(key, watch, time, time);
    }

    private void evaluate(Key key, Watch watch, long time, long horizon) {
        // An event from just before a closing that has already fired must not raise the alarm again.
        long at = Math.max(time, watch.lastOutput);
        Schedule schedule = rule.definition().active();
        watch.scheduleChange = schedule == null ? Key.NEVER : schedule.nextChange(at);
        watch.closed = !rule.isActiveAt(at);
        if (watch.closed) {
            judgeClosed(watch, time);
            clear(key, watch, time, "the schedule closed");
            return;
        }
        judge(watch, time);
        if (clearsAt(watch) <= time) {
            clear(key, watch, time, null);
        } else if (raisesAt(key, watch) <= time) {
            raise(key, watch, time, horizon);
        }
    }

    final RuleFrame revisit(Key key, Watch watch) {
        Event reading = watch.reading != null ? watch.reading : standIn(key);
        return rule.frame().revisit(reading, watch.reading != null ? watch.readingTime : key.clock(), watch);
    }

    final void clear(Key key, Watch watch, long time, @Nullable String reason) {
        if (watch.isActive()) {
            give(key, watch, State.CLEARED, time, reason);
            released(key, watch);
            watch.alarmId = null;
            watch.message = "";
            watch.clearingSince = Key.NEVER;
        }
    }

    /** Reminders that fell into the gap become one. */
    @Override
    public void onGap(Key key, long millis) {
        onDelayed(key);
    }

    @Override
    public final void onDelayed(Key key) {
        Watch watch = state(key);
        if (watch != null) {
            watch.remindedAt = Math.max(watch.remindedAt, key.clock() - remindMillis);
        }
    }

    /** A schedule is tied to the time of day, so it is looked at again rather than moved. */
    @Override
    public final void onShift(Key key) {
        Watch watch = state(key);
        if (watch != null && watch.scheduleChange != Key.NEVER) {
            watch.scheduleChange = key.clock();
        }
    }

    /** What was due during the mute is due now. */
    @Override
    public final void onUnmute(Key key) {
        Watch watch = state(key);
        if (watch != null) {
            watch.keepQuietUntil(key.clock());
            watch.remindedAt = Math.max(watch.remindedAt, key.clock() - remindMillis);
        }
    }

    @Override
    public final boolean isWaiting(Key key) {
        Watch watch = state(key);
        return watch != null && watch.holdingSince != Key.NEVER;
    }

    @Override
    public final void explain(Key key, Explanation explanation) {
        Watch watch = state(key);
        if (watch == null) {
            explanation.say("no event has arrived for this key since the rule was registered");
            return;
        }
        revisit(key, watch);
        boolean causeHolds = explainCause(key, watch, explanation);
        if (watch.isActive()) {
            explanation.detail("alarm", alarm(key, watch).toDocument());
            explanation.say(
                    "raised at " + explanation.time(watch.raisedAt) + (watch.acknowledged ? " and acknowledged" : ""));
        }
        long raise = causeHolds ? raisesAt(key, watch) : Key.NEVER;
        if (raise != Key.NEVER && raise >= watch.scheduleChange) {
            explanation.say(
                    "the schedule closes at " + explanation.time(watch.scheduleChange) + ", before it can raise");
        } else if (raise != Key.NEVER) {
            String why =
                    rule.definition().cooldown().isZero() ? ", if the budget has room" : ", when the cooldown ends";
            boolean delayed = raise > watch.holdingSince + holdMillis;
            explanation.say("raises at " + explanation.time(raise) + (delayed ? why : ""));
        }
        if (clearsAt(watch) != Key.NEVER) {
            explanation.say("clears at " + explanation.time(clearsAt(watch)));
        } else if (remindsAt(key, watch) != Key.NEVER) {
            explanation.say("reminds at " + explanation.time(remindsAt(key, watch)));
        }
    }

    @Override
    protected final Watch newState() {
        return new Watch();
    }

    @Override
    protected final long ownBytes() {
        return Watch.BYTES;
    }

    @Override
    protected final void weigh(Watch watch, Census.Account account) {
        account.add(watch.reading);
        account.add(watch.alarmBytes());
    }

    @Override
    protected final void lighten(Key key, Watch watch, Abridger abridger) {
        watch.reading = abridger.abridge(watch.reading);
    }

    @Override
    protected final long deadline(Key key, Watch watch) {
        long change = watch.isActive() ? Math.min(clearsAt(watch), remindsAt(key, watch)) : raisesAt(key, watch);
        return Math.min(change, Math.min(watch.scheduleChange, nextJudgement(watch)));
    }

    @Override
    protected final void onDeadline(Key key, Watch watch, long time, long horizon) {
        revisit(key, watch);
        evaluate(key, watch, time, horizon);
        boolean leaps = horizon - time > LONGEST_LEAP;
        if (leaps && !rule.isActiveAt(time)) {
            watch.scheduleChange = horizon - Duration.ofDays(1).toMillis();
        }
        if (remindsAt(key, watch) <= time) {
            long missed = (horizon - time) / remindMillis;
            watch.remindedAt =
                    missed > (leaps ? 1 : MOST_REMINDERS_AT_ONCE) ? time + (missed - 1) * remindMillis : time;
            if (rule.share().isRefused(true) || give(key, watch, State.REMINDER, time, null) == null) {
                watch.remindedAt = Math.max(watch.remindedAt, horizon + NEXT_ROUND - remindMillis);
                rule.counts().add(Counts.Of.POSTPONED, 1);
            }
        }
    }

    @Override
    protected final void end(Key key, Watch watch, String reason) {
        clear(key, watch, key.clock(), reason);
    }

    @Override
    protected final void adopted(Key key, Watch watch) {
        if (watch.alarmId != null) {
            active.put(watch.alarmId, key);
            key.countAlarms(1);
            rule.share().holdAlarm(pinned(key, watch.message));
            rule.moment().meter().grew(watch.alarmBytes());
        }
    }

    /** A new schedule must be looked at now, and a new interval does not give the reminders that it would have. */
    @Override
    protected final void revised(Key key, Watch watch, RuleDefinition before) {
        if (!Objects.equals(before.active(), rule.definition().active())) {
            watch.scheduleChange = key.clock();
        }
        if (!Objects.equals(before.remind(), rule.definition().remind())) {
            watch.remindedAt = Math.max(watch.remindedAt, key.clock() - remindMillis);
        }
    }

    @Override
    protected final void released(Key key, Watch watch) {
        if (watch.alarmId != null) {
            active.remove(watch.alarmId);
            key.countAlarms(-1);
            rule.share().holdAlarm(-pinned(key, watch.message));
        }
    }

    @Override
    protected final void writeState(Watch watch, SnapshotWriter out) throws IOException {
        watch.write(out);
    }

    @Override
    protected final void readState(Watch watch, SnapshotReader in) throws IOException {
        watch.read(in);
    }

    private long raisesAt(Key key, Watch watch) {
        boolean waits = watch.isActive()
                || watch.closed
                || watch.holdingSince == Key.NEVER
                || rule.isMuted(key)
                || isOnHold(key);
        return waits ? Key.NEVER : Math.max(watch.holdingSince + holdMillis, watch.quietUntil());
    }

    private long clearsAt(Watch watch) {
        return watch.clearingSince == Key.NEVER ? Key.NEVER : watch.clearingSince + clearMillis;
    }

    Stream<Watch> watchOf(Key key) {
        return Stream.ofNullable(state(key));
    }

    private long remindsAt(Key key, Watch watch) {
        boolean reminds = remindMillis > 0 && watch.isActive() && !watch.acknowledged && !rule.isMuted(key);
        return reminds ? watch.remindedAt + remindMillis : Key.NEVER;
    }

    private long pinned(Key key, String message) {
        return ALARM_BYTES + emptyBytes() + Weights.ofText(key.id()) + Weights.ofText(message);
    }

    /** An alarm that finds no room stays due, and is raised once there is some if its cause still holds. */
    private void raise(Key key, Watch watch, long time, long horizon) {
        revisit(key, watch);
        String message = rule.share().isRefused(false) ? "" : rule.message(key, State.RAISED);
        boolean fits = rule.share().mayRaise(pinned(key, message));
        watch.raises++;
        watch.alarmId = fits && !rule.share().isRefused(false) ? give(key, watch, State.RAISED, time, null) : null;
        if (watch.alarmId == null) {
            watch.raises--;
            watch.keepQuietUntil(Math.max(horizon, key.clock()) + (fits ? NEXT_ROUND : NEXT_TRY));
            rule.counts().add(fits ? Counts.Of.POSTPONED : Counts.Of.REFUSED_ALARMS, 1);
            return;
        }
        watch.message = message;
        watch.raisedAt = watch.lastOutput;
        watch.remindedAt = watch.lastOutput;
        watch.acknowledged = false;
        watch.holdingSince = Key.NEVER;
        if (!rule.definition().cooldown().isZero()) {
            watch.keepQuietUntil(watch.raisedAt + rule.definition().cooldown().toMillis());
        }
        adopted(key, watch);
    }

    /** Gives a composite event and returns its id, which for a raise is the alarm's too. Null if there is no room. */
    private @Nullable String give(Key key, Watch watch, State state, long time, @Nullable String reason) {
        watch.lastOutput = Math.max(watch.lastOutput, time);
        Event reading = watch.reading;
        Digest digest = rule.identify(key, state, watch.lastOutput).add(watch.raises);
        String id = (reading == null ? digest : digest.add(reading.origin()).add(reading.sequence())).toId();
        Map<String, List<Event>> steps = reading == null ? Map.of() : Map.of("reading", List.of(reading));
        revisit(key, watch);
        boolean given = rule.fire(
                key,
                new Conclusion(id, state, watch.lastOutput, steps, state == State.RAISED ? id : watch.alarmId, reason));
        return given ? id : null;
    }

    /** Lets a message name the key's fields when the key has never sent anything. */
    private Event standIn(Key key) {
        Map<String, String> fields = rule.definition().per().fieldsOf(key.id());
        String type = rule.definition().form().types().get(0);
        return new Event(
                "",
                0,
                null,
                type,
                fields.getOrDefault("source", rule.display(key)),
                Event.NO_TIME,
                key.clock(),
                Fields.of(fields));
    }

    private Alarm alarm(Key key, Watch watch) {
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
}
