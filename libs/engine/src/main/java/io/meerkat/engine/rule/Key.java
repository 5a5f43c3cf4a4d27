package io.meerkat.engine.rule;

import io.meerkat.engine.context.LastValues;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One key as the rules of a partition see it: its last values, and the states of those rules that have something under
 * way. A quiet rule has no state here.
 */
public abstract class Key extends LastValues {
    /** A time that never comes. */
    public static final long NEVER = Long.MAX_VALUE;

    /** A time before all others. */
    public static final long LONG_AGO = Long.MIN_VALUE;

    private static final KeyState[] NO_STATES = {};

    /** The ordinal of the last event that was matched for it. */
    protected long lastOrdinal = LONG_AGO;

    /** When it last showed a sign of life, on its own clock. */
    protected long silentSince;

    /** No deadline of this key is earlier. It is lowered at once but raised only when reached, which spares the timers. */
    protected long earliestDeadline = NEVER;

    /** Some rule has had no room for a hold on its last values. */
    protected boolean refused;

    /** In the order of their rules. */
    private KeyState[] states = NO_STATES;

    /** How many states want every event, and how many those that pass a guard. */
    private int unguardedStates;

    private int guardedStates;

    /** The time of its newest event plus the real time since that arrived, less any {@code lateness}. */
    public abstract long clock();

    /** Whether its times are the receiver's rather than a device's, and so must follow when the receiver's clock is set. */
    public abstract boolean isOnReceiverTime();

    /** Why its events cannot arrive, if the input that it last used is down or senders are being slowed. */
    public abstract @Nullable String outageReason();

    /** For how long that has been so since its last event, without an outage that is still going on. */
    public abstract long outageMillis();

    /** Moves a time, unless it stands for none. */
    public static long shifted(long time, long millis) {
        return time == NEVER || time == LONG_AGO ? time : time + millis;
    }

    public final long lastOrdinal() {
        return lastOrdinal;
    }

    public final long silentSince() {
        return silentSince;
    }

    public final void markRefused() {
        refused = true;
    }

    public final boolean wasRefused() {
        return refused;
    }

    public final boolean hasUnguardedStates() {
        return unguardedStates > 0;
    }

    public final boolean hasGuardedStates() {
        return guardedStates > 0;
    }

    public final int stateCount() {
        return states.length;
    }

    public final KeyState stateAt(int index) {
        return states[index];
    }

    /** As they are now, so the caller may drop some. */
    public final List<KeyState> states() {
        return List.of(states);
    }

    final @Nullable KeyState stateOf(Rule rule) {
        int index = indexOf(rule);
        return index < 0 ? null : states[index];
    }

    final void add(KeyState state) {
        int index = -1 - indexOf(state.handler().rule());
        KeyState[] more = Arrays.copyOf(states, states.length + 1);
        System.arraycopy(states, index, more, index + 1, states.length - index);
        more[index] = state;
        states = more;
    }

    final void remove(KeyState state) {
        int index = indexOf(state.handler().rule());
        KeyState[] fewer = states.length == 1 ? NO_STATES : Arrays.copyOf(states, states.length - 1);
        System.arraycopy(states, index + 1, fewer, index, fewer.length - index);
        states = fewer;
        updateInterest(state, KeyState.Interest.NO_EVENT, NEVER);
    }

    /** Notes what a state now waits for. */
    final void updateInterest(KeyState state, KeyState.Interest interest, long deadline) {
        if (interest != state.interest) {
            count(state.interest, -1);
            count(interest, 1);
            state.interest = interest;
        }
        state.deadline = deadline;
        earliestDeadline = Math.min(earliestDeadline, deadline);
    }

    private void count(KeyState.Interest interest, int change) {
        unguardedStates += interest == KeyState.Interest.EVERY_EVENT ? change : 0;
        guardedStates += interest == KeyState.Interest.GUARDED_EVENTS ? change : 0;
    }

    /** As {@link Arrays#binarySearch} gives it. */
    private int indexOf(Rule rule) {
        int low = 0;
        int high = states.length - 1;
        while (low <= high) {
            int middle = (low + high) >>> 1;
            long created = states[middle].ruleOrdinal;
            if (created == rule.createdOrdinal()) {
                return middle;
            } else if (created < rule.createdOrdinal()) {
                low = middle + 1;
            } else {
                high = middle - 1;
            }
        }
        return -1 - low;
    }
}
