package io.meerkat.engine.pattern;

import io.meerkat.engine.budget.SizeEstimates;
import io.meerkat.engine.context.RuleFrame;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rule.Rule;
import io.meerkat.engine.rule.RuleCounts;
import io.meerkat.messages.Signal.Change;
import io.meerkat.model.event.Event;
import io.meerkat.model.expression.Term;
import io.meerkat.model.expression.Truth;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Advances a key's runs through the automaton by one event. The numbered rules in the comments are in docs/matching.md.
 */
final class RunStepper {
    /** This many runs may branch on one event even when memory is short. */
    private static final int ALWAYS_ALLOWED_BRANCHES = 64;

    private final Automaton automaton;
    private final Rule rule;
    private final RunTracer tracer;
    private final PatternCostLimit costLimit;
    private final long within;

    /** The runs that the event has extended or started, and the matches that it has completed. */
    private final List<Run> newRuns = new ArrayList<>();

    private final List<Run> completed;

    /** The steps whose {@code where}, and the steps whose {@code until}, hold as far as the event alone can tell. */
    private int mayFit;

    private int mayClose;
    private long ordinal;

    /** Caches the size of one layout's field names, because the next event mostly has the same layout. */
    private List<String> layout = List.of();

    private long layoutBytes = SizeEstimates.ofNames(layout);

    RunStepper(
            Automaton automaton,
            Rule rule,
            RunTracer tracer,
            PatternCostLimit costLimit,
            long within,
            List<Run> completed) {
        this.automaton = automaton;
        this.rule = rule;
        this.tracer = tracer;
        this.costLimit = costLimit;
        this.within = within;
        this.completed = completed;
    }

    /** Evaluates the event-only part of each condition that an open or new run waits on. Returns whether any holds. */
    boolean evaluateEventConditions(RuleFrame frame, Event event, long eventOrdinal, int occupied) {
        int watched = automaton.start;
        for (int left = occupied; left != 0; left &= left - 1) {
            watched |= automaton.states[Integer.numberOfTrailingZeros(left)].watched();
        }
        ordinal = eventOrdinal;
        mayFit = passing(watched & automaton.stepsOfType(event.type()), automaton.conditions, frame, true);
        mayClose = passing(watched & automaton.withUntil, automaton.untils, frame, true);
        return mayFit != 0;
    }

    /** Advances the runs that the event can affect, and leaves the others unvisited. */
    void advance(Key key, Runs runs, RuleFrame frame, Event event) {
        for (int left = runs.occupied(); left != 0; left &= left - 1) {
            int step = Integer.numberOfTrailingZeros(left);
            RunQueue queue = runs.queue(step);
            int candidates = mayFit & automaton.states[step].watched();
            boolean affectsAll = queue.awaitsNextEvent || (mayClose & (1 << step)) != 0;
            if (candidates == 0 && !affectsAll) {
                continue;
            }
            long minAge = affectsAll ? 0 : minAge(candidates);
            int kept = 0;
            int visited = 0;
            for (;
                    visited < queue.size()
                            && frame.time() - queue.get(visited).first().time() >= minAge;
                    visited++) {
                Run run = queue.get(visited);
                advance(key, runs, run, frame, event);
                if (run.isOpen()) {
                    queue.set(kept++, run);
                }
            }
            queue.awaitsNextEvent = false;
            runs.remove(step, kept, visited);
            costLimit.charge(visited);
        }
    }

    /** Starts a run at each step that can take the event as a match's first. */
    void start(Key key, RuleFrame frame, Event event) {
        int steps = automaton.start & mayFit;
        if (steps != 0) {
            frame.after(null);
            int takers = passing(steps, automaton.conditions, frame, false)
                    & ~passing(steps & mayClose, automaton.untils, frame, false);
            take(key, null, takers & allowedByGreed(takers), frame, event);
        }
    }

    boolean hasNewRuns() {
        return !newRuns.isEmpty();
    }

    /**
     * Adds the new runs to the key's queues, and returns their number. This comes last, so that a run does not meet the
     * event that made it.
     */
    int addNewRuns(Runs runs, Event event) {
        int count = newRuns.size();
        if (!event.data().names().equals(layout)) {
            layout = event.data().names();
            layoutBytes = SizeEstimates.ofNames(layout);
        }
        rule.context().meter().grew(SizeEstimates.ofEvent(event) + layoutBytes);
        for (int i = 0; i < newRuns.size(); i++) {
            Run run = newRuns.get(i);
            rule.context().meter().grew((runs.occupied() & (1 << run.step())) == 0 ? Runs.QUEUE_BYTES : 0);
            runs.add(run);
            if (automaton.states[run.step()].needsNextEvent()) {
                runs.queue(run.step()).awaitsNextEvent = true;
            }
        }
        long sorted = 0;
        for (int i = 0; i < newRuns.size(); i++) {
            sorted += runs.queue(newRuns.get(i).step()).sort();
        }
        newRuns.clear();
        costLimit.charge(sorted + (long) count * PatternCostLimit.STEPS_PER_NEW_RUN);
        return count;
    }

    private void advance(Key key, Runs runs, Run run, RuleFrame frame, Event event) {
        Automaton.State state = automaton.states[run.step()];
        int loop = 1 << run.step();
        // An absence outlives its window after a listening gap, but can bind no more events (rule 4).
        int edges = frame.time() - run.first().time() < within ? run.edges : 0;
        int nots = state.relaxedNots() | (run.fresh ? state.strictNots() : 0);
        frame.after(run);
        int fitting = passing((edges | nots) & mayFit, automaton.conditions, frame, false);
        int closed = passing(edges & mayClose, automaton.untils, frame, false); // Rule 5.
        edges &= allowedByGreed(fitting & edges & ~closed); // Rule 6.
        if ((fitting & state.strictNots()) != 0) { // Rule 7: the step may still repeat, but not end here.
            edges &= loop;
            run.pending = false;
        }
        int takers = fitting & edges & ~closed;
        edges &= ~(state.strict() | (fitting & state.relaxed()) | (closed & loop)); // Rule 3.
        if ((fitting & state.relaxedNots()) != 0) { // Rule 8: only a later step may still bind this very event.
            takers &= ~loop;
            edges = 0;
            run.pending = false;
        }
        boolean completes = run.pending && state.relaxedNots() == 0;
        if (completes) {
            completed.add(run);
            run.pending = false;
        }
        run.edges = edges;
        run.fresh = false;
        if (takers == 0 && !completes && !run.isOpen()) {
            tracer.ended(
                    key,
                    runs,
                    run,
                    frame.time(),
                    (fitting & nots) != 0 ? "an event fitted a not-step" : "an event broke the sequence");
        }
        take(key, run, takers, frame, event);
    }

    private void take(Key key, @Nullable Run parent, int takers, RuleFrame frame, Event event) {
        for (int left = takers; left != 0; left &= left - 1) {
            if (newRuns.size() + completed.size() >= ALWAYS_ALLOWED_BRANCHES
                    && rule.context().meter().isFarOverBudget()) {
                rule.reportShedding(
                        RuleCounts.Of.SHED_FOR_BUDGET,
                        1,
                        "is opening more runs at once than the site's budget has room for");
                continue;
            }
            int step = Integer.numberOfTrailingZeros(left);
            Automaton.State state = automaton.states[step];
            Run run = Run.of(
                    event,
                    frame.time(),
                    ordinal,
                    step,
                    parent,
                    rule.composites().thresholdsOfStep(step, frame));
            rule.context().meter().grew(run.bytes());

            run.edges = automaton.edges(step, run.count());
            if (state.accepting() && run.count() >= state.min()) {
                run.pending = state.hasNots();
                if (!run.pending) {
                    completed.add(run);
                }
            }
            if (run.isOpen()) {
                newRuns.add(run);
            }
            boolean continuesParent = parent != null && !parent.isOpen() && left == takers;
            tracer.moved(continuesParent ? Change.TRANSITION : Change.CLONE, key, run);
        }
    }

    /**
     * Returns the mask of the steps that may take the event. A greedy step that can take it shuts out every later step.
     */
    private int allowedByGreed(int takers) {
        int greediest = Integer.lowestOneBit(takers & automaton.greedy);
        return greediest == 0 ? -1 : (greediest << 1) - 1;
    }

    private long minAge(int steps) {
        long least = Long.MAX_VALUE;
        for (int left = steps; left != 0; left &= left - 1) {
            least = Math.min(least, automaton.conditions[Integer.numberOfTrailingZeros(left)].minAge());
        }
        return least;
    }

    private static int passing(int steps, Automaton.SplitCondition[] tests, RuleFrame frame, boolean onEvent) {
        int passing = steps;
        for (int left = steps; left != 0; left &= left - 1) {
            Automaton.SplitCondition test = tests[Integer.numberOfTrailingZeros(left)];
            Term<RuleFrame> term = onEvent ? test.onEvent() : test.onRun();
            if (term != null && term.truth(frame) != Truth.TRUE) {
                passing &= ~Integer.lowestOneBit(left);
            }
        }
        return passing;
    }
}
