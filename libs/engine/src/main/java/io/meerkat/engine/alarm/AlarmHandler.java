package io.meerkat.engine.alarm;

import static java.util.Objects.requireNonNull;

import io.meerkat.engine.context.KeptEvent;
import io.meerkat.engine.context.RuleFrame;
import io.meerkat.engine.rule.Adjustment;
import io.meerkat.engine.rule.Conclusion;
import io.meerkat.engine.rule.Decision;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rule.KeyState;
import io.meerkat.engine.rule.Rule;
import io.meerkat.engine.rule.RuleCounts;
import io.meerkat.engine.rule.RuleHandler;
import io.meerkat.engine.rule.ValueText;
import io.meerkat.messages.AlarmNotice;
import io.meerkat.messages.routing.Quiet;
import io.meerkat.model.Digest;
import io.meerkat.model.definition.RuleDefinition;
import io.meerkat.model.definition.Schedule;
import io.meerkat.model.event.Acknowledgement;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.event.CompositeEvent.State;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.ExcursionSummary;
import io.meerkat.model.event.Fields;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Runs the life cycle of an alarm: hold, raise, remind, acknowledge and clear. A subclass says since when the alarm's
 * condition, or its clear condition, has held. In the terms of alarm management, the hold ({@code for}) is an on-delay
 * and {@code clearFor} is an off-delay.
 */
public abstract class AlarmHandler extends RuleHandler<AlarmState> {
    static final long KEPT_AFTER_CLEAR = Duration.ofMinutes(10).toMillis();

    /**
     * A key's clock can jump by years when its device is set. In a longer jump than this, only the last repeats are
     * given.
     */
    private static final long MAX_CLOCK_JUMP = Duration.ofDays(31).toMillis();

    private static final long MAX_REMINDERS_AT_ONCE = 10_000;
    private static final int SHORT_MESSAGE = 200;

    private final long clearMillis;
    private final long remindMillis;
    private final ActiveAlarms active;

    AlarmHandler(Rule rule, Duration clearFor) {
        super(rule);
        Duration remind = rule.definition().remind();
        this.active = new ActiveAlarms(rule);
        this.clearMillis = clearFor.toMillis();
        this.remindMillis = remind == null ? 0 : remind.toMillis();
    }

    public List<String> alarmIds() {
        return active.ids();
    }

    NavigableSet<AlarmPlace> placesByAge() {
        return active.byAge(key -> requireNonNull(state(key)).raisedAt);
    }

    /** Must be called when the time of an active alarm changes. */
    void forgetOrder() {
        active.forgetOrder();
    }

    /** Returns one of this rule's alarms, if it is active. */
    public Optional<Alarm> findAlarm(String alarmId) {
        return Optional.ofNullable(active.find(alarmId)).map(key -> alarm(key, requireNonNull(state(key))));
    }

    public int activeAlarms() {
        return active.keys().size();
    }

    /** Returns the key of one of this rule's active alarms, or null if the id is no such alarm's. */
    public final @Nullable Key keyOf(String alarmId) {
        return active.find(alarmId);
    }

    /** Returns the ids of the active alarms whose keys have these values in these key fields or columns. */
    public final Set<String> alarmsHaving(List<String> fields, List<String> values) {
        return active.having(fields, values);
    }

    /** Records an answer to the key's active alarm, which stops its reminders. */
    public final void acknowledge(Key key, String command, Acknowledgement answer) {
        change(key, state -> {
            if (state.acknowledgement == null || answer.addsTo(state.acknowledgement)) {
                long before = state.alarmBytes();
                state.acknowledgement = answer;
                rule.context().meter().grew(Math.max(0, state.alarmBytes() - before));
                // The command's id sets apart two answers that come in the same millisecond.
                emit(key, state, State.ACKNOWLEDGED, key.clock(), null, command);
            }
        });
        tellRoutes(key);
    }

    /** Returns the rule that keeps the key's active alarm quiet, if any does. */
    public final @Nullable String inhibitedBy(Key key) {
        return requireNonNull(state(key)).inhibitedBy;
    }

    /** Has a rule keep the key's active alarm quiet, or with a null lets it be heard. */
    public final void inhibit(Key key, @Nullable String inhibitor) {
        change(key, state -> {
            state.inhibitedBy = inhibitor;
            skipMissedReminders(key, state);
        });
        tellQuiet(key);
    }

    /**
     * Tells the routes and the sinks whether the key's alarm is {@link #quiet quiet}, if it has one. Call it whenever a
     * mute or an inhibition may have changed. Telling the same twice does no harm.
     */
    public final void tellQuiet(Key key) {
        tellRoutes(key);
        tellSinks(key);
    }

    /** As {@link #tellQuiet(Key)}, for some of the active alarms. */
    public final void tellQuiet(Predicate<Key> which) {
        active.inOrder().filter(which).forEach(this::tellQuiet);
    }

    /** Tells the routes of every active alarm whether it is quiet. */
    public final void restateToRoutes() {
        active.inOrder().forEach(this::tellRoutes);
    }

    /** Tells the sinks of every active alarm whether it is quiet. */
    public final void restateToSinks() {
        active.inOrder().forEach(this::tellSinks);
    }

    private void tellRoutes(Key key) {
        AlarmState state = state(key);
        if (state != null && state.alarmId != null) {
            rule.context().routes().tellQuiet(rule, key, state.alarmId, quiet(key, state));
        }
    }

    /** A backtest has no sinks. */
    private void tellSinks(Key key) {
        AlarmState state = state(key);
        if (state != null && state.alarmId != null && rule.context().isLive()) {
            AlarmNotice notice = rule.isMuted(key)
                    ? AlarmNotice.MUTED
                    : state.inhibitedBy != null ? AlarmNotice.INHIBITED : AlarmNotice.HEARD;
            rule.context()
                    .decide(new Decision.Noticed(
                            rule.name(),
                            rule.display(key),
                            state.alarmId,
                            notice,
                            rule.context().detectedAt()));
        }
    }

    /** Tells a new or changed route of the active alarms, each with its key's present reading. */
    public final void tellStanding(String route) {
        active.inOrder().forEach(key -> {
            AlarmState state = requireNonNull(state(key));
            rule.context().routes().tellStanding(route, standingRaise(key, state), quiet(key, state));
        });
    }

    /** Returns the raise of an active alarm, with its key's present reading. An overview has only the shard's message. */
    final CompositeEvent standingRaise(Key key, AlarmState state) {
        String id = requireNonNull(state.alarmId);
        KeptEvent reading = reading(key, key.clock());
        frameOn(reading, key, key.clock());
        var conclusion = new Conclusion(id, State.RAISED, state.raisedAt, steps(reading, key, key.clock()), id, null);
        CompositeEvent raise = rule.composites().build(key, conclusion);
        return state.holders == null ? raise : raise.withMessage(state.message);
    }

    /** Returns why routes must not escalate the key's alarm, or null if they may. */
    final @Nullable Quiet quiet(Key key, AlarmState state) {
        if (rule.isMuted(key)) {
            return Quiet.MUTED;
        }
        if (state.inhibitedBy != null) {
            return Quiet.INHIBITED;
        }
        return state.acknowledgement != null ? Quiet.ACKNOWLEDGED : null;
    }

    @Override
    public final AlarmState newState() {
        return new AlarmState();
    }

    /** Sets {@code holdingSince} and {@code clearingSince} for a time at which the schedule is open. */
    abstract void evaluate(AlarmState state, RuleFrame frame, long time);

    /**
     * Sets {@code holdingSince} and {@code scheduleClosed} while the schedule is closed. Any alarm is cleared
     * afterwards.
     */
    abstract void evaluateWhileClosed(AlarmState state, RuleFrame frame, long time);

    /** Returns how long the condition must hold before the alarm is raised. */
    abstract long holdMillis(Key key);

    /** Returns the event that the key's alarm is about, or null if the key has sent none. */
    abstract @Nullable KeptEvent reading(Key key, long time);

    /** Returns the reading as a composite event lists it. */
    Event withCarriedFields(Event reading, Key key, long time) {
        return reading;
    }

    /** Returns what a raise should say besides the rule's message, if anything. */
    @Nullable
    String raiseReason(Key key) {
        return null;
    }

    /** Attaches a state to a key that has none. Returns null if the site's budget has no room for it. */
    final @Nullable AlarmState tryAttach(Key key) {
        if (rule.hasRoom()) {
            return attach(key, new AlarmState());
        }
        rule.refuseAlarm();
        key.markRefused();
        return null;
    }

    /** Returns the key's state, which is new if the rule had none or had retired the key. An alarm needs no room. */
    final AlarmState ensureState(Key key) {
        if (!tracks(key)) {
            drop(key, "");
        }
        AlarmState state = state(key);
        return state != null ? state : attach(key, newState());
    }

    /** Evaluates the key on a frame, and raises or clears its alarm if that is then due. */
    final void update(Key key, AlarmState state, RuleFrame frame, long time) {
        // An alarm that can be inhibited is raised by its deadline, which comes once every rule has seen the event.
        update(key, state, frame, time, rule.definition().inhibitedBy().isEmpty());
    }

    private void update(Key key, AlarmState state, RuleFrame frame, long time, boolean mayRaise) {
        if (state.holders != null) {
            return;
        }
        // An event from just before the schedule closed must not raise again an alarm that the closing has cleared.
        long at = Math.max(time, state.lastOutput);
        Schedule schedule = rule.definition().active();
        state.scheduleChange = schedule == null ? Key.NEVER : schedule.nextCheck(at);
        if (!rule.isActiveAt(at)) {
            evaluateWhileClosed(state, frame, time);
            clear(key, state, time, "the schedule closed");
        } else {
            state.scheduleClosed = false;
            evaluate(state, frame, time);
            if (clearsAt(state) <= time) {
                clear(key, state, time, null);
            } else if (raisesAt(key, state) <= time && mayRaise) {
                raise(key, state, time, raiseReason(key));
            } else if (raisesAt(key, state) <= time) {
                state.suppressUntil(time);
            }
        }
        if (!state.pinsKey() && state.neededUntil() <= time) {
            state.releaseRetention();
        }
    }

    /**
     * Points the rule's frame at a reading. Without one it uses a placeholder, so that a message can name the key's
     * fields.
     */
    final RuleFrame frameOn(@Nullable KeptEvent reading, Key key, long time) {
        return rule.frame()
                .on(reading != null ? reading : new KeptEvent(placeholderEvent(key), key.clock(), true), key, time);
    }

    final void clear(Key key, AlarmState state, long time, @Nullable String reason) {
        if (state.isActive()) {
            emit(key, state, State.CLEARED, time, reason, null);
            deactivate(key, state);
        }
    }

    final void deactivate(Key key, AlarmState state) {
        count(key, state, -1);
        state.alarmId = null;
        state.message = "";
        state.acknowledgement = null;
        state.inhibitedBy = null;
        state.heldBackBy = null;
        rule.context().inhibition().alarmChanged(rule, key);
        state.clearingSince = Key.NEVER;
        state.keptUntil = state.lastOutput + KEPT_AFTER_CLEAR;
    }

    @Override
    protected void onAdjustment(Key key, AlarmState state, Adjustment adjustment) {
        RuleDefinition before =
                adjustment instanceof Adjustment.RuleChanged revised ? revised.before() : rule.definition();
        if (adjustment instanceof Adjustment.Unmuted) {
            // A raise that fell due during the mute takes the time at which the mute ended.
            state.suppressUntil(key.clock());
            tellQuiet(key);
        }
        // Reminders missed in a gap or a mute become one, and a changed interval gives none for the past.
        if (adjustment instanceof Adjustment.ListeningGap
                || adjustment instanceof Adjustment.Unmuted
                || !Objects.equals(before.remind(), rule.definition().remind())) {
            skipMissedReminders(key, state);
        }
        // A schedule is tied to the time of day, so its next change is computed again rather than moved.
        if ((adjustment instanceof Adjustment.ClockSet && state.scheduleChange != Key.NEVER)
                || !Objects.equals(before.active(), rule.definition().active())) {
            state.scheduleChange = key.clock();
        }
    }

    private void skipMissedReminders(Key key, AlarmState state) {
        state.remindedAt = Math.max(state.remindedAt, key.clock() - (state.heldBackBy == null ? remindMillis : 0));
    }

    @Override
    protected final KeyState.Interest interest(AlarmState state) {
        if (state.pinsKey()) {
            return KeyState.Interest.EVERY_EVENT;
        }
        return state.neededUntil() == Key.LONG_AGO ? KeyState.Interest.ENDED : KeyState.Interest.NO_EVENT;
    }

    @Override
    protected final long deadline(Key key, AlarmState state) {
        if (state.holders != null) {
            return Key.NEVER;
        }
        if (!state.pinsKey()) {
            return state.neededUntil();
        }
        long change = state.isActive() ? Math.min(clearsAt(state), remindsAt(key, state)) : raisesAt(key, state);
        return Math.min(change, state.scheduleChange);
    }

    @Override
    protected final void onDeadline(Key key, AlarmState state, long time, long horizon) {
        if (!state.pinsKey()) {
            state.releaseRetention();
            return;
        }
        letInhibitorsGoFirst(key, time, horizon);
        update(key, state, frameOn(reading(key, time), key, time), time, true);
        boolean jumps = horizon - time > MAX_CLOCK_JUMP;
        if (jumps && !rule.isActiveAt(time)) {
            state.scheduleChange = horizon - Duration.ofDays(1).toMillis();
        }
        if (state.heldBackBy != null && remindsAt(key, state) <= time) {
            emit(key, state, State.REMINDER, time, "no longer inhibited by " + state.heldBackBy, null);
            state.heldBackBy = null;
            state.remindedAt = time;
        } else if (remindsAt(key, state) <= time) {
            long missed = (horizon - time) / remindMillis;
            state.remindedAt = missed > (jumps ? 1 : MAX_REMINDERS_AT_ONCE) ? time + (missed - 1) * remindMillis : time;
            if (missed == 0 || rule.context().mayGiveOverdueReminder()) {
                emit(key, state, State.REMINDER, time, null, null);
            } else {
                state.remindedAt = time + (missed - 1) * remindMillis;
                rule.counts().add(RuleCounts.Of.POSTPONED, 1);
            }
        }
    }

    /** Of two holds of one key that end together, such as a warning's and a critical one's, the inhibitor's ends first. */
    private void letInhibitorsGoFirst(Key key, long time, long horizon) {
        if (!rule.definition().inhibitedBy().isEmpty()) {
            List<String> inhibitors = rule.definition().inhibitors();
            for (KeyState other : key.states()) {
                if (other.deadline() <= time
                        && inhibitors.contains(other.handler().rule().name())) {
                    other.handler().fireDeadline(key, time, horizon);
                }
            }
        }
    }

    @Override
    protected final void end(Key key, AlarmState state, String reason) {
        if (state.holders != null && state.holders.isEmpty()) {
            // The overview leaves actions to the shards, but none is left to switch this alarm's pump off.
            state.withoutActions = false;
        }
        clear(key, state, key.clock(), reason);
    }

    @Override
    protected final void count(Key key, AlarmState state, int change) {
        if (state.alarmId != null && change > 0) {
            active.add(state.alarmId, key, state.raisedAt);
        } else if (state.alarmId != null) {
            active.remove(state.alarmId, key, state.raisedAt);
        }
    }

    final long raisesAt(Key key, AlarmState state) {
        boolean waits =
                state.isActive() || state.scheduleClosed || state.holdingSince == Key.NEVER || rule.isMuted(key);
        return waits ? Key.NEVER : Math.max(state.holdingSince + holdMillis(key), state.suppressedUntil());
    }

    final long clearsAt(AlarmState state) {
        return state.clearingSince == Key.NEVER ? Key.NEVER : state.clearingSince + clearMillis;
    }

    final long remindsAt(Key key, AlarmState state) {
        // An alarm whose raise was held back is announced by a reminder, as soon as nothing keeps it quiet.
        boolean owed = state.heldBackBy != null;
        boolean reminds = (owed || (remindMillis > 0 && state.acknowledgement == null))
                && state.isActive()
                && state.inhibitedBy == null
                && !rule.isMuted(key);
        return reminds ? state.remindedAt + (owed ? 0 : remindMillis) : Key.NEVER;
    }

    final Alarm alarm(Key key, AlarmState state) {
        String id = requireNonNull(state.alarmId);
        Map<String, String> fields = active.fieldsOf(id, key);
        ExcursionSummary excursion = state.excursion();
        return new Alarm(
                id,
                id,
                rule.name(),
                rule.display(key),
                rule.definition().output().severity(),
                state.message,
                Instant.ofEpochMilli(state.raisedAt),
                state.acknowledgement != null,
                rule.isMuted(key, fields),
                state.acknowledgement,
                state.inhibitedBy,
                fields,
                excursion.peak(),
                excursion.peakOf());
    }

    final void raise(Key key, AlarmState state, long time, @Nullable String reason) {
        state.raises++;
        state.acknowledgement = null;
        state.inhibitedBy = rule.context().inhibition().inhibitorOf(rule, key);
        state.heldBackBy = rule.context().actionsAllowed() && !state.withoutActions ? state.inhibitedBy : null;
        CompositeEvent raised = emit(key, state, State.RAISED, time, reason, null);
        state.alarmId = raised.id();
        // A hold that has begun is always raised, so when memory is short only the start of the message is kept.
        state.message = rule.hasRoom() ? raised.message() : ValueText.truncate(raised.message(), SHORT_MESSAGE);
        state.raisedAt = state.lastOutput;
        state.remindedAt = state.lastOutput;
        state.holdingSince = Key.NEVER;
        if (!rule.definition().cooldown().isZero()) {
            state.suppressUntil(state.raisedAt + rule.definition().cooldown().toMillis());
        }
        count(key, state, 1);
        rule.context().inhibition().alarmChanged(rule, key);
        rule.context().meter().grew(state.alarmBytes());
    }

    private CompositeEvent emit(
            Key key, AlarmState state, State transition, long time, @Nullable String reason, @Nullable String command) {
        state.lastOutput = Math.max(state.lastOutput, time);
        KeptEvent reading = reading(key, time);
        Digest digest = rule.composites().id(key, transition, state.lastOutput).add(state.raises);
        Map<String, List<Event>> steps = steps(reading, key, time);
        if (reading != null) {
            digest.add(reading.event().origin()).add(reading.event().sequence());
        }
        if (command != null) {
            digest.add(command);
        }
        String id = digest.toId();
        boolean clears = transition == State.CLEARED;
        boolean announces = transition == State.REMINDER && state.heldBackBy != null;
        frameOn(reading, key, time);
        boolean allowed = rule.context().actionsAllowed();
        rule.context().allowActions(allowed && !state.withoutActions);
        CompositeEvent composite = rule.composites()
                .fire(
                        key,
                        new Conclusion(
                                id,
                                transition,
                                state.lastOutput,
                                steps,
                                transition == State.RAISED ? id : state.alarmId,
                                reason,
                                clears ? state.excursion() : null,
                                clears || transition == State.ACKNOWLEDGED ? state.acknowledgement : null,
                                // A clear has something to undo unless its raise was held back to the end.
                                clears ? state.heldBackBy : state.inhibitedBy),
                        announces ? State.RAISED : transition);
        if (clears) {
            rule.context().routes().tellCleared(composite, requireNonNull(state.alarmId), activeAlarms() <= 1);
        } else if (transition == State.RAISED && rule.context().actionsAllowed()) {
            rule.context().routes().tellNew(composite, quiet(key, state));
        }
        rule.context().allowActions(allowed);
        return composite;
    }

    private Map<String, List<Event>> steps(@Nullable KeptEvent reading, Key key, long time) {
        return reading == null ? Map.of() : Map.of("reading", List.of(withCarriedFields(reading.event(), key, time)));
    }

    private Event placeholderEvent(Key key) {
        Map<String, String> fields = rule.definition().per().fieldsOf(key.id());
        String type = rule.definition().form().types().get(0);
        String source = fields.getOrDefault("source", rule.display(key));
        Map<String, Object> data = new LinkedHashMap<>(fields);
        data.putAll(rule.columnsOf(key));
        return new Event("", 0, null, type, source, Event.NO_TIME, key.clock(), Fields.of(data));
    }
}
