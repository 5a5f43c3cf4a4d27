package io.meerkat.engine.rule;

import io.meerkat.engine.context.RuleFrame;
import io.meerkat.engine.guard.Guard;
import io.meerkat.model.expression.Expr;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs one rule over its keys, like a run handler in BoboCEP. There is a subclass for each form of rule, and {@code S}
 * is the state that it keeps for a key.
 *
 * <p>The caller puts the events in order, and fires every deadline before any event of the same or a later time. It
 * delivers only the events that pass one of the handler's guards, or that the key's state asks for. All times are on
 * the key's clock.
 */
public abstract class RuleHandler<S extends KeyState> {
    /** An upper bound on the size of a new state with its first run or its alarm. */
    private static final int NEW_STATE_BYTES = 128;

    protected final Rule rule;

    /**
     * The last visit in which it got an event. Several guards and a state may all ask for one event, which must come
     * once.
     */
    private long visit;

    protected RuleHandler(Rule rule) {
        this.rule = rule;
    }

    public final Rule rule() {
        return rule;
    }

    /** Returns the guards of which one must hold for an event of this type to start a run or a hold. */
    public abstract List<Guard> startGuards(String type);

    /**
     * Returns the guards of which one must hold for an event of this type to matter to a state with
     * {@code GUARDED_EVENTS}.
     */
    public List<Guard> laterGuards(String type) {
        return List.of();
    }

    /**
     * Returns the starting condition if it is unknown on the key's last values, and leaves the rule's frame on those
     * values.
     */
    public @Nullable Expr unknownCondition(Key key) {
        return null;
    }

    /** Returns true the first time that it is called with this visit's number. */
    public final boolean beginVisit(long number) {
        boolean first = visit != number;
        visit = number;
        return first;
    }

    /** Returns whether the key is expected or has sent an event since the rule was created, and is not retired. */
    public final boolean tracks(Key key) {
        S state = state(key);
        return state != null ? !state.retired : key.lastOrdinal() >= rule.createdOrdinal();
    }

    /**
     * Processes the event that the key has just received. {@code frame} points at that event, and the handler may
     * change the frame's binding.
     */
    public final void process(Key key, RuleFrame frame) {
        S state = state(key);
        if (state != null && state.retired) {
            detach(key, state);
            state = null;
            rule.context().sharding().onTracked(key);
        }
        if (rule.isRunning()) {
            refresh(key, onEvent(key, state, frame));
        }
    }

    /** Fires the deadline of the key's state. The caller knows that time will go on at least to {@code horizon}. */
    public final void fireDeadline(Key key, long time, long horizon) {
        change(key, state -> onDeadline(key, state, time, horizon));
    }

    /** Passes an adjustment to the key's state, if it has one. */
    public final void adjust(Key key, Adjustment adjustment) {
        change(key, state -> onAdjustment(key, state, adjustment));
    }

    /**
     * Recomputes which events and deadline the key's state waits for, after a change to the mutes or the key's input.
     */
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

    /** Makes the rule forget a key until its next event. The key must have no state for this rule. */
    public final void retire(Key key) {
        S state = attach(key, newState());
        state.retired = true;
        refresh(key, state);
    }

    /** Takes over a key's state from the rule's previous version, which had the same form, types and steps. */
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
    @SuppressWarnings("unchecked") // The state was made by this handler's newState.
    public final void restore(Key key, KeyState state) {
        refresh(key, attach(key, (S) state));
    }

    @SuppressWarnings("unchecked") // Only this rule's handlers add a state under the rule's ordinal.
    public final @Nullable S state(Key key) {
        return (S) key.stateOf(rule);
    }

    public abstract S newState();

    /** Handles an event, and returns the key's state. That may be a new one, which it has {@link #attach attached}. */
    protected abstract @Nullable S onEvent(Key key, @Nullable S state, RuleFrame frame);

    protected abstract void onDeadline(Key key, S state, long time, long horizon);

    protected abstract void onAdjustment(Key key, S state, Adjustment adjustment);

    protected abstract void end(Key key, S state, String reason);

    protected abstract KeyState.Interest interest(S state);

    /** Returns the state's next deadline, or {@link Key#NEVER} if it has none. */
    protected abstract long deadline(Key key, S state);

    /** Adds a state to the handler's totals if {@code change} is 1, and removes it if that is -1. */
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

    /** Returns the handlers of one class, in their order. */
    public static <H> Stream<H> only(Class<H> form, Collection<RuleHandler<?>> handlers) {
        return handlers.stream().filter(form::isInstance).map(form::cast);
    }
}
