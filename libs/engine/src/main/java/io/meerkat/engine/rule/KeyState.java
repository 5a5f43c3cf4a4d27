package io.meerkat.engine.rule;

import static java.util.Objects.requireNonNull;

import io.meerkat.engine.budget.MemoryEstimate;
import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** What one rule keeps for one key, while it has something to keep. */
public abstract class KeyState {
    /** Which events of its key the state must get, besides those that could start a run or a hold. */
    public enum Interest {
        EVERY_EVENT,
        /** It needs the events that may fit a later step of some pattern. */
        GUARDED_EVENTS,
        NO_EVENT,
        /** It holds nothing any more, and is dropped. */
        ENDED
    }

    @Nullable
    RuleHandler<?> handler;

    /** The {@link Rule#createdOrdinal} of its rule, by which a key finds it. */
    long ruleOrdinal;

    Interest interest = Interest.NO_EVENT;
    long deadline = Key.NEVER;

    /** Whether the rule has been told to forget a key that other rules still track. That lasts until its next event. */
    boolean retired;

    /** No match or raise is given before this time on the key's clock, because of a cooldown or a mute. */
    protected long suppressedUntil = Key.LONG_AGO;

    public final RuleHandler<?> handler() {
        return requireNonNull(handler);
    }

    public final Interest interest() {
        return interest;
    }

    public final long deadline() {
        return deadline;
    }

    public final long suppressedUntil() {
        return suppressedUntil;
    }

    public final void suppressUntil(long time) {
        suppressedUntil = Math.max(suppressedUntil, time);
    }

    /** Returns whether forgetting the key could lose an alarm. No limit may evict such a key. */
    public abstract boolean pinsKey();

    /** Returns whether the state only serves explanations and ids, so that dropping it loses nothing. */
    public final boolean isDisposable(Key key) {
        return interest == Interest.NO_EVENT
                && !retired
                && suppressedUntil <= key.clock()
                && handler().rule().isRunning();
    }

    /** Moves every time in the state, as its key's clock has moved. */
    public void shift(long millis) {
        suppressedUntil = Key.shifted(suppressedUntil, millis);
    }

    public abstract void weigh(MemoryEstimate.Account account);

    public void write(SnapshotWriter out) throws IOException {
        out.writeBoolean(retired);
        out.writeLong(suppressedUntil);
    }

    public void read(SnapshotReader in) throws IOException {
        retired = in.readBoolean();
        suppressedUntil = in.readLong();
    }
}
