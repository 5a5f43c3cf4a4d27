package io.meerkat.engine.dispatch;

import static java.util.Objects.requireNonNull;

import io.meerkat.engine.alarm.ConditionHandler;
import io.meerkat.engine.alarm.SilenceRules;
import io.meerkat.engine.context.ContextTerms;
import io.meerkat.engine.context.HistoryPlan;
import io.meerkat.engine.context.KeptEvent;
import io.meerkat.engine.context.KeyHistory;
import io.meerkat.engine.context.RuleFrame;
import io.meerkat.engine.keys.KeyColumn;
import io.meerkat.engine.keys.KeyTable;
import io.meerkat.engine.pattern.PatternHandler;
import io.meerkat.engine.rule.EvaluationContext;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rule.KeyState;
import io.meerkat.engine.rule.Rule;
import io.meerkat.engine.rule.RuleCounts;
import io.meerkat.engine.rule.RuleHandler;
import io.meerkat.engine.rule.Troubles;
import io.meerkat.engine.rule.ValueText;
import io.meerkat.model.Times;
import io.meerkat.model.definition.RuleDefinition;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.FieldPath;
import io.meerkat.model.event.KeyFields;
import io.meerkat.model.event.Reading;
import io.meerkat.model.expression.Expr;
import io.meerkat.model.expression.Lowering;
import io.meerkat.model.expression.Term;
import io.meerkat.model.expression.Truth;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rules, of any form, that see the same events under the same keys. They share one filter, and for each key one clock,
 * one set of last values and windows, and one timer. So a rule that an event cannot affect costs that event nothing.
 */
public final class Partition {
    /**
     * Bounds the buffer of a key that sends fast under a long {@code lateness}. Beyond it, events are matched early.
     */
    static final int MAX_BUFFERED = 100_000;

    final PartitionSignature signature;
    final EvaluationContext context;
    final long lateness;
    final boolean perSource;
    final KeyColumn<ClockedKey> keys;
    final HistoryPlan plan;
    final Lowering<RuleFrame> lowering;
    final BlindRules blindRules;
    final KeyLimit limit = new KeyLimit(this);
    final Reevaluator reevaluator = new Reevaluator(this);

    /** These count events for all the partition's rules together. */
    long late;

    long wrongClock;
    long withoutKey;

    /** How many filtered rules use this partition to learn which events their filters have hidden. */
    int filteredRules;

    @Nullable
    Expr filter;

    boolean filterUsesHistory;

    private final Timers timers;
    private final NavigableMap<Long, RuleHandler<?>> handlers = new TreeMap<>();
    private final Map<String, Matcher> matchers = new HashMap<>();
    private final RuleFrame frame = new RuleFrame();
    private @Nullable Term<RuleFrame> filterTerm;
    private @Nullable SilenceRules silences;
    /** Puts the rounds that take composite events behind the rounds of the same time that give them. */
    private final long serialOffset;

    private long shedValues;
    private long visits;

    /** A key whose last event is older than this is new to one of the rules. */
    private long newestRule = Key.LONG_AGO;

    Partition(
            PartitionSignature signature,
            KeyTable table,
            EvaluationContext context,
            Timers timers,
            BlindRules blindRules) {
        this.signature = signature;
        this.context = context;
        this.timers = timers;
        this.blindRules = blindRules;
        lateness = signature.lateness();
        serialOffset =
                signature.inRounds() && Reading.isReserved(signature.matched().get(0)) ? 1L << 60 : 0;
        perSource = signature.per().equals(KeyFields.SOURCE);
        keys = new KeyColumn<>(table);
        plan = new HistoryPlan(context.meter(), context.thresholds());
        lowering = plan.lowering();
        signature.matched().forEach(type -> matchers.put(type, new Matcher(this, type)));
    }

    public PartitionSignature signature() {
        return signature;
    }

    public HistoryPlan plan() {
        return plan;
    }

    /** Returns the top-level fields that its rules read, and those that their columns and derived fields come from. */
    public Set<String> fieldsRead() {
        Set<String> fields = new HashSet<>(plan.fieldsRead());
        fields.addAll(context.enrichment().fieldsRead());
        return fields;
    }

    public KeyLimit limit() {
        return limit;
    }

    /** Returns the handlers in the order in which their rules were created. */
    public Collection<RuleHandler<?>> handlers() {
        return handlers.values();
    }

    /** Returns a live view of the keys. */
    public List<ClockedKey> keys() {
        return keys.list();
    }

    public @Nullable ClockedKey find(String id) {
        return keys.find(id);
    }

    /** Returns whether the filter lets an event through. {@code key} is null if the key is new. */
    public boolean passes(Event event, @Nullable ClockedKey key) {
        return filterTerm == null || filterTerm.holds(frame.onNext(event, key));
    }

    boolean filterIsUnknownOn(Event event) {
        return filterTerm != null && filterTerm.truth(frame.onNext(event, null)) == Truth.UNKNOWN;
    }

    /** Returns whether forgetting the key could lose an alarm. No limit may evict such a key. */
    public boolean isPinned(ClockedKey key) {
        for (int i = 0; i < key.stateCount(); i++) {
            if (key.stateAt(i).pinsKey()) {
                return true;
            }
        }
        return key.isInRound()
                || silences().anyTracks(key)
                || (key.wasRefused()
                        && handlers().stream()
                                .anyMatch(handler -> handler.rule().needsReevaluation()));
    }

    /** Forgets some keys, whose runs halt and whose alarms clear. */
    public void remove(Collection<ClockedKey> chosen, String reason) {
        Set<ClockedKey> gone = new HashSet<>(chosen);
        for (ClockedKey key : chosen) {
            key.states().forEach(state -> state.handler().drop(key, reason));
            timers.move(key, Key.NEVER);
        }
        keys.removeIf(gone::contains);
        limit.invalidatePinnedCache();
    }

    /**
     * Computes the members of a key's groups again, from what {@code revision} makes of their events, and judges the
     * result. A member leaves if that is null. Returns whether anything changed.
     */
    public boolean reviseGroups(ClockedKey key, Function<Event, @Nullable Event> revision) {
        KeyHistory history = key.history();
        boolean changed = history != null && history.reviseGroups(revision);
        if (changed) {
            reevaluator.afterGroupsChanged(key);
        }
        return changed;
    }

    /** Updates the key's timer after a change that did not come from an event. */
    public void reschedule(ClockedKey key) {
        limit.invalidatePinnedCache();
        timers.move(key, key.elapsedAt(key.updateEarliestDeadline()));
    }

    /** Has each condition evaluate a key's last values again, after their columns or derived fields have changed. */
    public void judgeAgain(ClockedKey key) {
        KeyHistory history = key.history();
        if (history != null) {
            history.holdAgain(key, key.isInRound() ? key.lastTime() : key.clock());
        }
        boolean allowed = context.actionsAllowed();
        for (ConditionHandler condition :
                RuleHandler.only(ConditionHandler.class, handlers()).toList()) {
            context.allowActions(allowed);
            runOrSuspend(condition, key, () -> condition.evaluateLastValues(key));
        }
    }

    /** Adds a rule's needs to the history plan if {@code change} is 1, and removes them if it is -1. */
    void updatePlan(RuleDefinition rule, int change) {
        if (plan.count(rule, change)) {
            for (ClockedKey key : keys()) {
                key.replan(plan, null);
                reschedule(key);
            }
        }
        if (change > 0 && filterTerm == null && rule.filter() != null) {
            filter = rule.filter();
            filterUsesHistory = filter.walk().anyMatch(ContextTerms::readsEarlierEvent);
            filterTerm = lowering.lower(rule.filter());
        }
    }

    /** Adds a handler, which replaces that of the rule's previous version if that is in this partition. */
    void add(RuleHandler<?> handler) {
        handlers.put(handler.rule().createdOrdinal(), handler);
        newestRule = handlers.lastKey();
        RuleDefinition rule = handler.rule().definition();
        RuleCounts counts = handler.rule().counts();
        if (rule.enabled()) {
            counts.follow(RuleCounts.Of.LATE, () -> late);
            counts.follow(RuleCounts.Of.WRONG_CLOCK, () -> wrongClock);
            counts.follow(RuleCounts.Of.WITHOUT_KEY, () -> withoutKey);
            counts.follow(RuleCounts.Of.SHED_VALUES, () -> shedValues);
            limit.addTo(counts);
            Set<FieldPath> filtered =
                    Stream.ofNullable(rule.filter()).flatMap(Expr::fields).collect(Collectors.toSet());
            matchers.forEach(
                    (type, matcher) -> matcher.missing.register(rule.form().conditionsOn(type), counts, filtered));
        }
        invalidateIndexes();
    }

    void remove(RuleHandler<?> handler) {
        handlers.remove(handler.rule().createdOrdinal(), handler);
        newestRule = handlers.isEmpty() ? Key.LONG_AGO : handlers.lastKey();
        RuleDefinition rule = handler.rule().definition();
        if (rule.enabled()) {
            matchers.forEach(
                    (type, matcher) -> matcher.missing.unregister(rule.form().conditionsOn(type)));
        }
        invalidateIndexes();
    }

    /** Returns the matcher for a type, or null if only {@code latest} names the type. */
    @Nullable
    Matcher matcher(String type) {
        return matchers.get(type);
    }

    @Nullable
    ClockedKey keyOf(Event event) {
        String id = perSource ? event.source() : signature.per().keyOf(event);
        return id == null ? null : keys.find(id);
    }

    public ClockedKey ensureKey(String id) {
        ClockedKey key = keys.find(id);
        if (key == null) {
            key = keys.add(id, new ClockedKey(this, context.nextOrdinal() + serialOffset));
            context.meter().grew(ClockedKey.BYTES + keys.table().bytes(key.number()));
            limit.invalidatePinnedCache();
        }
        return key;
    }

    /** Counts a late event, and reports a trouble if the event would have made a condition true. */
    void skipLate(ClockedKey key, Event event, @Nullable Matcher matcher) {
        late++;
        key.rememberLate(event);
        Optional.ofNullable(matcher)
                .flatMap(found -> found.ruleThatMissed(key, event))
                .ifPresent(rule -> context.troubles()
                        .recordLoss(
                                Troubles.Kind.LATE,
                                event.type(),
                                () -> "a late reading of type "
                                        + event.type() + " from '" + event.source() + "', stamped "
                                        + Times.format(event.time())
                                        + ", was not judged, and would have made the rule '" + rule.name() + "' true"));
    }

    /** Records an event in the key's last values and windows, and delivers it to the rules that it can affect. */
    void match(ClockedKey key, Event event, @Nullable Matcher matcher) {
        if (matcher == null) {
            rememberForLatest(key, event);
        } else {
            Matcher.LayoutPlan layout = matcher.layoutOf(event);
            SilenceRules silenceRules = silences();
            long time = key.assignTime(event);
            reevaluator.beforeEvent(key, time);
            if (lateness > 0 && plan.hasGroups() && (key.lastEvent() == null || time > key.lastTime())) {
                recordSnapshot(key, event, time);
            }
            if (key.lastOrdinal() < newestRule) {
                context.sharding().onTracked(key);
            }
            key.recordEvent(event, time, layout);
            key.lowerEarliestDeadline(silenceRules.earliestAfterEvent(key));
            if (!plan.isEmpty()) {
                updateHistory(key, time);
            }
            matcher.match(key, event, layout);
            if (!plan.isEmpty()) {
                reevaluator.afterEvent(key, time);
            }
        }
        timers.bringForward(key);
    }

    /** Puts the buffered events of the same time into the key's groups, so that a pattern meets each group whole. */
    private void recordSnapshot(ClockedKey key, Event first, long time) {
        KeyHistory history = requireNonNull(key.ensureHistory(plan));
        for (Event event : key.bufferedAt(first.time())) {
            if (matchers.containsKey(event.type())) {
                history.recordInGroups(frame.onAlone(event, time), context.meter());
            }
        }
    }

    private void rememberForLatest(ClockedKey key, Event event) {
        long time = key.assignTime(event);
        reevaluator.beforeEvent(key, time);
        key.ensureHistory(plan);
        key.rememberForLatest(new KeptEvent(event, time, key.actionsAllowed), plan);
        reevaluator.advance(key, time, List.of(event.type()));
        key.lowerEarliestDeadline(key.nextExpiry(plan));
    }

    private void updateHistory(ClockedKey key, long time) {
        KeyHistory history = requireNonNull(key.ensureHistory(plan));
        countDropped(history.record(frame.onLast(key, time), context.meter()));
        if (plan.hasExpiries()) {
            key.lowerEarliestDeadline(key.nextExpiry(plan));
        }
    }

    long nextDeadline(ClockedKey key) {
        if (key.isInRound()) {
            return requireNonNull(key.round).deadline();
        }
        KeyHistory history = key.history();
        long earliest = silences().nextDeadline(key);
        if (history != null) {
            earliest = Math.min(earliest, Math.min(key.nextExpiry(plan), history.nextCrossing()));
        }
        for (int i = 0; i < key.stateCount(); i++) {
            earliest = Math.min(earliest, key.stateAt(i).deadline());
        }
        return earliest;
    }

    /** Fires the key's deadlines that are due at {@code time}. Time is known to go on at least to {@code horizon}. */
    void fireDeadlines(ClockedKey key, long time, long horizon) {
        limit.invalidatePinnedCache();
        KeyHistory history = key.history();
        if (key.isInRound()) {
            reevaluator.closeRound(key);
            return;
        } else if (history != null) {
            reevaluator.expire(key, history, time, horizon);
        }
        if (key.isInRound()) {
            // Members have left that the events of this time may bring back, so a hold must not end without those.
            return;
        }
        silences().fire(key, time, (handler, work) -> runOrSuspend(handler, key, work));
        for (KeyState state : key.states()) {
            if (state.deadline() <= time) {
                runOrSuspend(state.handler(), key, () -> state.handler().fireDeadline(key, time, horizon));
            }
        }
        limit.invalidatePinnedCache();
    }

    long beginVisit() {
        limit.invalidatePinnedCache();
        return ++visits;
    }

    void runOrSuspend(RuleHandler<?> handler, ClockedKey key, Runnable work) {
        if (handler.rule().isRunning()) {
            try {
                work.run();
            } catch (RuntimeException e) {
                suspend(handler, key, e);
            }
        }
    }

    /**
     * Suspends a rule that has thrown. Every replica would fail on the same input, so a failure must not stop the log.
     */
    void suspend(RuleHandler<?> handler, ClockedKey key, RuntimeException failure) {
        suspend(
                handler,
                failure instanceof Rule.SuspendedException
                        ? requireNonNull(failure.getMessage())
                        : "it failed on key '" + handler.rule().display(key) + "' with "
                                + failure.getClass().getName());
    }

    public void suspend(RuleHandler<?> handler, String reason) {
        handler.rule().suspend(reason);
        if (handler instanceof PatternHandler pattern) {
            pattern.dropAllRuns();
        }
        keys().forEach(handler::refresh);
        invalidateIndexes();
    }

    /** Names the rules for use in a sentence, as "the rule 'a'" or "the rules 'a', 'b'". */
    public String describeRules() {
        List<String> names = handlers().stream()
                .map(handler -> "'" + handler.rule().name() + "'")
                .toList();
        return (names.size() == 1 ? "the rule " : "the rules ") + ValueText.listFirst(names);
    }

    /** Discards what was derived from the rules, after one has been added, removed or suspended. */
    void invalidateIndexes() {
        matchers.values().forEach(Matcher::invalidateIndex);
        silences = null;
        reevaluator.invalidate();
        limit.invalidatePinnedCache();
    }

    private void countDropped(int values) {
        if (values > 0) {
            shedValues += values;
            context.troubles()
                    .recordLoss(
                            Troubles.Kind.SHEDDING,
                            handlers.firstEntry().getValue().rule().name(),
                            () -> "full windows of " + describeRules() + " drop values early");
        }
    }

    private SilenceRules silences() {
        if (silences == null) {
            silences = new SilenceRules(handlers());
        }
        return silences;
    }
}
