package io.meerkat.engine.context;

import static java.util.Objects.requireNonNull;

import io.meerkat.engine.budget.MemoryEstimate;
import io.meerkat.engine.budget.SizeEstimates;
import io.meerkat.engine.keys.KeyColumn;
import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import io.meerkat.engine.window.Group;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.FieldPath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One key's past, held once for all the rules that see the same events. Last values are kept as the events that brought
 * them: the newest, and each older one that still has the last value of some field. A device that always sends the same
 * fields therefore costs one event.
 */
public abstract class LastValues extends KeyColumn.Entry {
    private static final KeptEvent[] NO_EVENTS = {};

    /** This many older events are always kept. Beyond it, an event is kept only if a rule needs it. */
    private static final int ALWAYS_KEPT = 8;

    /** The newest event that the rules matched, and the time at which it was matched. */
    @Nullable
    Event last;

    long lastTime;
    private boolean lastAllowedActions;

    /**
     * Identifies the last event's fields. Snapshots leave it out, so it is only a shortcut and no decision may depend
     * on it.
     */
    private @Nullable Object lastLayout;

    /** The older events, newest first. They include the newest event of each type that only {@code latest} names. */
    private KeptEvent[] older = NO_EVENTS;

    /** It is null while no rule has {@code prev}, a window or an age limit. */
    @Nullable
    KeyHistory history;

    public final @Nullable Event lastEvent() {
        return last;
    }

    public final long lastTime() {
        return lastTime;
    }

    /**
     * Keeps an event of a type that the rules match. {@code layout} must be the same object only for events of one type
     * with the same fields. Comparing it is cheaper than fetching the last event from memory.
     */
    @SuppressWarnings("ReferenceEquality")
    public final void remember(Event event, long time, boolean actionsAllowed, Object layout, HistoryPlan plan) {
        if (layout != lastLayout
                || plan.nestedPaths.length > 0
                || (plan.meter.hasLimits() && !SizeEstimates.hasMinimalSize(event))) {
            makeRoomFor(event, plan);
            lastLayout = layout;
        }
        last = event;
        lastTime = time;
        lastAllowedActions = actionsAllowed;
    }

    private void makeRoomFor(Event event, HistoryPlan plan) {
        Event before = last;
        if (before == null || !hasSameFields(event, before, plan)) {
            displace(event, plan);
        } else if (!SizeEstimates.hasMinimalSize(event)) {
            plan.meter.grew(Math.max(0, SizeEstimates.ofEvent(event) - SizeEstimates.ofEvent(before)));
        }
    }

    /** Keeps an event of a type that only {@code latest} names. */
    public final void rememberForLatest(KeptEvent kept, HistoryPlan plan) {
        long before = bytes();
        older = Stream.concat(
                        Stream.of(kept), Stream.of(older).filter(each -> !isOfSameType(each.event(), kept.event())))
                .toArray(KeptEvent[]::new);
        plan.meter.grew(Math.max(0, bytes() - before));
    }

    /** Returns the newest kept event of a type that passes a test, or null if none does. */
    public final @Nullable KeptEvent newest(String type, Predicate<Event> fits) {
        if (last != null && last.type().equals(type) && fits.test(last)) {
            return lastKept();
        }
        for (KeptEvent kept : older) {
            if (kept.event().type().equals(type) && fits.test(kept.event())) {
                return kept;
            }
        }
        return null;
    }

    public final @Nullable KeptEvent lastKept() {
        return last == null
                ? null
                : new KeptEvent(
                        last,
                        lastTime,
                        lastAllowedActions,
                        history == null ? KeptEvent.NO_VALUES : history.before,
                        null);
    }

    /** Returns all the kept events, oldest first. */
    public final List<KeptEvent> keptEvents() {
        List<KeptEvent> events = new ArrayList<>(List.of(older));
        Collections.reverse(events);
        Optional.ofNullable(lastToKeep(false)).ifPresent(events::add);
        return events;
    }

    /** Returns one of its kept events with the {@code prev} values laid out for another plan. */
    public final KeptEvent rearrange(KeptEvent kept, HistoryPlan plan) {
        KeyHistory own = history;
        return kept.with(
                event -> event, 0, values -> own == null ? KeptEvent.NO_VALUES : own.rearrange(values, plan.layout()));
    }

    /**
     * Inserts an event that another partition kept, in order of time. {@code matched} has the types that the rules
     * match.
     */
    public final void merge(KeptEvent other, Set<String> matched, HistoryPlan plan) {
        List<KeptEvent> all = keptEvents();
        if (all.stream().anyMatch(own -> own.event().equals(other.event()))) {
            return;
        }
        long before = bytes();
        all.add((int) all.stream().takeWhile(own -> own.time() <= other.time()).count(), other);
        last = null;
        lastLayout = null;
        older = NO_EVENTS;
        KeptEvent previous = null;
        for (KeptEvent kept : all) {
            if (!matched.contains(kept.event().type())) {
                rememberForLatest(kept, plan);
                continue;
            }
            older = olderAfter(kept.event(), previous, plan);
            previous = kept;
        }
        if (previous != null) {
            last = previous.event();
            lastTime = previous.time();
            lastAllowedActions = previous.actionsAllowed();
            KeyHistory own = ensureHistory(plan);
            if (own != null && previous.previous().length == own.before.length) {
                System.arraycopy(previous.previous(), 0, own.before, 0, own.before.length);
            }
        }
        plan.meter.grew(Math.max(0, bytes() - before));
    }

    /** Rebuilds the history for a changed plan. New slots start from what this key, or {@code other}, already has. */
    public final void replan(HistoryPlan plan, @Nullable LastValues other) {
        KeyHistory before = history;
        history = plan.isEmpty() ? null : KeyHistory.from(plan, before, other == null ? null : other.history, this);
        changeOlder(
                event -> event,
                0,
                values -> before == null ? KeptEvent.NO_VALUES : before.rearrange(values, plan.layout()));
    }

    /**
     * Takes over the chosen windows and {@code prev} values from the same key in another partition, where they hold
     * more.
     */
    public final void absorbHistory(LastValues other, HistoryPlan plan, Predicate<String> slots) {
        KeyHistory own = ensureHistory(plan);
        if (own != null && other.history != null) {
            own.absorb(other.history, slots);
            plan.meter.grew(own.bytes());
        }
    }

    /** Returns the members of all its groups. */
    public final Stream<Group.Member> members() {
        return history == null ? Stream.empty() : history.groups().stream().flatMap(group -> group.members().stream());
    }

    public final @Nullable KeyHistory history() {
        return history;
    }

    /** Returns the history, and creates it if the plan needs one. Returns null if the plan needs none. */
    public final @Nullable KeyHistory ensureHistory(HistoryPlan plan) {
        if (history == null && !plan.isEmpty()) {
            history = new KeyHistory(plan.layout());
            plan.meter.grew(history.bytes());
        }
        return history;
    }

    /**
     * Returns when a value next leaves a condition's window, or an event becomes too old for a condition's
     * {@code latest}.
     */
    public final long nextExpiry(HistoryPlan plan) {
        return history == null ? Long.MAX_VALUE : plan.collectExpired(this, history, Long.MIN_VALUE, name -> {});
    }

    protected void shiftValues(long millis) {
        lastTime += millis;
        changeOlder(event -> event, millis, values -> values);
        if (history != null) {
            history.shift(millis);
        }
    }

    public final void weighValues(MemoryEstimate.Account account) {
        account.add(last);
        for (KeptEvent kept : older) {
            kept.weigh(account);
        }
        if (history != null) {
            history.weigh(account);
        }
    }

    /** Replaces each kept event by what a function gives for it, and returns whether that is another for any. */
    @SuppressWarnings("ReferenceEquality") // The function gives an event back to leave it as it is.
    protected final boolean replaceKept(UnaryOperator<Event> replacement) {
        boolean[] any = {false};
        UnaryOperator<Event> watched = event -> {
            Event next = replacement.apply(event);
            any[0] |= next != event;
            return next;
        };
        last = last == null ? null : watched.apply(last);
        changeOlder(watched, 0, values -> values);
        lastLayout = any[0] ? null : lastLayout;
        return any[0];
    }

    /** Replaces each kept event by a smaller copy, and drops the older ones that have no field left. */
    public final void prune(UnaryOperator<Event> pruner) {
        last = last == null ? null : pruner.apply(last);
        lastLayout = null;
        changeOlder(pruner, 0, values -> values);
        if (history != null) {
            // Groups that share an event go on sharing its copy.
            IdentityHashMap<Event, Event> copies = new IdentityHashMap<>();
            history.groups().forEach(group -> group.prune(event -> copies.computeIfAbsent(event, pruner)));
        }
        older = Stream.of(older)
                .filter(kept -> last == null
                        || !isOfSameType(last, kept.event())
                        || !kept.event().data().names().isEmpty())
                .toArray(KeptEvent[]::new);
    }

    /** Frees memory by forgetting large {@code prev} values and the older half of each window. */
    public final void halveHistory() {
        if (history != null) {
            history.halve();
        }
    }

    public final void writeValues(SnapshotWriter out) throws IOException {
        out.writeEvent(last);
        out.writeLong(lastTime);
        out.writeBoolean(lastAllowedActions);
        out.writeAll(List.of(older), kept -> kept.write(out));
        out.writeBoolean(history != null);
        if (history != null) {
            history.write(out);
        }
    }

    public final void readValues(SnapshotReader in, HistoryPlan plan) throws IOException {
        last = in.readEventOrNull();
        lastTime = in.readLong();
        lastAllowedActions = in.readBoolean();
        older = KeptEvent.readAll(in).toArray(NO_EVENTS);
        if (in.readBoolean()) {
            requireNonNull(ensureHistory(plan)).read(in);
        }
    }

    /** Returns the last event with its own copy of the {@code prev} values, because the next event overwrites those. */
    private @Nullable KeptEvent lastToKeep(boolean withEarlier) {
        if (last == null || history == null || history.before.length == 0) {
            return lastKept();
        }
        List<KeptEvent> earlier =
                withEarlier ? Stream.of(older).map(KeptEvent::withoutEarlier).toList() : null;
        return new KeptEvent(last, lastTime, lastAllowedActions, history.before.clone(), earlier);
    }

    private void displace(Event event, HistoryPlan plan) {
        boolean metered = plan.meter.hasLimits();
        long before = metered ? bytes() : 0;
        older = olderAfter(event, lastToKeep(plan.comparesPreviousWithOthers()), plan);
        last = event;
        plan.meter.grew(metered ? Math.max(0, bytes() - before) : 0);
    }

    /**
     * Returns the older events that are worth keeping once {@code event} has replaced {@code displaced} as the last.
     */
    private KeptEvent[] olderAfter(Event event, @Nullable KeptEvent displaced, HistoryPlan plan) {
        List<KeptEvent> retained = new ArrayList<>(older.length + 1);
        for (int i = -1; i < older.length; i++) {
            KeptEvent kept = i < 0 ? displaced : older[i];
            if (kept != null && !covers(event, kept.event(), plan)) {
                retained.add(kept);
            }
        }
        if (retained.size() > Math.max(ALWAYS_KEPT, older.length)) {
            Set<List<Object>> seen = new HashSet<>(plan.needsIn(event));
            List<KeptEvent> all = List.copyOf(retained);
            retained.clear();
            for (KeptEvent kept : all) {
                if (seen.addAll(plan.needsIn(kept.event())) || retained.size() < ALWAYS_KEPT) {
                    retained.add(kept);
                }
            }
        }
        return retained.toArray(NO_EVENTS);
    }

    private void changeOlder(UnaryOperator<Event> events, long shift, UnaryOperator<@Nullable Object[]> values) {
        Arrays.setAll(older, i -> older[i].with(events, shift, values));
    }

    private long bytes() {
        long bytes = last == null ? 0 : SizeEstimates.withNames(last);
        for (KeptEvent kept : older) {
            bytes += kept.bytes();
        }
        return bytes;
    }

    private static boolean hasSameFields(Event event, Event other, HistoryPlan plan) {
        return isOfSameType(event, other)
                && event.data().names().equals(other.data().names())
                && (plan.nestedPaths.length == 0
                        || (hasNestedOf(event, other, plan) && hasNestedOf(other, event, plan)));
    }

    /** Returns whether an event has every field that an older one has, which makes the older one unnecessary. */
    private static boolean covers(Event event, Event older, HistoryPlan plan) {
        List<String> names = event.data().names();
        List<String> wanted = older.data().names();
        return isOfSameType(event, older)
                && wanted.size() <= names.size()
                && containsAll(names, wanted)
                && hasNestedOf(event, older, plan);
    }

    /** Rows with gaps keep their names in one order, so a single walk mostly gives the answer. */
    private static boolean containsAll(List<String> names, List<String> wanted) {
        int at = 0;
        for (String name : wanted) {
            while (at < names.size() && !names.get(at).equals(name)) {
                at++;
            }
            if (at++ >= names.size()) {
                return names.contains(name) && new HashSet<>(names).containsAll(wanted);
            }
        }
        return true;
    }

    private static boolean hasNestedOf(Event event, Event other, HistoryPlan plan) {
        for (FieldPath path : plan.nestedPaths) {
            if (!path.isIn(event.data()) && path.isIn(other.data())) {
                return false;
            }
        }
        return true;
    }

    private static boolean isOfSameType(Event one, Event other) {
        return one.type().equals(other.type());
    }
}
