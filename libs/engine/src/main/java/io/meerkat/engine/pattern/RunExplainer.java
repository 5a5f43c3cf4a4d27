package io.meerkat.engine.pattern;

import static java.util.Objects.requireNonNull;

import io.meerkat.engine.context.Binding;
import io.meerkat.engine.rule.ExplanationBuilder;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rule.Rule;
import io.meerkat.engine.rule.ValueText;
import io.meerkat.model.definition.RuleForm;
import io.meerkat.model.definition.Step;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.EventView;
import io.meerkat.model.expression.Expr;
import io.meerkat.model.expression.Truth;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Shows one key's runs under a pattern rule, and says in words how far they have got. It changes no state. */
public final class RunExplainer {

    private final Rule rule;
    private final RuleForm.Pattern pattern;
    private final Automaton automaton;
    private final Key key;
    private final Runs runs;
    private final ToLongFunction<Run> expiry;

    public RunExplainer(PatternHandler handler, Key key) {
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

    /** The open runs, oldest first. Each view is made on demand, since a caller wants only one page of them. */
    public Stream<Supplier<RunView>> views() {
        return runs.list().stream().sorted(Comparator.comparingLong(Run::start)).map(run -> () -> view(run));
    }

    public int openRuns() {
        return runs.size();
    }

    public void explain(ExplanationBuilder explanation) {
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

    private String progress(Run run, ExplanationBuilder explanation) {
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

    private String verdict(Step step, Event event, ExplanationBuilder explanation) {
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

    private RunView view(Run run) {
        long expiresAt = expiry.applyAsLong(run);
        return new RunView(
                rule.display(key),
                Instant.ofEpochMilli(run.first().time()),
                expiresAt == Key.NEVER ? null : Instant.ofEpochMilli(expiresAt),
                names(run.edges),
                names(waitedOn(run) & ~run.edges),
                EventView.byStep(eventsByStep(pattern, run.chain())));
    }

    private int waitedOn(Run run) {
        Automaton.State state = automaton.states[run.step()];
        return run.edges | state.relaxedNots() | (run.fresh ? state.strictNots() : 0);
    }

    private List<String> names(int steps) {
        return stepsIn(steps).map(Step::name).toList();
    }

    private Stream<Step> stepsIn(int steps) {
        return Automaton.stepsIn(steps).mapToObj(pattern.steps()::get);
    }
}
