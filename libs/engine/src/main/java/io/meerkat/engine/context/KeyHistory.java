package io.meerkat.engine.context;

import io.meerkat.engine.budget.BudgetMeter;
import io.meerkat.engine.budget.MemoryEstimate;
import io.meerkat.engine.budget.SizeEstimates;
import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import io.meerkat.engine.window.Group;
import io.meerkat.engine.window.HeldWindow;
import io.meerkat.engine.window.Increase;
import io.meerkat.engine.window.Summary;
import io.meerkat.model.event.Event;
import io.meerkat.model.expression.Expr;
import io.meerkat.model.expression.FieldReader;
import io.meerkat.model.value.Numeral;
import io.meerkat.model.value.Values;
import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One key's windows, groups and values for {@code prev}, laid out as its partition's plan says. */
public final class KeyHistory {
    private static final Summary[] NO_WINDOWS = {};
    private static final int BYTES = 72;
    private static final int PREVIOUS_BYTES = 48;
    private static final int LARGE_VALUE_BYTES = 512;

    /** For each {@code prev} slot, these hold the field's value before the newest event, and its newest value. */
    final @Nullable Object[] before;

    final @Nullable Object[] last;

    /** The windows by slot. Each is null until it has had a value. */
    final @Nullable Summary[] windows;

    /** Everything that expires up to this time has been handled. */
    long advancedTo = Long.MIN_VALUE;

    /** When a condition may next change because a value has been held for longer. See {@link Crossings}. */
    private long nextCrossing = Long.MAX_VALUE;

    private final HistoryPlan.SlotLayout layout;

    KeyHistory(HistoryPlan.SlotLayout layout) {
        this.layout = layout;
        before = layout.previous().length == 0 ? KeptEvent.NO_VALUES : new Object[layout.previous().length];
        last = before.length == 0 ? before : before.clone();
        windows = layout.windows().length == 0 ? NO_WINDOWS : new Summary[layout.windows().length];
    }

    /**
     * Builds a history for a changed plan. Each slot takes over the same slot of {@code own} or {@code other}. A new
     * slot starts from a compatible window, or from the key's last values.
     */
    static KeyHistory from(HistoryPlan plan, @Nullable KeyHistory own, @Nullable KeyHistory other, LastValues values) {
        KeyHistory history = new KeyHistory(plan.layout());
        List<KeyHistory> histories =
                Stream.of(own, other).filter(Objects::nonNull).toList();
        history.advancedTo = histories.stream()
                .mapToLong(existing -> existing.advancedTo)
                .findFirst()
                .orElse(Long.MIN_VALUE);
        for (HistoryPlan.Slot slot : plan.layout().previous()) {
            history.startPrevious(slot, histories, values);
        }
        for (HistoryPlan.Slot slot : plan.layout().windows()) {
            Summary kept = own == null ? null : own.window(slot);
            // Copying windows could multiply the state in one step, before any shedding could react.
            history.windows[slot.index] = kept != null || plan.meter.isFarOverBudget()
                    ? kept
                    : SummaryCopies.start(
                            slot,
                            histories.stream().flatMap(KeyHistory::summaries).toList(),
                            values);
        }
        if (own != null && plan.layout().holdsValues()) {
            history.nextCrossing = own.nextCrossing;
        }
        plan.meter.grew(Math.max(0, history.bytes() - (own == null ? 0 : own.bytes())));
        return history;
    }

    /** Takes over the chosen slots of another history, where it has the same slot with more in it. */
    void absorb(KeyHistory other, Predicate<String> chosen) {
        for (HistoryPlan.Slot slot : layout.previous()) {
            int index = indexOf(other.layout.previous(), slot);
            if (index >= 0
                    && chosen.test(slot.name)
                    && other.last[index] != null
                    && (before[slot.index] == null || last[slot.index] == null)) {
                before[slot.index] = other.before[index];
                last[slot.index] = other.last[index];
            }
        }
        for (HistoryPlan.Slot slot : layout.windows()) {
            Summary own = windows[slot.index];
            Summary fuller = other.window(slot);
            if (fuller != null && chosen.test(slot.name) && fuller.size() > (own == null ? 0 : own.size())) {
                windows[slot.index] = SummaryCopies.of(slot, List.of(fuller));
            }
        }
    }

    /**
     * Records the frame's event in each {@code prev} slot and window. Returns how many values full windows had to drop.
     */
    public int record(RuleFrame frame, BudgetMeter meter) {
        for (int slot = 0; slot < last.length; slot++) {
            Object value = layout.previous()[slot].value.value(frame);
            meter.grew(Math.max(0, extraBytes(value) - extraBytes(before[slot])));
            before[slot] = last[slot];
            last[slot] = value != null ? value : last[slot];
        }
        int dropped = 0;
        for (HistoryPlan.Slot slot : layout.windows()) {
            dropped += record(slot, frame, meter) ? 1 : 0;
        }
        advancedTo = Math.max(advancedTo, frame.time());
        return dropped;
    }

    private boolean record(HistoryPlan.Slot slot, RuleFrame frame, BudgetMeter meter) {
        Summary window = windows[slot.index];
        long bytesBefore = window == null ? 0 : window.bytes();
        if (window == null) {
            if (slot.value.value(frame) == null) {
                return false;
            }
            window = Summary.of((Expr.Window) slot.expr);
            windows[slot.index] = window;
        }
        window.advanceTo(frame.time());
        boolean dropped = window.record(slot.value, frame);
        meter.grew(Math.max(0, window.bytes() - bytesBefore));
        return dropped;
    }

    public void advanceTo(long time) {
        advancedTo = Math.max(advancedTo, time);
        for (Summary window : windows) {
            if (window != null) {
                window.advanceTo(time);
            }
        }
    }

    /** Evaluates each held value again on the key's last values, which have changed, and holds the result from now. */
    public void holdAgain(LastValues key, long time) {
        for (HistoryPlan.Slot slot : layout.windows()) {
            Expr.Window definition = (Expr.Window) slot.expr;
            if (key.last != null && definition.aggregate().holdsValues()) {
                Summary held = Objects.requireNonNullElseGet(windows[slot.index], () -> Summary.of(definition));
                windows[slot.index] = held;
                held.advanceTo(time);
                held.record(
                        slot.value, new RuleFrame().on(new KeptEvent(key.last, time, true, before, null), key, time));
            }
        }
    }

    /** Records an event in the groups alone, ahead of its turn. */
    public void recordInGroups(RuleFrame frame, BudgetMeter meter) {
        for (HistoryPlan.Slot slot : layout.windows()) {
            if (((Expr.Window) slot.expr).across() != null) {
                record(slot, frame, meter);
            }
        }
    }

    public long nextCrossing() {
        return nextCrossing;
    }

    public void setNextCrossing(long time) {
        nextCrossing = time;
    }

    /** Makes the windows whose day ends by {@code time} leave out the days from then until just before {@code horizon}. */
    public void skipDays(long time, long horizon) {
        for (Summary window : windows) {
            if (window instanceof HeldWindow held && held.nextExpiry() <= time) {
                held.skipDaysBefore(horizon);
            }
        }
    }

    public List<Group> groups() {
        return summaries()
                .filter(Group.class::isInstance)
                .map(Group.class::cast)
                .toList();
    }

    /** Returns the group of an expression, or null if it has never had a member. */
    public @Nullable Group group(Expr.Window expr) {
        return Stream.of(layout.windows())
                .filter(slot -> slot.name.equals(HistoryPlan.nameOf(expr)))
                .findFirst()
                .map(slot -> (Group) windows[slot.index])
                .orElse(null);
    }

    /**
     * Computes each member's value again, from what {@code revision} makes of its event. A member leaves if that is
     * null. Returns whether it changed any event.
     */
    @SuppressWarnings("ReferenceEquality") // The revision gives an event back to leave it as it is.
    public boolean reviseGroups(Function<Event, @Nullable Event> revision) {
        boolean changed = false;
        for (HistoryPlan.Slot slot : layout.windows()) {
            if (windows[slot.index] instanceof Group group
                    && group.members().stream().anyMatch(member -> member.event() != revision.apply(member.event()))) {
                windows[slot.index] = SummaryCopies.group(slot, group.members(), revision);
                changed = true;
            }
        }
        return changed;
    }

    public boolean hasCounters() {
        return summaries().anyMatch(Increase.class::isInstance);
    }

    /** See {@link Increase#forgetCounters}. */
    public void forgetCounters(Predicate<String> sources) {
        summaries().filter(Increase.class::isInstance).forEach(summary -> ((Increase) summary).forgetCounters(sources));
    }

    /** Adds its size to an account. The events that several groups keep count once. */
    void weigh(MemoryEstimate.Account account) {
        long bytes = bytes();
        for (Summary window : windows) {
            if (window instanceof Group group) {
                bytes -= group.bytes();
                group.weigh(account);
            }
        }
        account.add(bytes);
    }

    /** Returns whether a count window has some values, but not yet enough for a result. */
    public boolean isFilling(HistoryPlan plan, Expr.Window definition) {
        Summary window = windows[plan.slot(definition).index];
        return window != null && window.size() < definition.tuples();
    }

    /** Sets one slot from a snapshot of format 1, which stored slots by rule. */
    public void restore(HistoryPlan plan, Expr.Previous expr, @Nullable Object earlier, @Nullable Object newest) {
        before[plan.slot(expr).index] = earlier;
        last[plan.slot(expr).index] = newest;
    }

    public void restore(HistoryPlan plan, Expr.Window expr, SnapshotReader in) throws IOException {
        windows[plan.slot(expr).index] = read(expr, in);
    }

    long nextExpiry(HistoryPlan.Slot slot) {
        Summary window = windows[slot.index];
        return window == null ? Long.MAX_VALUE : window.nextExpiry();
    }

    /** Rearranges {@code prev} values from this history's layout into another. */
    @Nullable
    Object[] rearrange(@Nullable Object[] values, HistoryPlan.SlotLayout next) {
        return Stream.of(next.previous())
                .map(slot -> indexOf(layout.previous(), slot))
                .map(index -> index >= 0 && index < values.length ? values[index] : null)
                .toArray();
    }

    long bytes() {
        long bytes = BYTES + 4L * windows.length;
        for (int slot = 0; slot < last.length; slot++) {
            bytes += PREVIOUS_BYTES + extraBytes(before[slot]) + extraBytes(last[slot]);
        }
        for (Summary window : windows) {
            bytes += window == null ? 0 : window.bytes();
        }
        return bytes;
    }

    void halve() {
        for (int slot = 0; slot < last.length; slot++) {
            before[slot] = extraBytes(before[slot]) > LARGE_VALUE_BYTES ? null : before[slot];
            last[slot] = extraBytes(last[slot]) > LARGE_VALUE_BYTES ? null : last[slot];
        }
        for (int slot = 0; slot < windows.length; slot++) {
            Summary window = windows[slot];
            windows[slot] = window == null ? null : window.halved();
        }
    }

    void shift(long millis) {
        advancedTo = advancedTo == Long.MIN_VALUE ? advancedTo : advancedTo + millis;
        for (int slot = 0; slot < last.length; slot++) {
            if (layout.previous()[slot].expr.type() == Expr.Type.TIME) {
                before[slot] = shiftedSeconds(before[slot], millis);
                last[slot] = shiftedSeconds(last[slot], millis);
            }
        }
        summaries().forEach(window -> window.shift(millis));
        nextCrossing = nextCrossing == Long.MAX_VALUE ? nextCrossing : nextCrossing + millis;
    }

    void write(SnapshotWriter out) throws IOException {
        out.writeLong(advancedTo);
        for (int slot = 0; slot < last.length; slot++) {
            out.writeValue(before[slot]);
            out.writeValue(last[slot]);
        }
        for (Summary window : windows) {
            out.writeBoolean(window != null);
            if (window != null) {
                window.write(out);
            }
        }
        if (layout.holdsValues()) {
            out.writeLong(nextCrossing);
        }
    }

    void read(SnapshotReader in) throws IOException {
        advancedTo = in.readLong();
        for (int slot = 0; slot < last.length; slot++) {
            before[slot] = in.readValue();
            last[slot] = in.readValue();
        }
        for (int slot = 0; slot < windows.length; slot++) {
            windows[slot] = in.readBoolean() ? read((Expr.Window) layout.windows()[slot].expr, in) : null;
        }
        nextCrossing = layout.holdsValues() ? in.readLong() : Long.MAX_VALUE;
    }

    private static Summary read(Expr.Window definition, SnapshotReader in) throws IOException {
        Summary summary = Summary.of(definition);
        summary.read(in);
        return summary;
    }

    private Stream<Summary> summaries() {
        return Stream.of(windows).filter(Objects::nonNull);
    }

    private void startPrevious(HistoryPlan.Slot slot, List<KeyHistory> histories, LastValues values) {
        for (KeyHistory existing : histories) {
            int index = indexOf(existing.layout.previous(), slot);
            if (index >= 0 && existing.last[index] != null) {
                before[slot.index] = existing.before[index];
                last[slot.index] = existing.last[index];
                return;
            }
        }

        Event event = values.last;
        FieldReader reader = new FieldReader(((Expr.Previous) slot.expr).path());
        KeptEvent kept = event == null ? null : values.newest(event.type(), reader::isIn);

        last[slot.index] = kept == null ? null : reader.value(kept.event(), kept.time());
    }

    private @Nullable Summary window(HistoryPlan.Slot like) {
        int index = indexOf(layout.windows(), like);
        return index < 0 ? null : windows[index];
    }

    /** Returns how many more bytes a value takes than a number does. */
    private static long extraBytes(@Nullable Object value) {
        return value == null || (value instanceof Number && !(value instanceof Numeral))
                ? 0
                : SizeEstimates.ofValue(value);
    }

    private static @Nullable Object shiftedSeconds(@Nullable Object seconds, long millis) {
        return seconds == null ? null : (Math.rint(Values.toNumber(seconds) * 1000) + millis) / 1000;
    }

    /** Returns the index of the slot with the same name, or a negative number if there is none. */
    private static int indexOf(HistoryPlan.Slot[] slots, HistoryPlan.Slot like) {
        return Arrays.binarySearch(slots, like, Comparator.comparing(slot -> slot.name));
    }
}
