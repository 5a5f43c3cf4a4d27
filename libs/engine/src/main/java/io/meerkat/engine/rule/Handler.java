package io.meerkat.engine.rule;

import static java.util.Objects.requireNonNull;

import io.meerkat.engine.budget.Census;
import io.meerkat.engine.budget.Weights;
import io.meerkat.engine.store.SnapshotReader;
import io.meerkat.engine.store.SnapshotWriter;
import io.meerkat.model.definition.RuleDefinition;
import io.meerkat.model.event.Event;
import io.meerkat.model.expression.Expr;
import io.meerkat.model.expression.Term;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Runs one rule over its keys, as in BoboCEP. The caller has already put the events in order, and fires every deadline
 * before an event of the same or a later time. All times are on the key's clock.
 */
public abstract class Handler<S extends KeyState> {
    protected final Rule rule;

    private final Class<S> stateClass;
    private final @Nullable Term<RuleFrame> filter;
    private final boolean hasDeadlines;
    private int slot;
    private Collection<? extends Key> keys = List.of();

    protected Handler(Rule rule, Class<S> stateClass, boolean hasDeadlines) {
        this.rule = rule;
        this.stateClass = stateClass;
        this.hasDeadlines = hasDeadlines;
        Expr condition = rule.definition().filter();
        this.filter = condition == null ? null : rule.lowering().lower(condition);
    }

    public final Rule rule() {
        return rule;
    }

    /** Gives the handler its keys, and its place in each of them. */
    public final void attach(Collection<? extends Key> itsKeys, int itsSlot) {
        keys = itsKeys;
        slot = itsSlot;
    }

    public final int slot() {
        return slot;
    }

    public final Collection<? extends Key> keys() {
        return keys;
    }

    /** Whether the rule's filter lets an event through. The key is null if it is new. Changes nothing but the frame. */
    public final boolean admits(@Nullable Key key, Event event, RuleFrame frame) {
        return filter == null || filter.holds(frame.approaching(event, key == null ? null : state(key)));
    }

    /** Points the rule's frame at an event as the filter sees it, counting nothing. */
    public final void reconsider(@Nullable Key key, Event event) {
        rule.frame().revisit(event, event.time(), key == null ? null : state(key)).outside = true;
    }

    /** An event of a type that the rule matches. */
    public abstract void onEvent(Key key, Event event, long time);

    /** An event of a type that only {@code latest} names. */
    public void onContext(Key key, Event event, long time) {
        History history = requireNonNull(ensureState(key).history);
        rule.moment().meter().keep();
        history.advanceTo(time);
        history.note(event, time);
    }

    /** The key's next deadline, or {@link Key#NEVER}. */
    public final long deadline(Key key) {
        S state = hasDeadlines ? state(key) : null;
        return state == null ? Key.NEVER : deadline(key, state);
    }

    /** Fires the deadline that {@link #deadline} gave. Time is known to run on at least to {@code horizon}. */
    public final void onDeadline(Key key, long time, long horizon) {
        S state = requireNonNull(state(key));
        advance(state, time);
        onDeadline(key, state, time, horizon);
    }

    /** Nobody was listening for the last {@code millis}, which the key's clock already includes. */
    public abstract void onGap(Key key, long millis);

    /** The key's input was down for {@code millis}, after the event with this ordinal. Only waits for an event move. */
    public void onUnheard(Key key, long millis, long ordinal) {}

    /** The key's clock has been set, and its state moved with it. */
    public void onShift(Key key) {}

    /** The rule was throttled, and events of its types have passed it by. */
    public void onMissed(Key key) {}

    /** The key's deadlines have been put off until the next round. */
    public void onDelayed(Key key) {}

    /** The key's mute has ended. */
    public void onUnmute(Key key) {}

    /** Halts the key's runs, clears its alarm and forgets it. Returns whether there was anything to forget. */
    public final boolean drop(Key key, String reason) {
        S state = state(key);
        if (state != null) {
            end(key, state, reason);
            forget(key);
        }
        return state != null;
    }

    /** Takes a key's state over from the rule's last version, which had the same form, types and steps. */
    public final void takeOver(Handler<?> before, Key from, Key to) {
        S state = stateClass.cast(before.state(from));
        if (state != null) {
            before.forget(from);
            History history =
                    state.history == null ? new History(rule.historyPlan) : state.history.under(rule.historyPlan);
            state.history = rule.usesHistory() ? history : null;
            to.setState(slot, state);
            adopted(to, state);
            revised(to, state, before.rule.definition());
        }
    }

    /** Keys that the rule watches even if they have sent nothing. */
    public List<String> expectedKeys() {
        return List.of();
    }

    /** Starts watching one of the expected keys. */
    public void expect(Key key) {}

    /** The guards of each condition, of which one must hold for an event of the type to matter. Empty if any event may. */
    public Optional<List<List<Guard>>> guards(String type) {
        return Optional.empty();
    }

    /** Whether an event that passes none of its guards can still matter to a key that {@link Key#awaitNextEvent awaits} one. */
    public boolean isStrict() {
        return false;
    }

    /** Says where the key stands, changing nothing. */
    public abstract void explain(Key key, Explanation explanation);

    /** Whether forgetting the key could cost a composite event that is under way. */
    public abstract boolean isWaiting(Key key);

    /** Whether forgetting the key could let the rule fire too soon. */
    public final boolean isCoolingDown(Key key) {
        S state = state(key);
        return state != null && state.quietUntil() > key.clock();
    }

    /** Whether the rule keeps past values for the key. */
    public final boolean remembers(Key key) {
        return rule.usesHistory() && knows(key);
    }

    /** What a key's state weighs while it holds nothing. */
    public final long emptyBytes() {
        return ownBytes() + rule.historyPlan.emptyBytes;
    }

    public final void weigh(Key key, Census.Account account) {
        S state = state(key);
        if (state != null) {
            account.add(emptyBytes());
            if (state.history != null) {
                state.history.weigh(account);
            }
            weigh(state, account);
        }
    }

    /** Lets go of about half of what the key holds, but never of its alarm. */
    public final void lighten(Key key, Abridger abridger) {
        S state = state(key);
        if (state != null) {
            if (state.history != null) {
                state.history.lighten(abridger);
            }
            lighten(key, state, abridger);
        }
    }

    /** By how much the state would grow if another version of the rule took it over. */
    public final long growthUnder(Rule next) {
        long bytes = 0;
        for (Key key : keys) {
            S state = state(key);
            if (state != null) {
                bytes += next.historyPlan.emptyBytes - rule.historyPlan.emptyBytes;
                bytes += state.history == null ? 0 : state.history.growthUnder(next.historyPlan);
            }
        }
        return bytes;
    }

    public final boolean knows(Key key) {
        return state(key) != null;
    }

    /** Writes what the handler keeps besides its keys' states and cannot work out again from them. */
    public void writeTotals(SnapshotWriter out) throws IOException {}

    public void readTotals(SnapshotReader in) throws IOException {}

    public final void write(Key key, SnapshotWriter out) throws IOException {
        S state = state(key);
        out.writeBoolean(state != null);
        if (state != null) {
            out.writeLong(state.quietUntil());
            if (state.history != null) {
                state.history.write(out);
            }
            writeState(state, out);
        }
    }

    public final void read(Key key, SnapshotReader in) throws IOException {
        if (in.readBoolean()) {
            S state = ensureState(key);
            state.keepQuietUntil(in.readLong());
            if (state.history != null) {
                state.history.read(in);
            }
            readState(state, in);
            adopted(key, state);
        }
    }

    protected abstract S newState();

    /** What {@link #newState} weighs. */
    protected abstract long ownBytes();

    /** Enters what the state holds, apart from its history. */
    protected abstract void weigh(S state, Census.Account account);

    protected abstract void lighten(Key key, S state, Abridger abridger);

    protected abstract long deadline(Key key, S state);

    protected abstract void onDeadline(Key key, S state, long time, long horizon);

    protected abstract void end(Key key, S state, String reason);

    /** The state has come from a snapshot or an earlier version, and must be entered in this handler's totals. */
    protected abstract void adopted(Key key, S state);

    /** The state has come from another version of the rule. */
    protected void revised(Key key, S state, RuleDefinition before) {}

    /** The state is leaving this handler, and must be taken out of its totals. */
    protected abstract void released(Key key, S state);

    protected abstract void writeState(S state, SnapshotWriter out) throws IOException;

    protected abstract void readState(S state, SnapshotReader in) throws IOException;

    @SuppressWarnings("unchecked") // Only this handler fills its slot.
    protected final @Nullable S state(Key key) {
        return (S) key.state(slot);
    }

    protected final S ensureState(Key key) {
        S state = state(key);
        if (state == null) {
            state = newState();
            rule.moment().meter().grew(emptyBytes() + (rule.isPattern() ? 0 : Weights.EMPTY_EVENT));
            state.history = rule.usesHistory() ? new History(rule.historyPlan) : null;
            key.setState(slot, state);
        }
        return state;
    }

    /** Points the rule's frame at a new event, and enters the event in the key's history. */
    protected final RuleFrame arrive(@Nullable S state, Event event, long time) {
        RuleFrame frame = rule.frame().arrived(event, time, state);
        History history = frame.history;
        if (history != null) {
            history.advanceTo(time);
            history.note(event, time);
            rule.moment().meter().keep();
            int dropped = history.record(event, frame, rule.moment().meter());
            rule.share().work(history.breadth());
            if (dropped > 0) {
                rule.counts().add(Counts.Of.SHED_VALUES, dropped);
            }
        }
        return frame;
    }

    /** Returns a way to put {@code prev} back as it now is, for an event that turns out not to be a reading. */
    protected final Runnable rememberPrevious(S state) {
        return state.history == null ? () -> {} : state.history.rememberPrevious();
    }

    private void advance(S state, long time) {
        if (state.history != null) {
            state.history.advanceTo(time);
        }
    }

    private void forget(Key key) {
        released(key, requireNonNull(state(key)));
        key.setState(slot, null);
    }
}
