package io.meerkat.engine.dispatch;

import io.meerkat.engine.alarm.ConditionHandler;
import io.meerkat.engine.context.RuleFrame;
import io.meerkat.engine.guard.Guard;
import io.meerkat.engine.guard.GuardIndex;
import io.meerkat.engine.guard.Hits;
import io.meerkat.engine.rule.KeyState;
import io.meerkat.engine.rule.Rule;
import io.meerkat.engine.rule.RuleHandler;
import io.meerkat.model.event.Event;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Delivers the events of one type to the rules of one partition, whatever their form. A rule gets an event only if the
 * event hits one of its guards, or if the rule's state for the key asks for it.
 */
final class Matcher {
    /** What is computed once for all the events that have the same list of fields. */
    record LayoutPlan(
            MissingFields.LayoutCounts missing,
            GuardIndex.Subset starts,
            GuardIndex.Subset later,
            RuleIndex index,
            Object token) {}

    final MissingFields missing = new MissingFields(this::flushCounts);
    private final LayoutCache<LayoutPlan> layouts =
            new LayoutCache<>(this::makeLayout, layout -> layout.missing().flush());

    private final Partition partition;
    private final String type;
    private final RuleFrame frame = new RuleFrame();

    /** It is built on first use after a change, so that registering many rules does not rebuild it for each. */
    private @Nullable RuleIndex ruleIndex;

    final class RuleIndex {
        final RuleHandler<?>[] rules;
        final GuardIndex starts;
        final GuardIndex later;
        final GuardIndex.Subset allStarts;

        /** The conditions that the index cannot rule out when they are evaluated again without a new event. */
        final List<ConditionHandler> unindexed;

        final long shortestCarry;

        RuleIndex() {
            List<RuleHandler<?>> enabled = partition.handlers().stream()
                    .filter(handler -> handler.rule().definition().enabled())
                    .toList();
            rules = enabled.toArray(RuleHandler<?>[]::new);
            starts = index(enabled, handler -> handler.startGuards(type));
            allStarts = starts.whole();
            later = index(enabled, handler -> handler.laterGuards(type));
            List<ConditionHandler> conditions =
                    RuleHandler.only(ConditionHandler.class, enabled).toList();
            unindexed = conditions.stream()
                    .filter(ConditionHandler::dependsOnItsReading)
                    .toList();
            shortestCarry = conditions.stream()
                    .mapToLong(ConditionHandler::carryMillis)
                    .filter(carry -> carry > 0)
                    .min()
                    .orElse(Long.MAX_VALUE);
        }

        private GuardIndex index(List<RuleHandler<?>> handlers, Function<RuleHandler<?>, List<Guard>> guards) {
            return new GuardIndex(handlers.stream().map(guards).toList(), partition.lowering);
        }
    }

    Matcher(Partition partition, String type) {
        this.partition = partition;
        this.type = type;
    }

    void invalidateIndex() {
        ruleIndex = null;
        layouts.clear();
    }

    LayoutPlan layoutOf(Event event) {
        return layouts.get(event.data().names());
    }

    /** Matches an event that has just been recorded as the key's last. */
    void match(ClockedKey key, Event event, LayoutPlan layout) {
        layout.missing().count(event);
        boolean mayStart = !layout.starts().rulesOut(event.data());
        boolean mayContinue = key.hasGuardedStates() && !layout.later().rulesOut(event.data());
        int unknown = mayStart || mayContinue || key.hasUnguardedStates()
                ? search(key, layout, mayStart, mayContinue)
                : layout.starts().absentOperands();
        if ((unknown != 0 && !lacksOnlyHistory(key, layout)) || key.rare != null) {
            partition.blindRules.recordUnknown(key, unknown, this);
        }
    }

    /**
     * Returns whether operands are unknown only because this is the key's first reading. That is true of every new key,
     * and remembering it for a whole site would waste memory.
     */
    private static boolean lacksOnlyHistory(ClockedKey key, LayoutPlan layout) {
        return key.onFirstEvent
                && key.history() != null
                && layout.missing().absent.isEmpty();
    }

    /** Searches the index and delivers the event. Returns the bits of the operands that were unknown. */
    private int search(ClockedKey key, LayoutPlan layout, boolean mayStart, boolean mayContinue) {
        frame.onLast(key, key.lastTime());
        Hits hits = mayStart ? layout.starts().search(frame, Integer.MAX_VALUE) : Hits.NONE;
        // The index uses last values of any age, so if one may be too old for a rule, any operand may be unknown.
        int unknown = frame.oldestCarriedAge() > layout.index().shortestCarry
                ? -1
                : hits.unknown() | layout.starts().absentOperands();
        boolean guarded = mayContinue && layout.later().search(frame, 1).size() > 0;
        if (hits.size() > 0 || guarded || key.hasUnguardedStates()) {
            deliver(key, layout.index().rules, hits, guarded);
        }
        return unknown;
    }

    /** Evaluates again the conditions that read any of the windows or event types named in {@code changed}. */
    void matchAgain(ClockedKey key, long time, List<String> changed) {
        RuleIndex index = ruleIndex();
        Hits hits = index.allStarts.search(frame.onLast(key, time), Integer.MAX_VALUE);
        if (hits.size() == 0 && !key.hasUnguardedStates() && index.unindexed.isEmpty()) {
            return;
        }
        List<RuleHandler<?>> chosen = new ArrayList<>(index.unindexed);
        key.states().forEach(state -> chosen.add(state.handler()));
        IntStream.range(0, hits.size()).forEach(i -> chosen.add(index.rules[hits.get(i)]));
        long visit = partition.beginVisit();
        for (RuleHandler<?> handler : chosen) {
            if (handler instanceof ConditionHandler condition && handler.beginVisit(visit)) {
                partition.runOrSuspend(handler, key, () -> condition.onDependencyChange(key, time, changed));
            }
        }
    }

    /** Returns a condition rule that a late event would have made true, if there is one. */
    Optional<Rule> ruleThatMissed(ClockedKey key, Event late) {
        RuleIndex index = ruleIndex();
        Hits hits = layoutOf(late).starts().search(frame.onNext(late, key), Integer.MAX_VALUE);
        return IntStream.range(0, hits.size())
                .mapToObj(i -> index.rules[hits.get(i)])
                .filter(handler -> handler.rule().isRunning()
                        && handler instanceof ConditionHandler condition
                        && condition.wouldHold(key, late))
                .map(RuleHandler::rule)
                .findFirst();
    }

    /** Returns the rules whose guards compare any of the operands with these bits. */
    Stream<RuleHandler<?>> rulesComparing(int bits) {
        RuleIndex index = ruleIndex();
        return IntStream.range(0, index.rules.length)
                .filter(rule -> (index.starts.bitsOf(rule) & bits) != 0)
                .mapToObj(rule -> index.rules[rule]);
    }

    private void deliver(ClockedKey key, RuleHandler<?>[] rules, Hits hits, boolean guarded) {
        long visit = partition.beginVisit();
        // The loop runs backwards, because a state that ends is removed from the key.
        for (int i = guarded || key.hasUnguardedStates() ? key.stateCount() - 1 : -1; i >= 0; i--) {
            KeyState state = key.stateAt(i);
            if (state.interest() == KeyState.Interest.EVERY_EVENT
                    || (guarded && state.interest() == KeyState.Interest.GUARDED_EVENTS)) {
                deliver(state.handler(), key, visit);
            }
        }
        for (int i = 0; i < hits.size(); i++) {
            deliver(rules[hits.get(i)], key, visit);
        }
    }

    /** Does what {@link Partition#runOrSuspend} does, without allocating a closure on the per-event path. */
    private void deliver(RuleHandler<?> handler, ClockedKey key, long visit) {
        if (handler.beginVisit(visit)) {
            try {
                handler.process(key, frame);
            } catch (RuntimeException e) {
                partition.suspend(handler, key, e);
            }
        }
    }

    private LayoutPlan makeLayout(List<String> names) {
        RuleIndex index = ruleIndex();
        return new LayoutPlan(
                missing.new LayoutCounts(names),
                index.starts.subsetFor(names),
                index.later.subsetFor(names),
                index,
                new Object());
    }

    private void flushCounts() {
        layouts.forEach(layout -> layout.missing().flush());
    }

    private RuleIndex ruleIndex() {
        if (ruleIndex == null) {
            ruleIndex = new RuleIndex();
        }
        return ruleIndex;
    }
}
