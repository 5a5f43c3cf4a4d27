package io.meerkat.engine.dispatch;

import io.meerkat.engine.budget.Share;
import io.meerkat.engine.budget.Weights;
import io.meerkat.engine.rule.Counts;
import io.meerkat.engine.rule.Handler;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rule.Moment;
import io.meerkat.engine.rule.RuleFrame;
import io.meerkat.engine.store.SnapshotReader;
import io.meerkat.engine.store.SnapshotWriter;
import io.meerkat.engine.store.SparseMaps;
import io.meerkat.engine.traffic.Source;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.KeyFields;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rules that see the same events under the same keys. They share one filter, one lookup of the key and one clock for
 * it, so a rule that an event cannot affect costs that event nothing.
 */
final class Partition {
    /** Bounds the memory of a key that sends fast under a long {@code lateness}. Past it, events go on early. */
    static final int MOST_HELD = 100_000;

    private static final int DEADLINE_STEPS = 4;

    final Shape shape;

    /** Tells apart the partitions of one shape. */
    final int cohort;

    final Moment moment;
    final long lateness;
    final NavigableMap<String, Handler<?>> handlers = new TreeMap<>();
    final Map<String, ClockedKey> keys = SparseMaps.create();

    /** The handlers that are not throttled, by name. */
    Collection<Handler<?>> open = handlers.values();

    /** How many keys have an active alarm. */
    int alarmedKeys;

    final Timers timers;
    private final boolean perSource;
    private final BitSet slots = new BitSet();
    private final Map<Integer, Handler<?>> bySlot = new HashMap<>();
    private final RuleFrame filterFrame;
    private Set<String> expected = Set.of();

    /** All the handlers have the same filter, so one tests events for the others. */
    private Handler<?> gatekeeper;

    /** The first open handler, which pays for the work that they share. */
    private Handler<?> sponsor;

    Partition(Shape shape, int cohort, Handler<?> first, Timers timers) {
        this.shape = shape;
        this.cohort = cohort;
        this.moment = first.rule().moment();
        this.lateness = shape.lateness();
        this.timers = timers;
        this.perSource = shape.per().equals(KeyFields.SOURCE);
        this.gatekeeper = first;
        this.sponsor = first;
        this.filterFrame = new RuleFrame(field -> eachCounts(counts -> counts.unknown(field, moment.ordinal())));
    }

    /** Adds a handler in a free slot. The rule's last version keeps its own until {@link #free}. */
    void add(Handler<?> handler) {
        int slot = slots.nextClearBit(0);
        slots.set(slot);
        bySlot.put(slot, handler);
        handler.attach(keys.values(), slot);
        handlers.put(handler.rule().name(), handler);
        gatekeeper = handler;
        sponsor = handlers.firstEntry().getValue();
        expected = new HashSet<>(handler.expectedKeys());
    }

    void free(Handler<?> handler) {
        slots.clear(handler.slot());
        bySlot.remove(handler.slot());
        handlers.remove(handler.rule().name(), handler);
        gatekeeper = handlers.isEmpty() ? gatekeeper : handlers.firstEntry().getValue();
        sponsor = gatekeeper;
    }

    void eachCounts(Consumer<Counts> change) {
        for (Handler<?> handler : open) {
            change.accept(handler.rule().counts());
            handler.rule().share().work(1);
        }
    }

    /** Takes account of a change in which rules are throttled. */
    void reopen() {
        List<Handler<?>> unthrottled = handlers.values().stream()
                .filter(handler -> !handler.rule().isThrottled())
                .toList();
        open = unthrottled.size() == handlers.size() ? handlers.values() : unthrottled;
        sponsor = unthrottled.isEmpty() ? sponsor : unthrottled.get(0);
    }

    /** The handlers that have a state for the key, by name. Of thousands, these may be a few. */
    List<Handler<?>> holders(ClockedKey key) {
        List<Handler<?>> holders = new ArrayList<>();
        for (int slot = key.nextOccupied(0); slot >= 0; slot = key.nextOccupied(slot + 1)) {
            Handler<?> handler = bySlot.get(slot);
            if (handler != null) {
                holders.add(handler);
            }
        }
        holders.sort(Comparator.comparing(handler -> handler.rule().name()));
        return holders;
    }

    /** Whether every event has a key, its source, is matched as it comes, and cannot make keys be shed unless its own is new. */
    boolean isPlain() {
        return perSource && lateness == 0 && shape.filter().isEmpty() && !isOverfull();
    }

    Share sponsorShare() {
        return sponsor.rule().share();
    }

    boolean isOfPatterns() {
        return gatekeeper.rule().isPattern();
    }

    boolean mayShed(ClockedKey key) {
        return key.alarms == 0 && !expected.contains(key.id());
    }

    /**
     * The event's key, or null if these rules pass the event over.
     *
     * @param behind whether its own source has sent a newer one of its type
     */
    @Nullable
    ClockedKey admit(Event event, @Nullable Source source, boolean matched, boolean behind) {
        // The filter and the key cost something even if no rule is shown the event.
        sponsor.rule().share().work(1);
        String id = perSource ? event.source() : shape.per().keyOf(event);
        ClockedKey key = id == null ? null : find(id, perSource ? source : null);
        if (matched && !gatekeeper.admits(key, event, filterFrame)) {
            return null;
        }
        if (id == null) {
            eachCounts(counts -> counts.add(Counts.Of.WITHOUT_KEY, 1));
            return null;
        }
        if (behind && (lateness == 0 || (key != null && event.time() < key.settled))) {
            eachCounts(counts -> counts.late(event));
            return null;
        }
        if (key == null && alarmedKeys >= shape.maxKeys()) {
            eachCounts(counts -> counts.add(Counts.Of.SHED_KEYS, 1));
            return null;
        }
        if (key == null) {
            long room = moment.meter().room();
            key = key(id);
            sponsor.rule().share().work(moment.meter().stepsForGrowthSince(room));
        }
        return key;
    }

    @SuppressWarnings("ReferenceEquality") // A partition is only ever itself.
    private @Nullable ClockedKey find(String id, @Nullable Source source) {
        if (source != null && source.namesake() instanceof ClockedKey linked && linked.partition == this) {
            return linked;
        }
        ClockedKey key = keys.get(id);
        if (key != null && source != null && source.namesake() == null) {
            key.link(source);
        }
        return key;
    }

    ClockedKey key(String id) {
        return keys.computeIfAbsent(id, unused -> {
            ClockedKey key = new ClockedKey(this, id, moment.nextOrdinal());
            // It may come to be the only holder of its last event.
            moment.meter().grew(ClockedKey.BYTES + Weights.ofText(id) + Weights.EMPTY_EVENT);
            key.newest = moment.causedAt();
            key.arrivedAt = moment.now();
            return key;
        });
    }

    /** Shows an event to the handlers. A null index means that only {@code latest} names its type. */
    void match(ClockedKey key, Event event, @Nullable GuardIndex index) {
        long time = key.timeFor(event);
        key.settle(time);
        if (index == null) {
            open.forEach(handler -> run(handler, key, () -> handler.onContext(key, event, time)));
        } else {
            key.remember(event, time);
            int count = index.select(event, key.awaiting);
            key.awaiting = false;
            for (int i = 0; i < count; i++) {
                show(index.picked(i), key, event, time);
            }
        }
        timers.bringForward(key);
    }

    /** Sets the key's {@code earliest} to its very next deadline or release. */
    long findEarliest(ClockedKey key) {
        key.earliest = Math.min(key.nextRelease(), nextDeadline(key));
        return key.earliest;
    }

    long nextDeadline(ClockedKey key) {
        long earliest = Key.NEVER;
        for (Handler<?> handler : key.isIdle() ? List.<Handler<?>>of() : open) {
            earliest = Math.min(earliest, deadline(handler, key));
        }
        return earliest;
    }

    void fireDeadlines(ClockedKey key, long time, long horizon) {
        boolean searched = false;
        for (Handler<?> handler : open) {
            if (deadline(handler, key) == time) {
                run(handler, key, () -> handler.onDeadline(key, time, horizon));
                // It pays for the search among the others too.
                handler.rule().share().work(DEADLINE_STEPS + (searched ? 0 : open.size()));
                searched = true;
            }
        }
    }

    /** Moves the keys whose events take their times from the receiver's clock. */
    void shift(long millis) {
        for (ClockedKey key : keys.values()) {
            if (key.onReceiverTime) {
                key.shift(millis);
                handlers.values().forEach(handler -> handler.onShift(key));
                reschedule(key);
            }
        }
    }

    long sumOfTimers() {
        long sum = 0;
        for (ClockedKey key : keys.values()) {
            sum += key.elapsedAt(Math.min(key.nextRelease(), nextDeadline(key))) ^ key.serial;
        }
        return sum;
    }

    /** Takes account of a change to the key that did not come from an event. */
    void reschedule(ClockedKey key) {
        timers.move(key, key.elapsedAt(findEarliest(key)));
    }

    void remove(ClockedKey key) {
        keys.remove(key.id());
        key.unlink();
        timers.move(key, Key.NEVER);
    }

    /** Expected keys and those with alarms cannot go, so when they fill the limit a tenth more is allowed, which keeps shedding rare. */
    boolean isOverfull() {
        return keys.size() > shape.maxKeys() && keys.size() > alarmedKeys + expected.size() + shape.maxKeys() / 10;
    }

    /** Sheds a tenth of the limit: first keys with nothing under way, then those unheard for longest. */
    void shed() {
        int excess = keys.size() - (shape.maxKeys() - shape.maxKeys() / 10);
        Map<Boolean, List<ClockedKey>> byWaiting = keys.values().stream()
                .filter(this::mayShed)
                .sorted(Comparator.comparingLong(key -> key.lastOrdinal))
                .collect(Collectors.partitioningBy(key -> key.nextRelease() != Key.NEVER
                        || handlers.values().stream().anyMatch(handler -> handler.isWaiting(key))));
        List<ClockedKey> victims = Stream.of(false, true)
                .flatMap(waiting -> byWaiting.getOrDefault(waiting, List.of()).stream())
                .limit(excess)
                .toList();
        for (ClockedKey key : victims) {
            handlers.values().forEach(handler -> handler.drop(key, "the rule reached maxKeys"));
            remove(key);
        }
        eachCounts(counts -> counts.add(Counts.Of.SHED_KEYS, victims.size()));
    }

    void write(SnapshotWriter out) throws IOException {
        for (Handler<?> handler : handlers.values()) {
            handler.writeTotals(out);
        }
        out.writeAll(keys.values(), key -> {
            out.writeText(key.id());
            out.writeLong(key.serial);
            key.write(out);
            for (Handler<?> handler : handlers.values()) {
                handler.write(key, out);
            }
        });
    }

    void read(SnapshotReader in, Lines lines) throws IOException {
        for (Handler<?> handler : handlers.values()) {
            handler.readTotals(in);
        }
        in.readEach(() -> {
            ClockedKey key = new ClockedKey(this, in.readText(), in.readLong());
            keys.put(key.id(), key);
            key.read(in, lines);
            for (Handler<?> handler : handlers.values()) {
                handler.read(key, in);
            }
            reschedule(key);
        });
    }

    /** The same as {@link #run}, without a closure on the path that every event takes. */
    private void show(Handler<?> handler, ClockedKey key, Event event, long time) {
        long room = moment.meter().room();
        if (handler.rule().isRunning()) {
            try {
                handler.onEvent(key, event, time);
                key.earliest = Math.min(key.earliest, handler.deadline(key));
            } catch (RuntimeException e) {
                suspend(handler, key, e);
            }
        }
        handler.rule().share().work(1 + moment.meter().stepsForGrowthSince(room));
    }

    private static void run(Handler<?> handler, ClockedKey key, Runnable work) {
        if (handler.rule().isRunning()) {
            try {
                work.run();
                handler.rule().share().work(1);
                key.earliest = Math.min(key.earliest, handler.deadline(key));
            } catch (RuntimeException e) {
                suspend(handler, key, e);
            }
        }
    }

    /** Every replica would fail alike on the same input, so a failure stops its own rule and not the log. */
    private static void suspend(Handler<?> handler, ClockedKey key, RuntimeException failure) {
        handler.rule()
                .suspend("it failed on key '" + handler.rule().display(key) + "' with "
                        + failure.getClass().getName());
    }

    private static long deadline(Handler<?> handler, ClockedKey key) {
        return handler.rule().isRunning() ? handler.deadline(key) : Key.NEVER;
    }
}
