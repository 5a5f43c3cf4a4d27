package io.meerkat.engine.rule;

import org.jspecify.annotations.Nullable;

/** What one rule keeps for one key. */
public abstract class KeyState {
    /** Null if the rule has no {@code prev}, {@code latest} or window. */
    @Nullable
    History history;

    private long quietUntil = Key.LONG_AGO;

    /** No match or raise is given before this time on the key's clock, because of a cooldown or a mute. */
    public long quietUntil() {
        return quietUntil;
    }

    public void keepQuietUntil(long time) {
        quietUntil = Math.max(quietUntil, time);
    }

    /** Moves every time in the state, as its key's clock has moved. */
    protected void shift(long millis) {
        quietUntil = Key.shifted(quietUntil, millis);
        if (history != null) {
            history.shift(millis);
        }
    }

    /** When a value next leaves a window, or an event that {@code latest} gives becomes too old. */
    public long nextExpiry() {
        return history == null ? Key.NEVER : history.nextExpiry();
    }
}
