package io.meerkat.engine.pattern;

import static java.util.Objects.requireNonNull;

import io.meerkat.engine.context.Binding;
import io.meerkat.engine.rule.Explanation;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rule.Rule;
import io.meerkat.engine.rule.ValueText;
import io.meerkat.model.Times;
import io.meerkat.model.definition.RuleForm;
import io.meerkat.model.definition.Step;
import io.meerkat.model.event.Event;
import io.meerkat.model.expression.Expr;
import io.meerkat.model.expression.Truth;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One key's runs, for people. Reading it changes nothing. */
public final class RunsView {
    private static final int RUNS_EXPLAINED = 10;

    private final Rule rule;
    private final RuleForm.Pattern pattern;
    private final Automaton automaton;
    private final Key key;
    private final Runs runs;
    private final ToLongFunction<Run> expiry;

    public RunsView(PatternHandler handler, Key key) {
        this.rule = handler.rule();
        this.pattern = handler.pattern;
        this.automaton = handler.automaton;
        this.key = key;
        this.runs = handler.runsOf(key);
        this.expiry = run -> handler.expiry(key, runs, run);
    }

    static Map<String, List<Event>> eventsByStep(RuleForm.Pattern pattern, List<Binding> chain) {
        Map<String, List<Event>> steps = new LinkedHashMap<>();
        for (Binding binding : chain) {
            steps.computeIfAbsent(pattern.steps().get(binding.step()).name(), unused -> new ArrayList<>())
                    .add(binding.event());
        }
        return steps;
    }

    /** The open runs, oldest first, as documents that are made only if they are wanted. */
    public Stream<Supplier<Map<String, @Nullable Object>>> documents() {
        return runs.list().stream().sorted(Comparator.comparingLong(Run::start)).map(run -> () -> document(run));
    }

    public void explain(Explanation explanation) {
        explanation.detail("openRuns", runs.size());
        explanation.detail(
                "runs", documents().limit(RUNS_EXPLAINED).map(Supplier::get).toList());
        Run furthest = runs.list().stream()
                .max(Comparator.comparingInt(Run::step)
                        .thenComparingInt(Run::count)
                        .thenComparingLong(run -> -run.start()))
                .orElse(null);
        explanation.say(furthest == null ? "no run is open" : progress(furthest, explanation));
        if (runs.lastHaltReason != null) {
            explanation.say((furthest == null ? "the last run" : "another run") + " ended at "
                    + explanation.time(runs.lastHaltAt) + ", because " + runs.lastHaltReason);
        }
        Event event = key.lastEvent();
        if (event != null) {
            // A run that ends in the last event is explained by the step that took it.
            boolean tookIt = furthest != null && furthest.event().equals(event);
            int steps = furthest == null ? automaton.start : tookIt ? 1 << furthest.step() : waitedOn(furthest);
            rule.frame()
                    .onLast(key, key.lastTime())
                    .after(tookIt ? requireNonNull(furthest).previous() : furthest);
            stepsIn(steps).forEach(step -> explanation.say(verdict(step, event, explanation)));
        }
        if (runs.suppressedUntil() > key.clock()) {
            explanation.say(
                    "matches are dropped until the cooldown ends at " + explanation.time(runs.suppressedUntil()));
        }
    }

    private String progress(Run run, Explanation explanation) {
        Step step = pattern.steps().get(run.step());
        String has = step.max() == 1
                ? "has matched " + step.name()
                : "has " + ValueText.count(run.count(), "event") + " of " + step.name();
        String until = expiry.applyAsLong(run) == Key.NEVER ? "" : explanation.time(expiry.applyAsLong(run));
        String waits = run.pending
                ? "matches " + (automaton.states[run.step()].relaxedNots() == 0 ? "at the next event" : "at " + until)
                        + " unless " + String.join(" or ", names(waitedOn(run) & ~run.edges)) + " comes"
                : "waits for " + String.join(" or ", names(run.edges)) + (until.isEmpty() ? "" : " until " + until);
        String which = runs.size() == 1 ? "1 run is open, which" : runs.size() + " runs are open; the furthest";
        return which + " began at " + explanation.time(run.first().time()) + ", " + has + " and " + waits;
    }

    private String verdict(Step step, Event event, Explanation explanation) {
        Expr where = step.where();
        String outcome;
        if (!step.type().equals(event.type())) {
            outcome = "needs an event of type " + step.type() + ", and the last was of type " + event.type();
        } else if (where == null) {
            outcome = "fits the last event";
        } else {
            outcome = (explanation.truth(where) == Truth.TRUE ? "fits" : "does not fit") + " the last event: "
                    + explanation.describe(step.name(), where);
        }
        return "step " + step.name() + " " + outcome;
    }

    private Map<String, @Nullable Object> document(Run run) {
        Map<String, Object> steps = new LinkedHashMap<>();
        eventsByStep(pattern, run.chain())
                .forEach((step, events) ->
                        steps.put(step, events.stream().map(Event::toDocument).toList()));
        Map<String, @Nullable Object> document = new LinkedHashMap<>();
        document.put("key", rule.display(key));
        document.put("startedAt", Times.format(run.first().time()));
        document.put("expiresAt", expiry.applyAsLong(run) == Key.NEVER ? null : Times.format(expiry.applyAsLong(run)));
        document.put("waitingFor", names(run.edges));
        document.put("unless", names(waitedOn(run) & ~run.edges));
        document.put("steps", steps);
        return document;
    }

    private int waitedOn(Run run) {
        Automaton.State state = automaton.states[run.step()];
        return run.edges | state.relaxedNots() | (run.fresh ? state.strictNots() : 0);
    }

    private List<String> names(int steps) {
        return stepsIn(steps).map(Step::name).toList();
    }

    private Stream<Step> stepsIn(int steps) {
        return IntStream.range(0, pattern.steps().size())
                .filter(i -> (steps & (1 << i)) != 0)
                .mapToObj(pattern.steps()::get);
    }
}
