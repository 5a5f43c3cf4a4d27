package io.meerkat.engine.alarm;

import static java.util.Objects.requireNonNull;

import io.meerkat.engine.context.RuleFrame;
import io.meerkat.engine.rule.EvaluationContext;
import io.meerkat.engine.rule.Key;
import io.meerkat.model.event.Acknowledgement;
import io.meerkat.model.event.CompositeEvent;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One rule's alarm for one key, as shards pass it among themselves and as their overview mirrors it. The overview does not
 * judge a mirrored alarm: it follows the shards that hold it, and runs no actions for it.
 */
public record SharedAlarm(AlarmHandler handler, Key key) {
    public static final String MOVED = "the key has moved to another shard";
    private static final String CLEARED_ELSEWHERE = "it has cleared at another shard";
    private static final String CLEARED_ALREADY = "it had cleared before it was taken over";
    private static final String TAKEN_OVER = "taken over from another shard";

    public boolean isActive() {
        return active() != null;
    }

    /** Returns the raise of the active alarm, with its key's present reading. */
    public CompositeEvent raise() {
        AlarmState state = requireNonNull(active());
        return handler.standingRaise(key, state).withInhibitor(state.heldBackBy);
    }

    /** Returns whether an alarm of this key has cleared here in the last few minutes. */
    public boolean hasJustCleared() {
        AlarmState state = handler.state(key);
        return state != null && state.keptUntil != Key.LONG_AGO;
    }

    /** Describes the active alarm for the shard that is to take it over. */
    public Handover handover(@Nullable Long claimedAt) {
        AlarmState state = requireNonNull(active());
        long activeMillis = Math.max(0, key.clock() - state.raisedAt);
        return new Handover(
                handler.rule().name(), key.id(), activeMillis, state.acknowledgement, state.heldBackBy, claimedAt);
    }

    /** Raises an alarm that was active elsewhere, unless it is active here. The caller keeps its actions from running again. */
    public void takeOver(Handover handover) {
        AlarmState state = handler.ensureState(key);
        if (!state.isActive()) {
            handler.raise(key, state, key.clock(), TAKEN_OVER);
            state.raisedAt -= handover.activeMillis();
            handler.forgetOrder();
            state.heldBackBy = handover.heldBackBy();
        } else if (handover.heldBackBy() == null) {
            // The raise's actions have run elsewhere, so the clear has something to undo.
            state.heldBackBy = null;
        }
        if (state.acknowledgement == null) {
            state.acknowledgement = handover.acknowledgement();
        }
        handler.refresh(key);
    }

    /** Judges an alarm that was taken over by what the key has sent here, most recently {@code quietMillis} ago. */
    public void judge(Handover handover, long quietMillis) {
        AlarmState state = requireNonNull(active());
        RuleFrame frame = handler.frameOn(handler.reading(key, key.clock()), key, key.clock());
        if (!(handler instanceof SilenceHandler silence)) {
            handler.update(key, state, frame, key.clock());
        } else if (quietMillis < handover.activeMillis() + silence.silentMillis) {
            silence.onEvent(key, state, frame);
        }
        handler.refresh(key);
    }

    /** Ends a condition's alarm that was raised before another shard cleared it. That shard has run the actions. */
    public void clearedElsewhere(long time) {
        AlarmState state = active();
        if (state != null && handler instanceof ConditionHandler && state.raisedAt < time) {
            state.withoutActions = true;
            handler.clear(key, state, key.clock(), CLEARED_ELSEWHERE);
            state.withoutActions = false;
            startOver(state, key.lastTime() > time);
        }
    }

    /** Ends a condition's alarm that was taken over although it had cleared here, so that the overview hears of that. */
    public void clearAgain() {
        AlarmState state = requireNonNull(active());
        if (handler instanceof ConditionHandler) {
            handler.clear(key, state, key.clock(), CLEARED_ALREADY);
            startOver(state, true);
        }
    }

    private void startOver(AlarmState state, boolean readingCounts) {
        if (readingCounts) {
            handler.update(
                    key, state, handler.frameOn(handler.reading(key, key.clock()), key, key.clock()), key.clock());
        }
        handler.refresh(key);
    }

    /** Records an answer that was given at another site. */
    public void acknowledge(CompositeEvent answer) {
        if (isActive()) {
            handler.acknowledge(key, answer.id(), requireNonNull(answer.acknowledgement()));
        }
    }

    public boolean isMirrored() {
        AlarmState state = handler.state(key);
        return state != null && state.holders != null;
    }

    /** Returns whether the alarm is active at the overview, while no shard is known to hold it. */
    public boolean lacksHolder() {
        AlarmState state = active();
        return state != null && state.holders != null && state.holders.isEmpty();
    }

    /** Returns whether the alarm is active, and its raise's actions have run. */
    public boolean hasActed() {
        AlarmState state = active();
        return state != null && state.heldBackBy == null;
    }

    /** Leaves the key to the shards. An alarm that the overview has raised itself stays active until one of them clears it. */
    public void mirror() {
        mirroredState();
        handler.refresh(key);
    }

    /** Notes whether a shard holds the alarm, if that is active. */
    public void setHolder(String shard, boolean holds) {
        if (isActive() && (holds || isMirrored())) {
            AlarmState state = mirroredState();
            Stream<String> others = requireNonNull(state.holders).stream().filter(each -> !each.equals(shard));
            state.holders = (holds ? Stream.concat(others, Stream.of(shard)) : others).toList();
            handler.refresh(key);
        }
    }

    /** Follows a shard's raise, reminder or clear. However many shards hold the alarm, it is raised and cleared once. */
    public void follow(String shard, CompositeEvent event, boolean routed) {
        if (event.state() == CompositeEvent.State.RAISED) {
            if (!isActive()) {
                mirrorRaise(event, routed);
            } else if (event.inhibitedBy() == null) {
                requireNonNull(active()).heldBackBy = null;
            }
            setHolder(shard, true);
        } else if (event.state() == CompositeEvent.State.REMINDER && isActive()) {
            requireNonNull(active()).heldBackBy = null;
            repeat(event, null);
        } else if (event.state() == CompositeEvent.State.CLEARED) {
            setHolder(shard, false);
            if (lacksHolder()) {
                mirrorClear(event);
            }
        }
    }

    private void mirrorRaise(CompositeEvent event, boolean routed) {
        EvaluationContext context = handler.rule().context();
        AlarmState state = mirroredState();
        state.alarmId = requireNonNull(event.alarmId());
        state.message = event.message();
        state.raisedAt = event.time();
        state.lastOutput = event.time();
        state.inhibitedBy = context.inhibition().inhibitorOf(handler.rule(), key);
        state.heldBackBy = routed ? event.inhibitedBy() : null;
        handler.count(key, state, 1);
        context.inhibition().alarmChanged(handler.rule(), key);
        context.meter().grew(state.alarmBytes());
        // The inhibitor may be at another shard.
        repeat(event.withInhibitor(state.inhibitedBy), null);
        if (routed) {
            context.routes().tellNew(event, handler.quiet(key, state));
        }
    }

    private void mirrorClear(CompositeEvent event) {
        AlarmState state = requireNonNull(active());
        CompositeEvent clear = repeat(event, state.acknowledgement);
        handler.rule()
                .context()
                .routes()
                .tellCleared(clear, requireNonNull(state.alarmId), handler.activeAlarms() <= 1);
        handler.deactivate(key, state);
        // A silence is left to its shard for as long as that watches the key. Nothing else needs remembering.
        if (handler instanceof SilenceHandler) {
            handler.refresh(key);
        } else {
            handler.drop(key, "");
        }
    }

    /** Gives a shard's composite event under the id that the alarm has had here since its first raise. */
    private CompositeEvent repeat(CompositeEvent event, @Nullable Acknowledgement answer) {
        CompositeEvent own = event.ofAlarm(requireNonNull(active()).alarmId, answer);
        handler.rule().composites().repeat(key, own);
        return own;
    }

    private AlarmState mirroredState() {
        AlarmState state = handler.ensureState(key);
        if (state.holders == null) {
            state.holders = List.of();
            state.holdingSince = Key.NEVER;
            state.withoutActions = true;
        }
        return state;
    }

    private @Nullable AlarmState active() {
        AlarmState state = handler.state(key);
        return state != null && state.isActive() ? state : null;
    }
}
