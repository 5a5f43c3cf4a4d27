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
    private final EvaluationContext context;
    private final Partitions partitions;
    private final Timers timers;
    final InputHealth inputs;
    private final Set<Partition> overfull = new LinkedHashSet<>();

    /** What the present batch came through. */
    private SubscriptionUptime uptime = SubscriptionUptime.NONE;

    /** How many composite events are being fed back, one within another. */
    private int depth;

    public EventDispatcher(EvaluationContext context, Partitions partitions) {
        this.context = context;
        this.partitions = partitions;
        this.timers = partitions.timers;
        this.inputs = new InputHealth(context.troubles());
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
            Route route, Event event, @Nullable SourceState source, SourceState.Order order, boolean wrongClock) {
        context.beginCause();
        dispatch(route, event, source, order, wrongClock, !event.hasDeviceTime());
        evictExcessKeys();
    }

    /** The elapsed time of the next deadline of any key, if it is no later than {@code horizon}; else {@link Key#NEVER}. */
    public long nextDue(long horizon) {
        for (ClockedKey key = timers.first(); key != null && key.due <= horizon; key = timers.first()) {
            long due = key.elapsedAt(key.partition.updateEarliestDeadline(key));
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
        context.allowActions(true);
        fireOrRelease(key, key.clockAt(horizon));
        evictExcessKeys();
    }

    /** Takes account of who was listening in the {@code millis} up to a release, and of where its events come from. */
    public void updateInputs(Release release, long millis) {
        long gap = release.gap();
        if (gap > 0) {
            forEachKeyWhere(key -> true, key -> key.passGap(gap));
        }
        if (inputs.advance(Math.max(0, millis - gap), gap > 0, release.stamp())) {
            forEachKeyWhere(
                    key -> !key.uptime.equals(SubscriptionUptime.NONE),
                    key -> key.useInput(inputs.find(key.uptime.input)));
        }
        BatchOrigin via = release.batch() == null ? null : release.batch().via();
        uptime = via == null ? inputs.http : inputs.find(via.input());
    }

    /**
     * The receiver's clock has been set forward or back. Keys whose events take their times from it move with it, or
     * their next event would seem to come that much later or earlier. Held events cannot move, so they go on first.
     */
    public void shift(long millis) {
        forEachKeyWhere(Key::isOnReceiverTime, key -> release(key, key.buffered()));
        forEachKeyWhere(Key::isOnReceiverTime, key -> key.shift(millis));
    }

    /** Starts the silence of the keys that a rule expects. */
    public void startExpectedKeys(SilenceHandler handler) {
        Partition partition = partitions.of(handler);
        for (String id : handler.rule().isRunning() ? handler.expectedKeys() : List.<String>of()) {
            ClockedKey key = partition.ensureKey(id);
            if (key.provisional && !key.isUpToDateWith(inputs.anyInput)) {
                key.useInput(inputs.anyInput);
            }
            if (!handler.tracks(key)) {
                change(key, () -> handler.startFromNow(key));
            }
        }
    }

    /** Does something to each of a rule's keys that no event has brought about. */
    public void forEachKey(RuleHandler<?> handler, Consumer<ClockedKey> forEachKey) {
        for (ClockedKey key : List.copyOf(partitions.of(handler).keys())) {
            change(key, () -> forEachKey.accept(key));
        }
    }

    /** Does something to a key, which may give composite events and move its deadlines. */
    public void change(ClockedKey key, Runnable change) {
        context.beginCause();
        context.allowActions(key.actionsAllowed);
        change.run();
        if (!key.isRemoved()) {
            key.partition.reschedule(key);
        }
        feedBack();
        context.allowActions(true);
    }

    /** Matches a key's oldest held events, without waiting for {@code lateness} to pass. */
    public void release(ClockedKey key, int events) {
        for (int left = key.buffered() - events; key.buffered() > left; ) {
            fireOrRelease(key, key.nextRelease());
        }
    }

    /** Looks, once in each second, whether rules have gone blind or see again. */
    public void scanForBlindRules() {
        partitions.blindRules.scan(partitions);
    }

    public void endRecord() {
        depth = 0;
        evictExcessKeys();
        context.endRecord();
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

    private void forEachKeyWhere(Predicate<ClockedKey> chosen, Consumer<ClockedKey> visit) {
        partitions
                .all()
                .forEach(partition ->
                        partition.keys().stream().filter(chosen).toList().forEach(visit));
    }

    private void dispatch(
            Route route,
            Event event,
            @Nullable SourceState source,
            SourceState.Order order,
            boolean wrongClock,
            boolean onReceiverTime) {

        context.nextOrdinal();
        int count = route.select(event);
        Route.Destination first = route.selected[0];
        ClockedKey firstKey = count == 0 ? null : resolveKey(first, event, source, order, wrongClock, onReceiverTime);
        boolean anyDue = isDue(firstKey, event);
        for (int i = 1; i < count; i++) {
            Route.Destination destination = route.selected[i];
            destination.key = resolveKey(destination, event, source, order, wrongClock, onReceiverTime);
            anyDue |= isDue(destination.key, event);
        }
        if (anyDue) {
            first.key = firstKey;
            fireBefore(route, count, event);
        }
        // Most routes have one stop, whose key is kept at hand.
        match(first, firstKey, event, onReceiverTime);
        for (int i = 1; i < count; i++) {
            match(route.selected[i], route.selected[i].key, event, onReceiverTime);
        }
        feedBack();
    }

    /** The event's key, ready for it. Null if the partition's rules pass the event over. */
    private @Nullable ClockedKey resolveKey(
            Route.Destination destination,
            Event event,
            @Nullable SourceState source,
            SourceState.Order order,
            boolean wrongClock,
            boolean onReceiverTime) {
        Partition partition = destination.partition;
        ClockedKey key =
                partition.perSource && source != null ? destination.keys.get(source.number()) : partition.keyOf(event);
        if (key == null || partition.filter != null || order == SourceState.Order.LATE) {
            key = admit(destination, key, event, order);
        }
        if (key != null) {
            if (!key.isUpToDateWith(uptime)
                    || key.provisional
                    || partition.lateness > 0
                    || (source != null && source.hasRestarted())) {
                prepare(key, event, source, order, onReceiverTime);
            }
            if (wrongClock || key.wrongClock) {
                key.wrongClock = wrongClock;
                partition.wrongClock += wrongClock ? 1 : 0;
            }
        }
        return key;
    }

    private void match(Route.Destination destination, @Nullable ClockedKey key, Event event, boolean onReceiverTime) {
        if (key != null && destination.partition.lateness == 0) {
            key.advanceClock(event.time(), context.now(), onReceiverTime);
            destination.partition.match(key, event, destination.matcher);
        }
    }

    private static boolean isDue(@Nullable ClockedKey key, Event event) {
        return key != null && key.earliestDeadline() <= watermark(key, event);
    }

    /** Applies the filter, makes a key that is not {@code known}, and passes over a late event. */
    private @Nullable ClockedKey admit(
            Route.Destination destination, @Nullable ClockedKey known, Event event, SourceState.Order order) {
        Partition partition = destination.partition;
        if (destination.matcher != null && !partition.passes(event, known)) {
            return null;
        }
        ClockedKey key = known != null
                ? known
                : admitNew(partition, partition.signature.per().keyOf(event));
        if (key != null
                && order == SourceState.Order.LATE
                && (partition.lateness == 0 || event.time() < key.matchedUpTo)) {
            partition.skipLate(key, event, destination.matcher);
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
            SourceState.Order order,
            boolean onReceiverTime) {
        // Composite events and actions' outcomes are Meerkat's own, and come through no input.
        SubscriptionUptime next = Reading.isReserved(event.type()) ? key.uptime : uptime;
        if (!key.isUpToDateWith(next)) {
            key.useInput(next);
        }
        if (key.provisional) {
            // A first event from a device whose clock is ahead must not seem to end a wait that was timed by the
            // receiver's.
            key.setClock(Math.max(event.time(), key.clock() + key.partition.lateness));
        } else if (source != null && source.hasRestarted() && followsNewClock(key, event, order)) {
            release(key, key.buffered());
            key.setClock(event.time());
        }
        if (key.partition.lateness > 0) {
            key.buffer(new ClockedKey.BufferedEvent(event, context.ordinal(), context.actionsAllowed()));
            key.advanceClock(event.time(), context.now(), onReceiverTime);
            key.lowerEarliestDeadline(event.time());
            timers.bringForward(key);
        }
    }

    /**
     * Whether a key's clock must be set to that of a source which has restarted its own. A key that another source fed last keeps
     * its clock. One that did not get the first event on the new clock is told by its own last event being newer.
     */
    private static boolean followsNewClock(ClockedKey key, Event event, SourceState.Order order) {
        Event last = key.lastEvent();
        boolean behindItself = last != null && last.type().equals(event.type()) && event.time() < last.time();
        return (order == SourceState.Order.NEW_CLOCK || (order == SourceState.Order.IN_ORDER && behindItself))
                && (last == null || last.source().equals(event.source()));
    }

    /** The time that the key has surely reached, now that the event has come. */
    private static long watermark(ClockedKey key, Event event) {
        if (key.partition.lateness == 0) {
            return Math.max(event.time(), key.matchedUpTo);
        }
        return key.buffered() > Partition.MAX_BUFFERED ? key.nextRelease() : key.newestTime - key.partition.lateness;
    }

    /** Fires the deadlines that the event's time has passed, in order across all the keys that it goes to. */
    private void fireBefore(Route route, int count, Event event) {
        for (boolean fired = false; ; fired = true) {
            ClockedKey first = null;
            for (int i = 0; i < count; i++) {
                ClockedKey key = route.selected[i].key;
                if (key != null
                        && key.earliestDeadline() <= watermark(key, event)
                        && key.partition.updateEarliestDeadline(key) <= watermark(key, event)) {
                    boolean sooner = first == null
                            || key.earliestDeadline() < first.earliestDeadline()
                            || (key.earliestDeadline() == first.earliestDeadline() && key.serial < first.serial);
                    first = sooner ? key : first;
                }
            }
            if (first == null) {
                if (fired) {
                    // What those deadlines fed to other rules came before this event.
                    context.nextOrdinal();
                }
                return;
            }
            fireOrRelease(first, watermark(first, event));
        }
    }

    /** Does the key's next thing: a deadline, or else the release of a held event. */
    private void fireOrRelease(ClockedKey key, long horizon) {
        Partition partition = key.partition;
        long deadline = partition.nextDeadline(key);
        boolean allowed = context.actionsAllowed();
        // Each held event, and each run that ends, stems from an event of its own, whatever has now made it due.
        if (depth == 0) {
            context.beginCause();
        }
        if (deadline <= key.nextRelease()) {
            // Neither an old file's deadline that a live event passes, nor the reverse, may run an action.
            context.allowActions(allowed && key.actionsAllowed);
            partition.fireDeadlines(key, deadline, horizon);
        } else {
            ClockedKey.BufferedEvent buffered = key.rare().buffered.remove();
            context.allowActions(buffered.actionsAllowed());
            context.nextOrdinal();
            partition.match(
                    key, buffered.event(), partition.matcher(buffered.event().type()));
        }
        feedBack();
        context.allowActions(allowed);
    }

    /** Each composite event, and all that it causes, comes before the next. */
    private void feedBack() {
        if (context.hasFired()) {
            feedBackFired();
        }
    }

    private void feedBackFired() {
        for (EvaluationContext.PendingComposite pending : context.takeFired()) {
            CompositeEvent composite = pending.fired().composite();
            context.decide(pending.fired());
            Route route = route(composite.type());
            if (route != null) {
                depth++;
                dispatch(route, composite.toEvent(), null, SourceState.Order.IN_ORDER, false, pending.onReceiverTime());
                depth--;
            }
        }
    }

    /** Keys are shed only between events, when nothing holds one. */
    private void evictExcessKeys() {
        if (!overfull.isEmpty()) {
            overfull.stream().map(Partition::limit).filter(KeyLimit::isExceeded).forEach(KeyLimit::evictExcess);
            overfull.clear();
        }
    }
}
