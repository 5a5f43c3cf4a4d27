package io.meerkat.engine.pattern;

import io.meerkat.engine.context.ContextTerms;
import io.meerkat.engine.context.RuleFrame;
import io.meerkat.model.definition.RuleForm;
import io.meerkat.model.definition.Step;
import io.meerkat.model.definition.Step.Contiguity;
import io.meerkat.model.expression.Comparison;
import io.meerkat.model.expression.Expr;
import io.meerkat.model.expression.Lowering;
import io.meerkat.model.expression.Term;
import io.meerkat.model.value.Values;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A pattern compiled to a non-deterministic finite automaton. Its states are the steps that are not negated. An edge
 * leads to a step that can take the next event: the same step, or a later one past any that are optional. Sets of steps
 * are bit masks, with step 0 in the lowest bit.
 */
final class Automaton {
    /**
     * What can follow once a step has bound an event.
     *
     * @param next the later steps that may take an event once this one has enough
     * @param strict the edges that close at the very next event
     * @param relaxed the edges that close at the next event that fits them
     * @param watched every step that an event could matter to
     * @param accepting whether no required step follows
     */
    record State(
            int min,
            int max,
            int next,
            int strict,
            int relaxed,
            int strictNots,
            int relaxedNots,
            int watched,
            boolean accepting) {
        boolean hasNots() {
            return (strictNots | relaxedNots) != 0;
        }

        /**
         * Returns whether the next event matters to a run that has just arrived here, even if the event fits no step.
         */
        boolean needsNextEvent() {
            return (strict | strictNots) != 0;
        }
    }

    /**
     * A condition in two parts, so that the first is evaluated once for each event rather than once for each run.
     *
     * @param minAge how old a run must be, in milliseconds, for the second part to hold
     */
    record SplitCondition(
            @Nullable Term<RuleFrame> onEvent, @Nullable Term<RuleFrame> onRun, long minAge) {}

    final State[] states;
    final SplitCondition[] conditions;
    final SplitCondition[] untils;

    /** The steps that may take a match's first event. */
    final int start;

    final int greedy;
    final int withUntil;

    private final Map<String, Integer> stepsByType = new HashMap<>();

    /** The last answer of {@link #stepsOfType}. Consecutive events mostly share one instance of their type's name. */
    private @Nullable String lastType;

    private int lastSteps;

    Automaton(RuleForm.Pattern pattern, Lowering<RuleFrame> lowering) {
        List<Step> steps = pattern.steps();
        states = IntStream.range(0, steps.size())
                .mapToObj(index -> state(steps, index))
                .toArray(State[]::new);
        conditions = steps.stream()
                .map(step -> split(step.where(), pattern, lowering))
                .toArray(SplitCondition[]::new);
        untils = steps.stream()
                .map(step -> split(step.until(), pattern, lowering))
                .toArray(SplitCondition[]::new);
        start = reachable(steps, 0);
        greedy = mask(steps, Step::greedy);
        withUntil = mask(steps, step -> step.until() != null);
        steps.forEach(step ->
                stepsByType.put(step.type(), mask(steps, other -> other.type().equals(step.type()))));
    }

    @SuppressWarnings("ReferenceEquality") // A name that is equal but not the same instance only costs a lookup.
    int stepsOfType(String type) {
        if (type != lastType) {
            lastSteps = stepsByType.getOrDefault(type, 0);
            lastType = type;
        }
        return lastSteps;
    }

    /** Returns the edges of a run whose last step has bound {@code count} events. */
    int edges(int step, int count) {
        State state = states[step];
        return (count < state.max() ? 1 << step : 0) | (count >= state.min() ? state.next() : 0);
    }

    private static State state(List<Step> steps, int index) {
        Step step = steps.get(index);
        if (step.negated()) {
            return new State(0, 0, 0, 0, 0, 0, 0, 0, false);
        }
        int nots = 0;
        for (int i = index + 1; i < steps.size() && steps.get(i).negated(); i++) {
            nots |= 1 << i;
        }
        int next = reachable(steps, index + 1);
        int loop = step.max() > 1 ? 1 << index : 0;
        int strictSteps = mask(steps, each -> each.contiguity() == Contiguity.STRICT);
        int relaxedSteps = mask(steps, each -> each.contiguity() == Contiguity.RELAXED);
        return new State(
                step.min(),
                step.max(),
                next,
                (next & strictSteps) | (step.repeatContiguity() == Contiguity.STRICT ? loop : 0),
                (next & relaxedSteps) | (step.repeatContiguity() == Contiguity.RELAXED ? loop : 0),
                nots & strictSteps,
                nots & relaxedSteps,
                next | loop | nots,
                steps.stream().skip(index + 1L).noneMatch(Step::isRequired));
    }

    /** Returns the steps that are not negated, from an index up to the first that is required. */
    private static int reachable(List<Step> steps, int from) {
        int reachable = 0;
        for (int i = from; i < steps.size(); i++) {
            reachable |= steps.get(i).negated() ? 0 : 1 << i;
            if (steps.get(i).isRequired()) {
                break;
            }
        }
        return reachable;
    }

    private static int mask(List<Step> steps, Predicate<Step> included) {
        return IntStream.range(0, steps.size())
                .filter(i -> included.test(steps.get(i)))
                .map(i -> 1 << i)
                .sum();
    }

    private static SplitCondition split(
            @Nullable Expr condition, RuleForm.Pattern pattern, Lowering<RuleFrame> lowering) {
        List<Expr> parts = condition == null ? List.of() : condition.conjuncts();
        List<Expr> onRun = parts.stream()
                .filter(part -> part.walk().anyMatch(ContextTerms::readsStep))
                .toList();
        List<Expr> onEvent =
                parts.stream().filter(part -> !onRun.contains(part)).toList();
        long minAge = ContextTerms.startsWithOneEvent(pattern)
                ? onRun.stream().mapToLong(Automaton::minAge).max().orElse(0)
                : 0;
        return new SplitCondition(
                onEvent.isEmpty() ? null : lowering.all(onEvent), onRun.isEmpty() ? null : lowering.all(onRun), minAge);
    }

    /**
     * Recognises a condition such as {@code time - first.time >= 3d}, and returns the age that a run needs to satisfy
     * it.
     */
    private static long minAge(Expr expr) {
        if (expr instanceof Expr.Compare compare
                && (compare.comparison() == Comparison.AT_LEAST || compare.comparison() == Comparison.GREATER)
                && compare.right() instanceof Expr.Literal limit
                && compare.left() instanceof Expr.Arithmetic age
                && age.operator() == '-'
                && age.operands().get(0) instanceof Expr.Field now
                && now.path().is("time")
                && age.operands().get(1) instanceof Expr.StepField then
                && then.step() == 0
                && then.path().is("time")) {
            return Math.max(0, (long) (Values.toNumber(limit.value()) * 1000));
        }
        return 0;
    }

    /** Returns the indexes of the steps in a mask, in order. */
    static IntStream stepsIn(int mask) {
        return IntStream.range(0, Integer.SIZE).filter(step -> (mask & (1 << step)) != 0);
    }
}
