package io.meerkat.engine.dispatch;

import static java.util.Objects.requireNonNull;

import io.meerkat.engine.alarm.SilenceHandler;
import io.meerkat.engine.keys.KeyTable;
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
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Delivers events and deadlines to the partitions in order of time. A composite event that a rule gives is delivered to
 * the other rules at once, before the next event.
 *
 * <p>{@link #accept} is the way in for an event, and {@link #nextDue} and {@link #fireNext} for a deadline.
 */
public final class EventDispatcher {
    private final EvaluationContext context;
    private final Partitions partitions;
    private final Timers timers;
    final InputHealth inputs;
    private final Set<Partition> overfull = new LinkedHashSet<>();

    /** The input that the current batch came through. */
    private SubscriptionUptime uptime = SubscriptionUptime.NONE;

    /** How deeply the composite event that is being fed back is nested in others. */
    private int depth;

    public EventDispatcher(EvaluationContext context, Partitions partitions) {
        this.context = context;
        this.partitions = partitions;
        this.timers = partitions.timers;
        this.inputs = new InputHealth(context.troubles());
    }

    /** Returns the route for a type, or null if no rule sees it. The route is valid until the rules change. */
    public @Nullable Route route(String type) {
        return partitions.route(type);
    }

    /**
     * Delivers an event from outside the engine.
     *
     * @param source the state of its source, or null if the event cannot be late
     * @param wrongClock whether its device time had to be replaced or corrected
     */
    public void accept(
            Route route, Event event, @Nullable SourceState source, SourceState.Order order, boolean wrongClock) {
        context.beginCause();
        dispatch(route, event, source, order, wrongClock, !event.hasDeviceTime());
        evictExcessKeys();
    }

    /**
     * Returns the elapsed time of the next deadline of any key, or {@link Key#NEVER} if there is none up to
     * {@code horizon}.
     */
    public long nextDue(long horizon) {
        for (ClockedKey key = timers.first(); key != null && key.due <= horizon; key = timers.first()) {
            long due = key.elapsedAt(key.updateEarliestDeadline());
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
        if (!context.isLive() && waitsForItsTime(key)) {
            // It has waited a millisecond for the other events of its time, which must not show in a backtest.
            context.setTime(context.now() - 1, context.causedAt() - 1, context.detectedAt() - 1);
        }
        fireOrRelease(key, key.clockAt(horizon));
        evictExcessKeys();
    }

    /**
     * Accounts for listening gaps and input outages in the {@code millis} before a release, and notes its batch's
     * input.
     */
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
     * Follows a step of the receiver's clock. Keys that take their times from that clock move with it, or their next
     * event would seem to come that much later or earlier. Buffered events cannot be moved, so they are matched first.
     */
    public void shift(long millis) {
        forEachKeyWhere(Key::isOnReceiverTime, key -> release(key, key.buffered()));
        forEachKeyWhere(Key::isOnReceiverTime, key -> key.shift(millis));
    }

    /** Starts timing the silence of keys that a rule expects. */
    public void startExpectedKeys(SilenceHandler handler, List<String> keys) {
        Partition partition = partitions.of(handler);
        for (String id : handler.rule().isRunning() ? keys : List.<String>of()) {
            ClockedKey key = context.sharding().watchesUnheardKeys() ? partition.ensureKey(id) : partition.find(id);
            if (key == null) {
                continue;
            }
            if (key.provisional && !key.isUpToDateWith(inputs.anyInput)) {
                key.useInput(inputs.anyInput);
            }
            if (!handler.tracks(key)) {
                change(key, () -> handler.startFromNow(key));
            }
            context.sharding().onTracked(key);
        }
    }

    /** Applies a {@link #change} to each key in a rule's partition. */
    public void forEachKey(RuleHandler<?> handler, Consumer<ClockedKey> update) {
        for (ClockedKey key : List.copyOf(partitions.of(handler).keys())) {
            change(key, () -> update.accept(key));
        }
    }

    /** Changes a key other than by an event. It then reschedules the key and feeds back any composite events. */
    public void change(ClockedKey key, Runnable change) {
        context.beginCause();
        context.allowActions(key.actionsAllowed);
        change.run();
        if (key.number() != KeyTable.NONE) {
            key.partition.reevaluator.afterChange(key);
            key.partition.reschedule(key);
        }
        feedBack();
        context.allowActions(true);
    }

    /** Matches a key's oldest buffered events, without waiting for {@code lateness} to pass. */
    public void release(ClockedKey key, int events) {
        for (int left = key.buffered() - events; key.buffered() > left; ) {
            fireOrRelease(key, key.nextRelease());
        }
    }

    /** Ends the waits for further events of a backtest's last time. Returns whether there were any. */
    public boolean stopWaiting(long time) {
        List<ClockedKey> waiting = partitions.all().stream()
                .flatMap(partition -> partition.keys().stream())
                .filter(key -> key.isInRound() || (waitsForItsTime(key) && key.updateEarliestDeadline() <= time))
                .sorted(Comparator.comparingLong(ClockedKey::serial))
                .toList();
        for (ClockedKey key : waiting) {
            do {
                fireOrRelease(key, time);
            } while (key.updateEarliestDeadline() <= time);
            key.partition.reschedule(key);
        }
        return !waiting.isEmpty();
    }

    private static boolean waitsForItsTime(ClockedKey key) {
        return key.isInRound() || key.partition.lateness > 0;
    }

    /** Checks which rules have gone blind or have recovered. It is called once a second. */
    public void scanForBlindRules() {
        partitions.blindRules.scan(partitions);
    }

    public void endRecord() {
        depth = 0;
        evictExcessKeys();
        context.endRecord();
    }

    /**
     * Adds each key's next deadline to a digest. It does not use the timer heap, whose entries may be early and may
     * differ after a restore.
     */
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
        // Most routes have one destination, so the first one's key stays in a local variable.
        match(first, firstKey, event, onReceiverTime);
        for (int i = 1; i < count; i++) {
            match(route.selected[i], route.selected[i].key, event, onReceiverTime);
        }
        feedBack();
    }

    /** Returns the event's key, ready for the event, or null if the partition's rules skip the event. */
    private @Nullable ClockedKey resolveKey(
            Route.Destination destination,
            Event event,
            @Nullable SourceState source,
            SourceState.Order order,
            boolean wrongClock,
            boolean onReceiverTime) {
        Partition partition = destination.partition;
        if (depth > 0 && !context.sharding().feedsComposites(partition.signature.matched())) {
            return null;
        }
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

    /** Applies the filter, creates the key if it is not {@code known}, and skips a late event. */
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

    /** Brings the key's input and clock up to date, and buffers the event if the partition has a {@code lateness}. */
    private void prepare(
            ClockedKey key,
            Event event,
            @Nullable SourceState source,
            SourceState.Order order,
            boolean onReceiverTime) {
        // Composite events and the outcomes of actions are made by Meerkat itself, and come through no input.
        SubscriptionUptime next = Reading.isReserved(event.type()) ? key.uptime : uptime;
        if (!key.isUpToDateWith(next)) {
            key.useInput(next);
        }
        if (key.provisional) {
            // The first event of a device whose clock is ahead must not end a wait that began on the receiver's clock.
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
     * Returns whether a key's clock must be set because the event's source has restarted its clock. A key whose last
     * event came from another source keeps its clock. A key that missed the source's first event on the new clock is
     * recognised by having a last event that is newer than this one.
     */
    private static boolean followsNewClock(ClockedKey key, Event event, SourceState.Order order) {
        Event last = key.lastEvent();
        boolean behindItself = last != null && last.type().equals(event.type()) && event.time() < last.time();
        return (order == SourceState.Order.NEW_CLOCK || (order == SourceState.Order.IN_ORDER && behindItself))
                && (last == null || last.source().equals(event.source()));
    }

    /** Returns the key's watermark: the time up to which deadlines can fire, now that this event has arrived. */
    private static long watermark(ClockedKey key, Event event) {
        if (key.partition.lateness == 0) {
            return Math.max(event.time(), key.matchedUpTo);
        }
        return key.buffered() > Partition.MAX_BUFFERED ? key.nextRelease() : key.newestTime - key.partition.lateness;
    }

    /** Fires the deadlines that the event's time has passed, in order across all the keys that the event goes to. */
    private void fireBefore(Route route, int count, Event event) {
        for (boolean fired = false; ; fired = true) {
            ClockedKey first = null;
            for (int i = 0; i < count; i++) {
                ClockedKey key = route.selected[i].key;
                if (key != null
                        && key.earliestDeadline() <= watermark(key, event)
                        && key.updateEarliestDeadline() <= watermark(key, event)) {
                    boolean sooner = first == null
                            || key.earliestDeadline() < first.earliestDeadline()
                            || (key.earliestDeadline() == first.earliestDeadline() && key.serial < first.serial);
                    first = sooner ? key : first;
                }
            }
            if (first == null) {
                if (fired) {
                    // Composite events from those deadlines have taken ordinals, and this event must come after them.
                    context.nextOrdinal();
                }
                return;
            }
            fireOrRelease(first, watermark(first, event));
        }
    }

    /** Fires the key's next deadline, or matches its next buffered event if that is earlier. */
    private void fireOrRelease(ClockedKey key, long horizon) {
        Partition partition = key.partition;
        long deadline = partition.nextDeadline(key);
        boolean allowed = context.actionsAllowed();
        // A buffered event or an expiring run stems from an event of its own, so its work is charged separately.
        if (depth == 0) {
            context.beginCause();
        }
        if (deadline <= key.nextRelease()) {
            // Actions run only if both the deadline and whatever made it due allow them, so an old file runs none.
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

    /** Delivers pending composite events to other rules, depth first: all that one causes comes before the next. */
    private void feedBack() {
        if (context.hasFired()) {
            feedBackFired();
        }
    }

    private void feedBackFired() {
        for (EvaluationContext.PendingComposite pending : context.takeFired()) {
            CompositeEvent composite = pending.fired().composite();
            context.decide(pending.fired());
            Route route = route(composite.typeForRules());
            if (route != null) {
                depth++;
                dispatch(
                        route,
                        context.enrichment().enrich(composite),
                        null,
                        SourceState.Order.IN_ORDER,
                        false,
                        pending.onReceiverTime());
                depth--;
            }
        }
    }

    /** Evicts keys over {@code maxKeys}. It runs only between events, when no key is in use. */
    private void evictExcessKeys() {
        if (!overfull.isEmpty()) {
            overfull.stream().map(Partition::limit).filter(KeyLimit::isExceeded).forEach(KeyLimit::evictExcess);
            overfull.clear();
        }
    }
}
