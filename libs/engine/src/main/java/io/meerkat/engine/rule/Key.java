package io.meerkat.engine.rule;

import io.meerkat.model.event.Event;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One key, with its clock and the state that each rule keeps for it. Rules that see the same events share it. */
public abstract class Key {
    /** A time that never comes. */
    public static final long NEVER = Long.MAX_VALUE;

    /** A time before all others. */
    public static final long LONG_AGO = Long.MIN_VALUE;

    private static final KeyState[] NO_STATES = {};

    private final String id;
    private @Nullable KeyState[] states = NO_STATES;
    private int stateCount;

    protected Key(String id) {
        this.id = id;
    }

    /** As {@link KeyFields#keyOf} gives it. */
    public String id() {
        return id;
    }

    /** The time of its newest event plus the real time since that arrived, less any {@code lateness}. */
    public abstract long clock();

    /** The last event matched for it, and null if there was none. */
    public abstract @Nullable Event lastEvent();

    /** The time at which that event counted. */
    public abstract long lastTime();

    /** Counts an alarm in or out. A key is never shed while it has one. */
    public abstract void countAlarms(int change);

    /** A run has come to a strict step, so the key's next event matters whatever it holds. */
    public abstract void awaitNextEvent();

    /** Whether its times are the receiver's rather than a device's, and so must follow when the receiver's clock is set. */
    public abstract boolean isOnReceiverTime();

    /** The input that it last used, if that one's subscription is down. Its silence and absences wait meanwhile. */
    public abstract @Nullable String unheardInput();

    /** Moves a time, unless it stands for none. */
    public static long shifted(long time, long millis) {
        return time == NEVER || time == LONG_AGO ? time : time + millis;
    }

    protected final void shiftStates(long millis) {
        for (KeyState state : states) {
            if (state != null) {
                state.shift(millis);
            }
        }
    }

    public boolean isIdle() {
        return stateCount == 0;
    }

    /** The first slot from this one on that has a state, or -1. */
    public final int nextOccupied(int from) {
        for (int slot = from; slot < states.length; slot++) {
            if (states[slot] != null) {
                return slot;
            }
        }
        return -1;
    }

    /** It is no longer idle. */
    protected abstract void onOccupied();

    @Nullable
    KeyState state(int slot) {
        return slot < states.length ? states[slot] : null;
    }

    void setState(int slot, @Nullable KeyState state) {
        if (slot >= states.length) {
            states = Arrays.copyOf(states, Math.max(slot + 1, states.length * 3 / 2));
        }
        boolean wasIdle = isIdle();
        stateCount += (state == null ? 0 : 1) - (states[slot] == null ? 0 : 1);
        states[slot] = state;
        if (isIdle()) {
            states = NO_STATES;
        } else if (wasIdle) {
            onOccupied();
        }
    }
}
