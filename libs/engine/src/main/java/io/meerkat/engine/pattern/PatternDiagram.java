package io.meerkat.engine.pattern;

import io.meerkat.engine.rule.Diagram;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rule.Rule;
import io.meerkat.engine.rule.RuleHandler;
import io.meerkat.engine.rule.ValueText;
import io.meerkat.model.Durations;
import io.meerkat.model.definition.RuleForm;
import io.meerkat.model.definition.Step;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Draws a pattern: a start, a state for each step that a run can wait after, and the match. */
public final class PatternDiagram {
    private final List<Step> steps;
    private final RuleForm.Pattern pattern;
    private final Automaton automaton;

    /** The steps that have a state of their own. Any other completes the match at once. */
    private final List<Integer> waiting;

    private final List<Diagram.Edge> edges = new ArrayList<>();

    private PatternDiagram(Rule rule, RuleForm.Pattern pattern) {
        this.pattern = pattern;
        steps = pattern.steps();
        automaton = new Automaton(pattern, rule.lowering());
        waiting = IntStream.range(0, steps.size())
                .filter(step -> automaton.states[step].watched() != 0)
                .boxed()
                .toList();
    }

    /** Counts the runs of the keys, if the rule has a handler. */
    public static Diagram of(
            Rule rule, RuleForm.Pattern pattern, @Nullable RuleHandler<?> handler, Stream<? extends Key> keys) {
        int[] counts = new int[pattern.steps().size()];
        if (handler instanceof PatternHandler running) {
            keys.map(running::runsOf).forEach(runs -> runs.countInto(counts));
        }
        return new PatternDiagram(rule, pattern).draw(counts);
    }

    private Diagram draw(int[] counts) {
        List<Diagram.State> states = new ArrayList<>(List.of(new Diagram.State("start", "start", 0)));
        leadTo(0, automaton.start, "");
        for (int step : waiting) {
            int from = states.size();
            states.add(new Diagram.State(steps.get(step).name(), "waiting", counts[step]));
            leave(from, step);
        }
        states.add(new Diagram.State("match", "match", 0));
        return new Diagram("pattern", states, edges);
    }

    private void leave(int from, int step) {
        Automaton.State state = automaton.states[step];
        Step own = steps.get(step);
        if (state.max() > 1) {
            String until = own.until() == null ? "" : ", until " + own.until().text();
            edges.add(new Diagram.Edge(from, from, "again" + gap(own.repeatContiguity()) + ", " + times(own) + until));
        }
        String nots = Automaton.stepsIn(state.strictNots() | state.relaxedNots())
                .mapToObj(not -> test(steps.get(not)))
                .collect(Collectors.joining(" or "));
        leadTo(from, state.next(), nots.isEmpty() ? "" : ", with no " + nots + " before");
        if (state.accepting()) {
            edges.add(new Diagram.Edge(from, waiting.size() + 1, completion(state, nots)));
        }
    }

    private String completion(Automaton.State state, String nots) {
        if (nots.isEmpty()) {
            return "has " + ValueText.count(state.min(), "event");
        }
        Duration within = pattern.within();
        return state.relaxedNots() == 0 || within == null
                ? "the next event is no " + nots
                : "no " + nots + " within " + Durations.format(within.toMillis());
    }

    private void leadTo(int from, int takers, String proviso) {
        Automaton.stepsIn(takers).forEach(step -> {
            int to = waiting.contains(step) ? waiting.indexOf(step) + 1 : waiting.size() + 1;
            String gap = from == 0 ? "" : gap(steps.get(step).contiguity());
            edges.add(new Diagram.Edge(from, to, test(steps.get(step)) + gap + proviso));
        });
    }

    private static String test(Step step) {
        return step.type()
                + (step.where() == null ? "" : " where " + step.where().text());
    }

    private static String gap(Step.Contiguity contiguity) {
        return switch (contiguity) {
            case STRICT -> ", straight after";
            case RELAXED -> "";
            case ANY -> ", any later one";
        };
    }

    private static String times(Step step) {
        if (step.max() == Step.UNBOUNDED) {
            return step.min() + " or more in all";
        }
        return (step.min() == step.max() ? "" : step.min() + " to ") + step.max() + " in all";
    }
}
