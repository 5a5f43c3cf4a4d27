package io.meerkat.engine.dispatch;

import static java.util.Objects.requireNonNull;

import io.meerkat.engine.budget.Census;
import io.meerkat.engine.rule.Counts;
import io.meerkat.engine.rule.Handler;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rule.Moment;
import io.meerkat.engine.store.SnapshotReader;
import io.meerkat.engine.store.SnapshotWriter;
import io.meerkat.engine.traffic.Source;
import io.meerkat.engine.traffic.Traffic;
import io.meerkat.model.Digest;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.Reading;
import io.meerkat.model.message.Via;
import io.meerkat.model.sequence.Release;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Takes events and the passing of time to the handlers, and feeds their composite events back in at once. */
public final class Dispatcher {
    private final Moment moment;
    private final Timers timers = new Timers();
    private final Lines lines = new Lines();
    private final Partitions partitions;
    private final Throttle throttle;
    private final Set<Partition> overfull = new LinkedHashSet<>();

    /** What the present batch came through. */
    private Line line = Line.NONE;

    /** How many composite events are being fed back, one within another. */
    private int depth;

    /** A backtest has sorted its events already, so it need not hold them for {@code lateness}. */
    public Dispatcher(Moment moment, boolean holdsEvents) {
        this.moment = moment;
        this.partitions = new Partitions(timers, holdsEvents);
        this.throttle = new Throttle(partitions, moment);
        moment.meter().onOverwork(throttle::engage);
    }

    public boolean sees(String type) {
        return partitions.route(type) != null;
    }

    /** {@code behind} says that the event's own source has sent a newer one of its type. */
    public void accept(Event event, @Nullable Source source, boolean behind) {
        moment.meter().beginCause(true);
        throttle.countEvent();
        dispatch(event, source, behind, !event.hasDeviceTime());
        shed();
    }

    /** For the present batch's events of one type, if any can take the short way. */
    public @Nullable Skimmer skimmer(String type, Traffic traffic) {
        return Skimmer.of(type, partitions.route(type), traffic, throttle, line);
    }

    public void countWrongClock(String type) {
        Route route = partitions.openRoute(type);
        for (Partition partition : route == null ? List.<Partition>of() : List.of(route.partitions)) {
            partition.eachCounts(counts -> counts.add(Counts.Of.WRONG_CLOCK, 1));
        }
    }

    /** The elapsed time of the next deadline of any key, if it is no later than {@code horizon}; else {@link Key#NEVER}. */
    public long nextDue(long horizon) {
        for (ClockedKey key = timers.first(); key != null && key.due <= horizon; key = timers.first()) {
            long due = key.elapsedAt(key.partition.findEarliest(key));
            if (due == key.due) {
                return due;
            }
            timers.move(key, due);
        }
        return Key.NEVER;
    }

    /** Fires the deadline that {@link #nextDue} found. */
    public void fireNext(long horizon) {
        ClockedKey key = requireNonNull(timers.first());
        moment.meter().beginCause(false);
        moment.allowActions(true);
        step(key, key.clockAt(horizon));
        shed();
    }

    /** Takes account of who was listening in the {@code millis} up to a release, and of where its events come from. */
    public void listen(Release release, long millis) {
        long gap = release.gap();
        if (gap > 0) {
            eachKey(key -> key.partition.handlers.values().forEach(handler -> handler.onGap(key, gap)));
        }
        if (lines.pass(Math.max(0, millis - gap), gap > 0, release.stamp())) {
            eachKey(key -> key.resume(lines));
        }
        Via via = release.batch() == null ? null : release.batch().via();
        line = lines.find(via == null ? null : via.input());
    }

    private void eachKey(Consumer<ClockedKey> visit) {
        partitions.all().forEach(partition -> partition.keys.values().forEach(visit));
    }

    /**
     * The receiver's clock has been set forward or back. Keys whose events take their times from it move with it, or
     * their next event would seem to come that much later or earlier. Held events cannot move, so they go on first.
     */
    public void shift(long millis) {
        partitions.all().forEach(partition -> releaseAll(partition, Key::isOnReceiverTime));
        partitions.all().forEach(partition -> partition.shift(millis));
    }

    public void add(Handler<?> handler) {
        partitions.add(handler, null);
    }

    /** Starts the silence of the keys that a rule expects. */
    public void expect(Handler<?> handler) {
        Partition partition = partitions.of(handler);
        for (String id : handler.rule().suspended() == null ? handler.expectedKeys() : List.<String>of()) {
            ClockedKey key = partition.key(id);
            handler.expect(key);
            partition.reschedule(key);
        }
    }

    /** Hands every key's state to a rule's next version. */
    public void replace(Handler<?> before, Handler<?> next) {
        Partition from = partitions.of(before);
        if (!from.shape.equals(partitions.shapeOf(next))) {
            releaseAll(from, key -> true);
        }
        Partition to = partitions.add(next, from);
        for (ClockedKey key : List.copyOf(from.keys.values())) {
            if (before.knows(key)) {
                ClockedKey target = to.key(key.id());
                target.catchUpWith(key);
                next.takeOver(before, key, target);
                to.reschedule(target);
            }
        }
        partitions.remove(from, before);
    }

    /** Halts a rule's runs and clears its alarms. */
    public void remove(Handler<?> handler, String reason) {
        Partition partition = partitions.of(handler);
        for (ClockedKey key : List.copyOf(partition.keys.values())) {
            drop(handler, key, reason);
        }
        partitions.remove(partition, handler);
    }

    /** Forgets some of a rule's keys, and returns how many of them it knew. */
    public int retire(Handler<?> handler, Predicate<Key> chosen) {
        Partition partition = partitions.of(handler);
        int known = 0;
        for (ClockedKey key : partition.keys.values().stream().filter(chosen).toList()) {
            known += drop(handler, key, "the key was retired") ? 1 : 0;
            if (key.isIdle()) {
                partition.remove(key);
            }
        }
        return known;
    }

    /** Applies a change that can bring a deadline forward to each of a rule's keys. */
    public void update(Handler<?> handler, Consumer<Key> change) {
        Partition partition = partitions.of(handler);
        for (ClockedKey key : partition.keys.values()) {
            change.accept(key);
            partition.reschedule(key);
        }
    }

    public void endRecord() {
        depth = 0;
        shed();
        moment.endRecord();
    }

    /** Lets throttled rules back in, and renews the allowances. */
    public void nextRound() {
        throttle.release();
        moment.meter().beginRound();
    }

    /** Enters all that the keys and rules hold. Only shedding from the result changes anything. */
    public List<Estate> weigh(Census census) {
        return partitions.all().stream()
                .map(partition -> new Estate(partition, census, key -> step(key, key.nextRelease())))
                .toList();
    }

    /** Adds when each key is next due. The timers' own entries may be early, and differently so after a restore. */
    public void addTimersTo(Digest digest) {
        partitions.all().forEach(partition -> digest.add(partition.sumOfTimers()));
    }

    /** What a rule's expected keys weigh, since they cannot be shed. */
    public static long expectedBytes(Handler<?> handler) {
        return handler.expectedKeys().size() * (ClockedKey.BYTES + handler.emptyBytes());
    }

    /** How many of a key's events are held for {@code lateness}. */
    public static int held(Key key) {
        return key instanceof ClockedKey clocked && clocked.held != null ? clocked.held.size() : 0;
    }

    public void write(SnapshotWriter out) throws IOException {
        lines.write(out);
        for (Partition partition : partitions.all()) {
            partition.write(out);
        }
        throttle.write(out);
    }

    /** Which rules share their keys. It is read before they are added again. */
    public void writeLayout(SnapshotWriter out) throws IOException {
        partitions.writeLayout(out);
    }

    public void readLayout(SnapshotReader in) throws IOException {
        partitions.readLayout(in);
    }

    /** The rules must have been added again first. */
    public void read(SnapshotReader in) throws IOException {
        lines.read(in);
        for (Partition partition : partitions.all()) {
            partition.read(in, lines);
        }
        throttle.read(in);
    }

    private boolean drop(Handler<?> handler, ClockedKey key, String reason) {
        moment.meter().beginCause(false);
        moment.allowActions(key.actionsAllowed);
        boolean known = handler.drop(key, reason);
        feedBack();
        moment.allowActions(true);
        return known;
    }

    private void dispatch(Event event, @Nullable Source source, boolean behind, boolean onReceiverTime) {
        throttle.dispatching(event.type());
        Route route = partitions.openRoute(event.type());
        if (route == null) {
            return;
        }
        moment.nextOrdinal();
        boolean anyDue = false;
        for (int i = 0; i < route.partitions.length; i++) {
            Partition partition = route.partitions[i];
            ClockedKey key = partition.admit(event, source, route.indexes[i] != null, behind);
            route.keys[i] = key;
            if (key != null) {
                if (!key.isOn(line)) {
                    // Composite events and actions' outcomes are Meerkat's own, and come through no input.
                    key.useLine(Reading.isReserved(event.type()) ? key.line : line);
                }
                if (key.provisional) {
                    key.setForwardTo(event.time());
                }
                if (partition.lateness > 0) {
                    hold(key, event, onReceiverTime);
                }
                anyDue |= key.earliest <= reach(key, event);
                if (partition.isOverfull()) {
                    overfull.add(partition);
                }
            }
        }
        if (anyDue && fireBefore(route, event)) {
            // What those deadlines fed to other rules came before this event.
            moment.nextOrdinal();
        }
        for (int i = 0; i < route.partitions.length; i++) {
            ClockedKey key = route.keys[i];
            if (key != null && key.partition.lateness == 0) {
                key.arrive(event.time(), moment.now(), onReceiverTime);
                key.partition.match(key, event, route.indexes[i]);
            }
        }
        feedBack();
    }

    private void hold(ClockedKey key, Event event, boolean onReceiverTime) {
        key.hold(new ClockedKey.Held(event, moment.ordinal(), moment.actionsAllowed()));
        key.arrive(event.time(), moment.now(), onReceiverTime);
        key.earliest = Math.min(key.earliest, event.time());
        timers.bringForward(key);
    }

    /** The time that the key has surely reached, now that the event has come. */
    private static long reach(ClockedKey key, Event event) {
        if (key.partition.lateness == 0) {
            return Math.max(event.time(), key.settled);
        }
        return held(key) > Partition.MOST_HELD ? key.nextRelease() : key.newest - key.partition.lateness;
    }

    /** Fires the deadlines that the event's time has passed, in order across all the keys that it goes to. */
    private boolean fireBefore(Route route, Event event) {
        for (boolean fired = false; ; fired = true) {
            ClockedKey first = null;
            for (ClockedKey key : route.keys) {
                if (key != null
                        && key.earliest <= reach(key, event)
                        && key.partition.findEarliest(key) <= reach(key, event)) {
                    boolean sooner = first == null
                            || key.earliest < first.earliest
                            || (key.earliest == first.earliest && key.serial < first.serial);
                    first = sooner ? key : first;
                }
            }
            if (first == null) {
                return fired;
            }
            step(first, reach(first, event));
        }
    }

    /** Does the key's next thing: a deadline, or else the release of a held event. */
    private void step(ClockedKey key, long horizon) {
        Partition partition = key.partition;
        long deadline = partition.nextDeadline(key);
        boolean allowed = moment.actionsAllowed();
        boolean releases = deadline > key.nextRelease();
        // Each held event, and each run that ends, stems from an event of its own, whatever has now made it due.
        if (depth == 0 && (releases || partition.isOfPatterns())) {
            moment.meter().beginCause(releases);
        }
        if (!releases) {
            // Neither an old file's deadline that a live event passes, nor the reverse, may run an action.
            moment.allowActions(allowed && key.actionsAllowed);
            partition.fireDeadlines(key, deadline, horizon);
        } else {
            ClockedKey.Held held = requireNonNull(key.held).remove();
            throttle.dispatching(held.event().type());
            moment.allowActions(held.actionsAllowed());
            moment.nextOrdinal();
            partition.match(
                    key,
                    held.event(),
                    requireNonNull(partitions.route(held.event().type())).indexFor(partition));
        }
        feedBack();
        moment.allowActions(allowed);
    }

    private void releaseAll(Partition partition, Predicate<Key> chosen) {
        for (ClockedKey key : partition.keys.values().stream().filter(chosen).toList()) {
            while (key.nextRelease() != Key.NEVER) {
                step(key, key.nextRelease());
            }
        }
    }

    /** Each composite event, and all that it causes, comes before the next. */
    private void feedBack() {
        if (moment.hasFired()) {
            for (Moment.Pending pending : moment.takeFired()) {
                CompositeEvent composite = pending.fired().composite();
                moment.decide(pending.fired());
                if (sees(composite.type())) {
                    Event event = composite.toEvent();
                    moment.meter().grew(event);
                    depth++;
                    dispatch(event, null, false, pending.onReceiverTime());
                    depth--;
                }
            }
        }
    }

    /** Keys are shed only between events, when nothing holds one. */
    private void shed() {
        if (!overfull.isEmpty()) {
            overfull.stream().filter(Partition::isOverfull).forEach(Partition::shed);
            overfull.clear();
        }
    }
}
