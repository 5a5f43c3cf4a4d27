package io.meerkat.engine.rule;

import io.meerkat.engine.context.RuleFrame;
import io.meerkat.engine.guard.Guard;
import io.meerkat.model.expression.Expr;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs one rule over its keys, as in BoboCEP. The caller has put the events in order, fires every deadline before an event
 * of the same or a later time, and shows the handler only the events that its guards or its states ask for. All times are
 * on the key's clock.
 */
public abstract class RuleHandler<S extends KeyState> {
    /** No less than a new state weighs, with its first run or its alarm. */
    private static final int NEW_STATE_BYTES = 128;

    protected final Rule rule;

    /** The visit in which it was last shown something, since several guards and a state may all ask for one event. */
    private long visit;

    protected RuleHandler(Rule rule) {
        this.rule = rule;
    }

    public final Rule rule() {
        return rule;
    }

    /** One of these must hold for an event of the type to start anything. */
    public abstract List<Guard> startGuards(String type);

    /** One of these must hold for an event of the type to matter to a state with {@code GUARDED_EVENTS}. */
    public List<Guard> laterGuards(String type) {
        return List.of();
    }

    /** What could start something but is unknown on the key's last values, with the rule's frame left on those. */
    public @Nullable Expr unknownCondition(Key key) {
        return null;
    }

    /** True the first time that it is asked with this number. */
    public final boolean beginVisit(long number) {
        boolean first = visit != number;
        visit = number;
        return first;
    }

    /** Whether the key has sent something since the rule was created, or is expected, and has not been retired since. */
    public final boolean tracks(Key key) {
        S state = state(key);
        return state != null ? !state.retired : key.lastOrdinal() >= rule.createdOrdinal();
    }

    /** Shows it the key's last event, which has just come. {@code frame} is on that, and may be left with any binding. */
    public final void process(Key key, RuleFrame frame) {
        S state = state(key);
        if (state != null && state.retired) {
            detach(key, state);
            state = null;
        }
        if (rule.isRunning()) {
            refresh(key, onEvent(key, state, frame));
        }
    }

    /** Fires its state's deadline. Time is known to run on at least to {@code horizon}. */
    public final void fireDeadline(Key key, long time, long horizon) {
        change(key, state -> onDeadline(key, state, time, horizon));
    }

    /** Tells its state for the key, if it has one, that time has not passed as usual. */
    public final void adjust(Key key, Adjustment adjustment) {
        change(key, state -> onAdjustment(key, state, adjustment));
    }

    /** Works out again what its state waits for, after a change to the rule's mutes or the key's input. */
    public final void refresh(Key key) {
        refresh(key, state(key));
    }

    /** Halts the key's runs, clears its alarm and drops its state. */
    public final void drop(Key key, String reason) {
        S state = state(key);
        if (state != null) {
            end(key, state, reason);
            detach(key, state);
        }
    }

    /** Makes it stop knowing a key, for which it has no state. */
    public final void retire(Key key) {
        S state = attach(key, newState());
        state.retired = true;
        refresh(key, state);
    }

    /** Takes a key's state over from the rule's last version, which had the same form, types and steps. */
    @SuppressWarnings("unchecked") // The same form has the same kind of state.
    public final void takeOverState(RuleHandler<?> before, Key from, Key to) {
        S state = (S) before.state(from);
        if (state != null) {
            ((RuleHandler<S>) before).detach(from, state);
            attach(to, state);
            onAdjustment(to, state, new Adjustment.RuleChanged(before.rule.definition()));
            refresh(to, state);
        }
    }

    /** Gives a key a state that has come from a snapshot. */
    @SuppressWarnings("unchecked") // It was made by newState.
    public final void restore(Key key, KeyState state) {
        refresh(key, attach(key, (S) state));
    }

    @SuppressWarnings("unchecked") // Only this rule's handlers add a state under its number.
    public final @Nullable S state(Key key) {
        return (S) key.stateOf(rule);
    }

    public abstract S newState();

    /** Returns the key's state, which it may have {@link #attach attached}. */
    protected abstract @Nullable S onEvent(Key key, @Nullable S state, RuleFrame frame);

    protected abstract void onDeadline(Key key, S state, long time, long horizon);

    protected abstract void onAdjustment(Key key, S state, Adjustment adjustment);

    protected abstract void end(Key key, S state, String reason);

    protected abstract KeyState.Interest interest(S state);

    /** {@link Key#NEVER} if it has none. */
    protected abstract long deadline(Key key, S state);

    /** Enters a state in the handler's totals with 1, or takes it out with -1. */
    protected abstract void count(Key key, S state, int change);

    protected final S attach(Key key, S state) {
        state.handler = this;
        state.ruleOrdinal = rule.createdOrdinal();
        key.add(state);
        count(key, state, 1);
        rule.context().meter().grew(NEW_STATE_BYTES);
        return state;
    }

    protected final void change(Key key, Consumer<S> change) {
        S state = state(key);
        if (state != null && !state.retired) {
            change.accept(state);
            refresh(key, state);
        }
    }

    protected final void refresh(Key key, @Nullable S state) {
        if (state == null) {
            return;
        }
        if (state.retired || !rule.isRunning()) {
            key.updateInterest(
                    state, state.retired ? KeyState.Interest.EVERY_EVENT : KeyState.Interest.NO_EVENT, Key.NEVER);
            return;
        }
        KeyState.Interest interest = interest(state);
        if (interest == KeyState.Interest.ENDED) {
            detach(key, state);
        } else {
            key.updateInterest(state, interest, deadline(key, state));
        }
    }

    private void detach(Key key, S state) {
        count(key, state, -1);
        key.remove(state);
    }
}
