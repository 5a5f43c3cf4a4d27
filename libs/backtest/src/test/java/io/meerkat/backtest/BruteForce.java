package io.meerkat.backtest;

import io.meerkat.model.definition.RuleForm;
import io.meerkat.model.definition.Step;
import io.meerkat.model.definition.Step.Contiguity;
import io.meerkat.model.event.Event;
import io.meerkat.model.expression.Expr;
import io.meerkat.model.expression.FieldReader;
import io.meerkat.model.expression.Frame;
import io.meerkat.model.expression.Lowering;
import io.meerkat.model.expression.Term;
import io.meerkat.model.value.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** docs/matching.md read literally: tries every binding of events to steps, and shares no logic with the automaton. */
@SuppressWarnings("ArrayRecordComponent") // Bindings are arrays, and no two candidates are ever compared as records.
final class BruteForce {
    private static final int UNBOUND = -1;

    /** {@code completion} is twice the index of the completing event, or one less for a deadline before that event. */
    private record Candidate(int[] steps, List<Integer> bound, int completion, long time) {}

    private record View(Event event, long time, int index, int[] steps) implements Frame {}

    private final RuleForm.Pattern pattern;
    private final List<Step> steps;
    private final List<Event> events;
    private final long within;
    private final Lowering<View> lowering = new Lowering<>(this::lower);
    private final IdentityHashMap<Expr, Term<View>> terms = new IdentityHashMap<>();
    private final List<Candidate> candidates = new ArrayList<>();

    BruteForce(RuleForm.Pattern pattern, List<Event> all) {
        this.pattern = pattern;
        this.steps = pattern.steps();
        this.events = all.stream()
                .filter(event -> pattern.types().contains(event.type()))
                .toList();
        this.within =
                pattern.within() == null ? Integer.MAX_VALUE : pattern.within().toMillis();
    }

    /** Each match as its time and its steps' event ids. */
    List<String> matches() {
        int[] binding = new int[events.size()];
        Arrays.fill(binding, UNBOUND);
        bind(binding, 0, 0);
        candidates.sort(Comparator.comparingInt(Candidate::completion)
                .thenComparingLong(Candidate::time)
                .thenComparing(candidate -> candidate.bound().get(0))
                .thenComparing(candidate -> -candidate.bound().size())
                .thenComparing(
                        candidate -> candidate.bound().stream().mapToInt(i -> i).toArray(), Arrays::compare)
                .thenComparing(Candidate::steps, Arrays::compare));
        List<String> matches = new ArrayList<>();
        while (!candidates.isEmpty()) {
            Candidate match = candidates.remove(0);
            Map<String, List<String>> ids = new LinkedHashMap<>();
            match.bound()
                    .forEach(
                            i -> ids.computeIfAbsent(steps.get(match.steps()[i]).name(), unused -> new ArrayList<>())
                                    .add(events.get(i).id()));
            matches.add(match.time() + " " + ids);
            candidates.removeIf(other -> switch (pattern.afterMatch()) {
                case KEEP_ALL -> false;
                case SKIP_TO_NEXT -> other.bound().get(0).equals(match.bound().get(0));
                case SKIP_PAST_LAST -> other.bound().get(0) <= last(match.bound());
            });
        }
        return matches;
    }

    /** Rule 1, and rule 2's "every bound event fits its step". */
    private void bind(int[] binding, int index, int fromStep) {
        if (index == binding.length) {
            judge(binding.clone());
            return;
        }
        bind(binding, index + 1, fromStep);
        for (int step = fromStep; step < steps.size(); step++) {
            if (!steps.get(step).negated() && fits(index, step, binding)) {
                binding[index] = step;
                bind(binding, index + 1, step);
                binding[index] = UNBOUND;
            }
        }
    }

    private void judge(int[] binding) {
        List<Integer> bound = boundTo(binding, 0, steps.size());
        if (bound.isEmpty() || !inWindow(last(bound), bound)) {
            return;
        }
        for (int i = 1; i < bound.size(); i++) {
            if (!contiguous(bound.get(i - 1), bound.get(i), binding[bound.get(i)], binding)) {
                return;
            }
        }
        for (int step = 0; step < steps.size(); step++) {
            if (!(steps.get(step).negated() ? notStepHolds(step, binding, bound) : stepHolds(step, binding))) {
                return;
            }
        }
        List<Step> trailing = steps.subList(binding[last(bound)] + 1, steps.size()).stream()
                .filter(Step::negated)
                .toList();
        if (trailing.stream().anyMatch(step -> step.contiguity() == Contiguity.RELAXED)) {
            long deadline = events.get(bound.get(0)).time() + within;
            int before = (int)
                    events.stream().filter(event -> event.time() < deadline).count();
            candidates.add(new Candidate(binding, bound, 2 * before - 1, deadline));
        } else {
            int at = last(bound) + (trailing.isEmpty() ? 0 : 1);
            candidates.add(new Candidate(binding, bound, 2 * at, events.get(at).time()));
        }
    }

    /** Rules 2, 5 and 6. */
    private boolean stepHolds(int index, int[] binding) {
        Step step = steps.get(index);
        List<Integer> own = boundTo(binding, index, index + 1);
        if (own.isEmpty()
                ? !step.optional()
                : own.size() < step.min() || own.size() > step.max() || closed(index, own.get(0), last(own), binding)) {
            return false;
        }
        List<Integer> before = boundTo(binding, 0, index + 1);
        List<Integer> after = boundTo(binding, index + 1, steps.size());
        if (!step.greedy() || after.isEmpty() || own.size() == step.max()) {
            return true;
        }
        return IntStream.rangeClosed(before.isEmpty() ? after.get(0) : last(before) + 1, after.get(0))
                .noneMatch(x -> fits(x, index, binding)
                        && (before.isEmpty() || contiguous(last(before), x, index, binding))
                        && !closed(index, own.isEmpty() ? x : own.get(0), x, binding));
    }

    /** Rules 7 and 8. */
    private boolean notStepHolds(int index, int[] binding, List<Integer> bound) {
        List<Integer> before = boundTo(binding, 0, index);
        if (before.isEmpty()) {
            return false;
        }
        if (steps.get(index).contiguity() == Contiguity.STRICT) {
            int next = last(before) + 1;
            return next < events.size() && inWindow(next, bound) && !fits(next, index, binding);
        }
        int preceding = binding[last(before)];
        List<Integer> after = boundTo(binding, index, steps.size());
        return IntStream.range(
                        boundTo(binding, preceding, preceding + 1).get(0) + 1,
                        after.isEmpty() ? events.size() : after.get(0))
                .noneMatch(x -> inWindow(x, bound) && fits(x, index, binding));
    }

    /** Rule 3. */
    private boolean contiguous(int p, int q, int step, int[] binding) {
        return switch (binding[p] == step
                ? steps.get(step).repeatContiguity()
                : steps.get(step).contiguity()) {
            case STRICT -> q == p + 1;
            case RELAXED -> IntStream.range(p + 1, q).noneMatch(x -> fits(x, step, binding));
            case ANY -> true;
        };
    }

    private boolean closed(int step, int from, int through, int[] binding) {
        Expr until = steps.get(step).until();
        return until != null && IntStream.rangeClosed(from, through).anyMatch(x -> holds(until, x, binding));
    }

    private boolean inWindow(int x, List<Integer> bound) {
        return events.get(x).time() - events.get(bound.get(0)).time() < within;
    }

    private boolean fits(int x, int index, int[] binding) {
        Step step = steps.get(index);
        return step.type().equals(events.get(x).type()) && (step.where() == null || holds(step.where(), x, binding));
    }

    private boolean holds(Expr condition, int x, int[] binding) {
        return terms.computeIfAbsent(condition, lowering::lower)
                .holds(new View(events.get(x), events.get(x).time(), x, binding));
    }

    private Term<View> lower(Expr.Contextual expr) {
        if (expr instanceof Expr.StepField field) {
            return view -> earlier(view, field.step())
                    .reduce((one, later) -> later)
                    .map(event -> new FieldReader(field.path()).value(event, event.time()))
                    .orElse(null);
        }
        Expr.StepAggregate aggregate = (Expr.StepAggregate) expr;
        return view -> earlier(view, aggregate.step())
                .mapToDouble(event -> aggregate.path() == null
                        ? 1
                        : Values.toNumber(aggregate.path().read(event)))
                .filter(value -> !Double.isNaN(value))
                .sum();
    }

    private Stream<Event> earlier(View view, int step) {
        return IntStream.range(0, view.index())
                .filter(i -> view.steps()[i] == step)
                .mapToObj(events::get);
    }

    private static List<Integer> boundTo(int[] binding, int fromStep, int toStep) {
        return IntStream.range(0, binding.length)
                .filter(i -> binding[i] >= fromStep && binding[i] < toStep)
                .boxed()
                .toList();
    }

    private static int last(List<Integer> indexes) {
        return indexes.get(indexes.size() - 1);
    }
}
