package io.meerkat.engine.dispatch;

import static java.util.Objects.requireNonNull;

import io.meerkat.engine.alarm.SilenceHandler;
import io.meerkat.engine.rule.EvaluationContext;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rule.RuleHandler;
import io.meerkat.engine.traffic.SourceState;
import io.meerkat.messages.BatchOrigin;
import io.meerkat.model.Digest;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.Reading;
import io.meerkat.sequencer.Release;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Takes events and the passing of time to the partitions, in order, and feeds their composite events back in at once. */
public final class EventDispatcher {
    private final EvaluationContext moment;
    private final Partitions partitions;
    private final Timers timers;
    final InputHealth lines;
    private final Set<Partition> overfull = new LinkedHashSet<>();

    /** What the present batch came through. */
    private SubscriptionUptime line = SubscriptionUptime.NONE;

    /** How many composite events are being fed back, one within another. */
    private int depth;

    public EventDispatcher(EvaluationContext moment, Partitions partitions) {
        this.moment = moment;
        this.partitions = partitions;
        this.timers = partitions.timers;
        this.lines = new InputHealth(moment.troubles());
    }

    /** Null if no rule sees the type. It holds until the rules change. */
    public @Nullable Route route(String type) {
        return partitions.route(type);
    }

    /**
     * Takes an event from outside.
     *
     * @param source null if it cannot be late
     * @param wrongClock its device's time could not be used as it was
     */
    public void accept(
            Route route, Event event, @Nullable SourceState source, SourceState.Standing standing, boolean wrongClock) {
        moment.beginCause();
        dispatch(route, event, source, standing, wrongClock, !event.hasDeviceTime());
        shed();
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
        moment.allowActions(true);
        step(key, key.clockAt(horizon));
        shed();
    }

    /** Takes account of who was listening in the {@code millis} up to a release, and of where its events come from. */
    public void listen(Release release, long millis) {
        long gap = release.gap();
        if (gap > 0) {
            eachKey(key -> true, key -> key.passGap(gap));
        }
        if (lines.pass(Math.max(0, millis - gap), gap > 0, release.stamp())) {
            eachKey(key -> !key.line.equals(SubscriptionUptime.NONE), key -> key.useLine(lines.find(key.line.input)));
        }
        BatchOrigin via = release.batch() == null ? null : release.batch().via();
        line = via == null ? lines.posted : lines.find(via.input());
    }

    /**
     * The receiver's clock has been set forward or back. Keys whose events take their times from it move with it, or
     * their next event would seem to come that much later or earlier. Held events cannot move, so they go on first.
     */
    public void shift(long millis) {
        eachKey(Key::isOnReceiverTime, key -> release(key, key.held()));
        eachKey(Key::isOnReceiverTime, key -> key.shift(millis));
    }

    /** Starts the silence of the keys that a rule expects. */
    public void expect(SilenceHandler handler) {
        Partition partition = partitions.of(handler);
        for (String id : handler.rule().isRunning() ? handler.expectedKeys() : List.<String>of()) {
            ClockedKey key = partition.ensureKey(id);
            if (key.provisional && !key.isOn(lines.any)) {
                key.useLine(lines.any);
            }
            if (!handler.knows(key)) {
                change(key, () -> handler.watchFromNow(key));
            }
        }
    }

    /** Does something to each of a rule's keys that no event has brought about. */
    public void update(RuleHandler<?> handler, Consumer<ClockedKey> update) {
        for (ClockedKey key : List.copyOf(partitions.of(handler).keys())) {
            change(key, () -> update.accept(key));
        }
    }

    /** Does something to a key, which may give composite events and move its deadlines. */
    public void change(ClockedKey key, Runnable change) {
        moment.beginCause();
        moment.allowActions(key.actionsAllowed);
        change.run();
        if (!key.isRemoved()) {
            key.partition.reschedule(key);
        }
        feedBack();
        moment.allowActions(true);
    }

    /** Matches a key's oldest held events, without waiting for {@code lateness} to pass. */
    public void release(ClockedKey key, int events) {
        for (int left = key.held() - events; key.held() > left; ) {
            step(key, key.nextRelease());
        }
    }

    /** Looks, once in each second, whether rules have gone blind or see again. */
    public void review() {
        partitions.blindness.review(partitions);
    }

    public void endRecord() {
        depth = 0;
        shed();
        moment.endRecord();
    }

    /** Adds when each key is next due. The timers' own entries may be early, and differently so after a restore. */
    public void addTimersTo(Digest digest) {
        for (Partition partition : partitions.all()) {
            long sum = 0;
            for (ClockedKey key : partition.keys()) {
                sum += key.elapsedAt(Math.min(key.nextRelease(), partition.nextDeadline(key))) ^ key.serial;
            }
            digest.add(sum);
        }
    }

    private void eachKey(Predicate<ClockedKey> chosen, Consumer<ClockedKey> visit) {
        partitions
                .all()
                .forEach(partition ->
                        partition.keys().stream().filter(chosen).toList().forEach(visit));
    }

    private void dispatch(
            Route route,
            Event event,
            @Nullable SourceState source,
            SourceState.Standing standing,
            boolean wrongClock,
            boolean onReceiverTime) {

        moment.nextOrdinal();
        int stops = route.choose(event);
        Route.Stop first = route.chosen[0];
        ClockedKey firstKey = stops == 0 ? null : enter(first, event, source, standing, wrongClock, onReceiverTime);
        boolean anyDue = isDue(firstKey, event);
        for (int i = 1; i < stops; i++) {
            Route.Stop stop = route.chosen[i];
            stop.key = enter(stop, event, source, standing, wrongClock, onReceiverTime);
            anyDue |= isDue(stop.key, event);
        }
        if (anyDue) {
            first.key = firstKey;
            fireBefore(route, stops, event);
        }
        // Most routes have one stop, whose key is kept at hand.
        match(first, firstKey, event, onReceiverTime);
        for (int i = 1; i < stops; i++) {
            match(route.chosen[i], route.chosen[i].key, event, onReceiverTime);
        }
        feedBack();
    }

    /** The event's key, ready for it. Null if the partition's rules pass the event over. */
    private @Nullable ClockedKey enter(
            Route.Stop stop,
            Event event,
            @Nullable SourceState source,
            SourceState.Standing standing,
            boolean wrongClock,
            boolean onReceiverTime) {
        Partition partition = stop.partition;
        ClockedKey key =
                partition.perSource && source != null ? stop.keys.get(source.number()) : partition.keyOf(event);
        if (key == null || partition.filter != null || standing == SourceState.Standing.LATE) {
            key = admit(stop, key, event, standing);
        }
        if (key != null) {
            if (!key.isOn(line)
                    || key.provisional
                    || partition.lateness > 0
                    || (source != null && source.hasRestarted())) {
                prepare(key, event, source, standing, onReceiverTime);
            }
            if (wrongClock || key.wrongClock) {
                key.wrongClock = wrongClock;
                partition.wrongClock += wrongClock ? 1 : 0;
            }
        }
        return key;
    }

    private void match(Route.Stop stop, @Nullable ClockedKey key, Event event, boolean onReceiverTime) {
        if (key != null && stop.partition.lateness == 0) {
            key.arrive(event.time(), moment.now(), onReceiverTime);
            stop.partition.match(key, event, stop.matcher);
        }
    }

    private static boolean isDue(@Nullable ClockedKey key, Event event) {
        return key != null && key.earliest() <= reach(key, event);
    }

    /** Applies the filter, makes a key that is not {@code known}, and passes over a late event. */
    private @Nullable ClockedKey admit(
            Route.Stop stop, @Nullable ClockedKey known, Event event, SourceState.Standing standing) {
        Partition partition = stop.partition;
        if (stop.matcher != null && !partition.passes(event, known)) {
            return null;
        }
        ClockedKey key = known != null
                ? known
                : admitNew(partition, partition.shape.per().keyOf(event));
        if (key != null
                && standing == SourceState.Standing.LATE
                && (partition.lateness == 0 || event.time() < key.settled)) {
            partition.passOverLate(key, event, stop.matcher);
            return null;
        }
        return key;
    }

    private @Nullable ClockedKey admitNew(Partition partition, @Nullable String id) {
        if (id == null) {
            partition.withoutKey++;
            return null;
        }
        if (!partition.limit.admits(id)) {
            return null;
        }
        ClockedKey key = partition.ensureKey(id);
        if (partition.limit.isExceeded()) {
            overfull.add(partition);
        }
        return key;
    }

    /** Sees to the key's input and clock, and holds the event if it must wait. */
    private void prepare(
            ClockedKey key,
            Event event,
            @Nullable SourceState source,
            SourceState.Standing standing,
            boolean onReceiverTime) {
        // Composite events and actions' outcomes are Meerkat's own, and come through no input.
        SubscriptionUptime next = Reading.isReserved(event.type()) ? key.line : line;
        if (!key.isOn(next)) {
            key.useLine(next);
        }
        if (key.provisional) {
            // A first event from a device whose clock is ahead must not seem to end a wait that was timed by the
            // receiver's.
            key.setTo(Math.max(event.time(), key.clock() + key.partition.lateness));
        } else if (source != null && source.hasRestarted() && followsNewClock(key, event, standing)) {
            release(key, key.held());
            key.setTo(event.time());
        }
        if (key.partition.lateness > 0) {
            key.hold(new ClockedKey.Held(event, moment.ordinal(), moment.actionsAllowed()));
            key.arrive(event.time(), moment.now(), onReceiverTime);
            key.expectAt(event.time());
            timers.bringForward(key);
        }
    }

    /**
     * Whether a key's clock must be set to that of a source which has restarted its own. A key that another source fed last keeps
     * its clock. One that did not get the first event on the new clock is told by its own last event being newer.
     */
    private static boolean followsNewClock(ClockedKey key, Event event, SourceState.Standing standing) {
        Event last = key.lastEvent();
        boolean behindItself = last != null && last.type().equals(event.type()) && event.time() < last.time();
        return (standing == SourceState.Standing.NEW_CLOCK
                        || (standing == SourceState.Standing.IN_ORDER && behindItself))
                && (last == null || last.source().equals(event.source()));
    }

    /** The time that the key has surely reached, now that the event has come. */
    private static long reach(ClockedKey key, Event event) {
        if (key.partition.lateness == 0) {
            return Math.max(event.time(), key.settled);
        }
        return key.held() > Partition.MOST_HELD ? key.nextRelease() : key.newest - key.partition.lateness;
    }

    /** Fires the deadlines that the event's time has passed, in order across all the keys that it goes to. */
    private void fireBefore(Route route, int stops, Event event) {
        for (boolean fired = false; ; fired = true) {
            ClockedKey first = null;
            for (int i = 0; i < stops; i++) {
                ClockedKey key = route.chosen[i].key;
                if (key != null
                        && key.earliest() <= reach(key, event)
                        && key.partition.findEarliest(key) <= reach(key, event)) {
                    boolean sooner = first == null
                            || key.earliest() < first.earliest()
                            || (key.earliest() == first.earliest() && key.serial < first.serial);
                    first = sooner ? key : first;
                }
            }
            if (first == null) {
                if (fired) {
                    // What those deadlines fed to other rules came before this event.
                    moment.nextOrdinal();
                }
                return;
            }
            step(first, reach(first, event));
        }
    }

    /** Does the key's next thing: a deadline, or else the release of a held event. */
    private void step(ClockedKey key, long horizon) {
        Partition partition = key.partition;
        long deadline = partition.nextDeadline(key);
        boolean allowed = moment.actionsAllowed();
        // Each held event, and each run that ends, stems from an event of its own, whatever has now made it due.
        if (depth == 0) {
            moment.beginCause();
        }
        if (deadline <= key.nextRelease()) {
            // Neither an old file's deadline that a live event passes, nor the reverse, may run an action.
            moment.allowActions(allowed && key.actionsAllowed);
            partition.fireDeadlines(key, deadline, horizon);
        } else {
            ClockedKey.Held held = key.unusual().held.remove();
            moment.allowActions(held.actionsAllowed());
            moment.nextOrdinal();
            partition.match(key, held.event(), partition.matcher(held.event().type()));
        }
        feedBack();
        moment.allowActions(allowed);
    }

    /** Each composite event, and all that it causes, comes before the next. */
    private void feedBack() {
        if (moment.hasFired()) {
            feedBackFired();
        }
    }

    private void feedBackFired() {
        for (EvaluationContext.Pending pending : moment.takeFired()) {
            CompositeEvent composite = pending.fired().composite();
            moment.decide(pending.fired());
            Route route = route(composite.type());
            if (route != null) {
                depth++;
                dispatch(
                        route,
                        composite.toEvent(),
                        null,
                        SourceState.Standing.IN_ORDER,
                        false,
                        pending.onReceiverTime());
                depth--;
            }
        }
    }

    /** Keys are shed only between events, when nothing holds one. */
    private void shed() {
        if (!overfull.isEmpty()) {
            overfull.stream().map(Partition::limit).filter(KeyLimit::isExceeded).forEach(KeyLimit::shed);
            overfull.clear();
        }
    }
}
