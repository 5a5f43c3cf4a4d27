package io.meerkat.engine.pattern;

import static java.util.Objects.requireNonNull;

import io.meerkat.engine.budget.SizeEstimates;
import io.meerkat.engine.context.Binding;
import io.meerkat.engine.context.RuleFrame;
import io.meerkat.engine.guard.Guard;
import io.meerkat.engine.rule.Adjustment;
import io.meerkat.engine.rule.Conclusion;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rule.KeyState;
import io.meerkat.engine.rule.Rule;
import io.meerkat.engine.rule.RuleCounts;
import io.meerkat.engine.rule.RuleHandler;
import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import io.meerkat.model.Digest;
import io.meerkat.model.definition.RuleForm;
import io.meerkat.model.definition.Step;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.event.Event;
import io.meerkat.model.expression.Expr;
import io.meerkat.model.expression.Term;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a pattern rule: starts, halts and expires its runs, and turns the completed ones into matches. */
public final class PatternHandler extends RuleHandler<Runs> {
    private static final int MAX_MATCHES_AT_ONCE = 10_000;

    /**
     * One deadline completes about this many absences of a key. Any others get a deadline of their own at the same
     * time.
     */
    private static final int ABSENCES_PER_DEADLINE = 8;

    private static final String OVERTAKEN = "another match was taken";

    private record HaltCondition(String type, Term<RuleFrame> where) {}

    final RuleForm.Pattern pattern;
    final Automaton automaton;
    private final Collection<? extends Key> keys;
    private final PatternCostLimit costLimit;
    private final Map<String, List<Guard>> startGuards = new HashMap<>();
    private final Map<String, List<Guard>> laterGuards = new HashMap<>();
    private final RunTracer tracer;
    private final RunStepper stepper;
    private final RunShedder shedder;
    private final HaltCondition[] halts;
    private final long within;
    private final List<Run> completed = new ArrayList<>();

    /**
     * The step after which the pattern waits for an absence, which is a negated step at its end, or -1 if there is
     * none.
     */
    private final int absenceStep;

    /** Whether a later step could take any event, so that an open run must see them all. */
    private final boolean unguarded;

    private int openRuns;

    /** Creates a handler. {@code keys} is a live view of its partition's keys. */
    public PatternHandler(Rule rule, RuleForm.Pattern pattern, Collection<? extends Key> keys) {
        super(rule);
        this.keys = keys;
        this.pattern = pattern;
        automaton = new Automaton(pattern, rule.lowering());
        tracer = new RunTracer(rule, pattern.steps());
        within = pattern.within() == null ? Key.NEVER : pattern.within().toMillis();
        shedder = new RunShedder(rule.definition().maxRuns(), tracer);
        costLimit = new PatternCostLimit(rule.context());
        for (String type : pattern.types()) {
            startGuards.put(
                    type,
                    startingSteps(type).map(step -> Guard.ofStep(step.where())).toList());
            laterGuards.put(type, laterConditions(type).toList());
        }
        unguarded = laterGuards.values().stream().flatMap(List::stream).anyMatch(Guard::acceptsEverything);
        stepper = new RunStepper(automaton, rule, tracer, costLimit, within, completed);
        halts = pattern.haltOn().stream()
                .map(halt -> new HaltCondition(
                        halt.type(),
                        rule.lowering().all(Stream.ofNullable(halt.where()).toList())))
                .toArray(HaltCondition[]::new);
        absenceStep = IntStream.range(0, automaton.states.length)
                .filter(step -> automaton.states[step].accepting() && automaton.states[step].relaxedNots() != 0)
                .findFirst()
                .orElse(-1);
    }

    public int openRuns() {
        return openRuns;
    }

    @Override
    public List<Guard> startGuards(String type) {
        return startGuards.getOrDefault(type, List.of());
    }

    @Override
    public List<Guard> laterGuards(String type) {
        return unguarded ? List.of() : laterGuards.getOrDefault(type, List.of());
    }

    @Override
    public @Nullable Expr unknownCondition(Key key) {
        rule.frame().onLast(key, key.lastTime());
        List<Step> steps = startingSteps(requireNonNull(key.lastEvent()).type()).toList();
        boolean unknown = steps.stream().allMatch(step -> step.where() != null && rule.evaluate(step.where()) == null);
        return unknown && !steps.isEmpty() ? steps.get(0).where() : null;
    }

    @Override
    public Runs newState() {
        return new Runs(pattern.steps().size());
    }

    /** Drops half of the key's longest queue of runs. */
    public void thin(Key key) {
        change(
                key,
                runs -> openRuns -= runs.size() == 0 ? 0 : shedder.thin(key, runs, 2, "the site reached its budget"));
    }

    /** Drops every run, because a rule that was suspended in the middle of an event cannot go on with them. */
    public void dropAllRuns() {
        keys.forEach(key -> drop(key, "the rule was suspended"));
        openRuns = 0;
    }

    /** Writes the state that belongs to no key and cannot be derived from the keys' states. */
    public void writeTotals(SnapshotWriter out) throws IOException {
        shedder.write(out);
        costLimit.write(out);
    }

    public void readTotals(SnapshotReader in) throws IOException {
        shedder.read(in);
        costLimit.read(in);
    }

    @Override
    protected @Nullable Runs onEvent(Key key, @Nullable Runs runs, RuleFrame frame) {
        Event event = requireNonNull(frame.event());
        for (HaltCondition halt : halts) {
            if (halt.type().equals(event.type()) && halt.where().holds(frame.after(null))) {
                if (runs != null) {
                    discard(key, runs, 0, Long.MAX_VALUE, frame.time(), "an event fitted haltOn");
                }
                return runs;
            }
        }
        int occupied = runs == null ? 0 : runs.occupied();
        boolean fits =
                stepper.evaluateEventConditions(frame, event, rule.context().ordinal(), occupied);
        return fits || occupied != 0 ? step(key, runs, frame, event) : runs;
    }

    private @Nullable Runs step(Key key, @Nullable Runs before, RuleFrame frame, Event event) {
        Runs runs = before;
        if (runs != null && runs.size() > 0) {
            openRuns -= runs.size();
            stepper.advance(key, runs, frame, event);
            openRuns += runs.size();
        }
        boolean occupied = stepper.hasNewRuns() || (runs != null && runs.size() > 0);
        if (!(pattern.singleton() && occupied) && rule.isActiveAt(frame.time())) {
            stepper.start(key, frame, event);
        }
        if (stepper.hasNewRuns() || !completed.isEmpty()) {
            runs = runs != null ? runs : attach(key, newState());
            int added = stepper.addNewRuns(runs, event);
            openRuns += added;
            shedder.grew(added);

            if (!completed.isEmpty()) {
                complete(key, runs, frame.time());
            }
            if (shedder.isDue(openRuns)) {
                shed(key);
            }
        }
        return runs;
    }

    /** Postpones open absences by a gap or an outage, because the event that ends them could not have arrived in it. */
    @Override
    protected void onAdjustment(Key key, Runs runs, Adjustment adjustment) {
        long millis = adjustment instanceof Adjustment.ListeningGap gap
                ? gap.millis()
                : adjustment instanceof Adjustment.InputOutage outage ? outage.millis() : 0;
        if (millis > 0 && absenceStep >= 0 && runs.queue(absenceStep).size() > 0) {
            rule.context().meter().grew(Runs.DOWNTIME_BYTES);
            runs.downtimes = Stream.concat(
                            runs.downtimes.stream(), Stream.of(new Runs.Downtime(key.lastOrdinal(), millis)))
                    .toList();
        }
    }

    @Override
    protected KeyState.Interest interest(Runs runs) {
        if (runs.size() > 0) {
            return unguarded || runs.awaitsNextEvent()
                    ? KeyState.Interest.EVERY_EVENT
                    : KeyState.Interest.GUARDED_EVENTS;
        }
        return runs.lastHaltReason == null && runs.suppressedUntil() == Key.LONG_AGO
                ? KeyState.Interest.ENDED
                : KeyState.Interest.NO_EVENT;
    }

    @Override
    protected void count(Key key, Runs runs, int change) {
        openRuns += change * runs.size();
    }

    @Override
    protected long deadline(Key key, Runs runs) {
        long earliest = Key.NEVER;
        for (int left = within == Key.NEVER ? 0 : runs.occupied(); left != 0; left &= left - 1) {
            int step = Integer.numberOfTrailingZeros(left);
            RunQueue queue = runs.queue(step);
            for (int i = expireInOrder(runs, step) ? 0 : queue.size() - 1; i >= 0; i--) {
                earliest = Math.min(earliest, expiry(key, runs, queue.get(i)));
            }
        }
        return earliest;
    }

    @Override
    protected void onDeadline(Key key, Runs runs, long time, long horizon) {
        openRuns -= runs.size();
        for (int left = runs.occupied(); left != 0; left &= left - 1) {
            expire(key, runs, Integer.numberOfTrailingZeros(left), time);
        }
        openRuns += runs.size();
        complete(key, runs, time);
        if (!runs.downtimes.isEmpty()) {
            long oldest = runs.list().stream().mapToLong(Run::ordinal).min().orElse(Long.MAX_VALUE);
            runs.downtimes = runs.downtimes.stream()
                    .filter(gap -> gap.ordinal() >= oldest)
                    .toList();
        }
    }

    @Override
    protected void end(Key key, Runs runs, String reason) {
        discard(key, runs, 0, Long.MAX_VALUE, key.clock(), reason);
    }

    Runs runsOf(Key key) {
        return Objects.requireNonNullElseGet(state(key), this::newState);
    }

    private boolean expireInOrder(Runs runs, int step) {
        return step != absenceStep || runs.downtimes.isEmpty();
    }

    long expiry(Key key, Runs runs, Run run) {
        return within == Key.NEVER || (run.step() == absenceStep && key.outageReason() != null)
                ? Key.NEVER
                : run.first().time() + within + (expireInOrder(runs, run.step()) ? 0 : runs.downtimeSince(run));
    }

    private void expire(Key key, Runs runs, int step, long time) {
        RunQueue queue = runs.queue(step);
        boolean needsAnEvent = automaton.states[step].strictNots() != 0;
        int kept = 0;
        int visited = 0;
        for (; visited < queue.size(); visited++) {
            Run run = queue.get(visited);
            if (expiry(key, runs, run) > time || (expireInOrder(runs, step) && isDeferred(run))) {
                if (expireInOrder(runs, step)) {
                    break;
                }
                queue.set(kept++, run);
            } else if (run.pending && step == absenceStep && !(needsAnEvent && run.fresh)) {
                completed.add(run);
            } else {
                tracer.ended(key, runs, run, time, "its window ended");
            }
        }
        runs.remove(step, kept, visited);
    }

    /**
     * Returns whether an absence must wait for the next deadline. The events of an upload share one time, and their
     * absences would otherwise all complete at once.
     */
    private boolean isDeferred(Run run) {
        return run.step() == absenceStep
                && completed.size() >= ABSENCES_PER_DEADLINE
                && completed.get(completed.size() - 1).start() != run.start();
    }

    /** Emits the completed runs in order of precedence. Each discards other runs as {@code afterMatch} says. */
    private void complete(Key key, Runs runs, long time) {
        costLimit.charge(4L * completed.size());
        completed.sort(Run.PRECEDENCE);
        long discardedThrough = -1;
        for (Run match : completed) {
            if (match.start() <= discardedThrough) {
                tracer.halted(key, match, time, OVERTAKEN);
                continue;
            }
            emit(key, runs, match, time);
            if (pattern.afterMatch() != RuleForm.AfterMatch.KEEP_ALL) {
                boolean pastLast = pattern.afterMatch() == RuleForm.AfterMatch.SKIP_PAST_LAST;
                discardedThrough = pastLast ? match.ordinal() : match.start();
                discard(key, runs, pastLast ? 0 : match.start(), discardedThrough, time, OVERTAKEN);
            }
        }
        completed.clear();
    }

    private void emit(Key key, Runs runs, Run match, long time) {
        if (time < runs.suppressedUntil() || rule.isMuted(key)) {
            rule.counts().add(RuleCounts.Of.SUPPRESSED, 1);
            tracer.ended(
                    key,
                    runs,
                    match,
                    time,
                    rule.isMuted(key) ? "it matched while muted" : "it matched during the cooldown");
            return;
        }
        // Rules that feed each other can multiply matches without end, so one event or deadline gives only so many.
        if (costLimit.countMatch() > MAX_MATCHES_AT_ONCE) {
            rule.reportShedding(
                    RuleCounts.Of.SHED_MATCHES,
                    1,
                    "drops matches, since more than " + MAX_MATCHES_AT_ONCE + " complete at once");
            tracer.ended(key, runs, match, time, "too many matches completed at once");
            return;
        }
        Digest id = rule.composites().id(key, CompositeEvent.State.MATCHED, time);
        List<Binding> chain = match.chain();
        chain.forEach(binding -> id.add(binding.step())
                .add(binding.event().origin())
                .add(binding.event().sequence()));
        rule.frame().onMatch(match, key, time);
        CompositeEvent composite = rule.composites()
                .fire(
                        key,
                        new Conclusion(
                                id.toId(),
                                CompositeEvent.State.MATCHED,
                                time,
                                RunExplainer.eventsByStep(pattern, chain),
                                null,
                                null));
        runs.lastHaltReason = null;
        if (!rule.definition().cooldown().isZero()) {
            runs.suppressUntil(time + rule.definition().cooldown().toMillis());
        }
        costLimit.charge(PatternCostLimit.STEPS_PER_MATCH
                + 2L * composite.message().length()
                + SizeEstimates.ofValues(composite.data())
                + 8L * chain.size());
    }

    /** Halts the runs whose first event lies between two ordinals, both included. */
    private void discard(Key key, Runs runs, long from, long through, long time, String reason) {
        for (int left = runs.occupied(); left != 0; left &= left - 1) {
            int step = Integer.numberOfTrailingZeros(left);
            RunQueue queue = runs.queue(step);
            int first = queue.countThrough(from - 1);
            int end = queue.countThrough(through);
            for (int i = first; i < end && tracer.isOn(); i++) {
                tracer.halted(key, queue.get(i), time, reason);
            }
            if (end > first && !reason.equals(OVERTAKEN)) {
                runs.recordHalt(reason, time);
            }
            runs.remove(step, first, end);
            openRuns -= end - first;
        }
    }

    /**
     * Sheds runs across all keys. It refreshes every key's state but that of {@code current}, which the caller
     * refreshes.
     */
    private void shed(Key current) {
        Map<Key, Runs> waiting = new LinkedHashMap<>();
        keys.forEach(key -> Optional.ofNullable(state(key))
                .filter(runs -> runs.size() > 0)
                .ifPresent(runs -> waiting.put(key, runs)));
        int dropped = shedder.shed(waiting);
        openRuns -= dropped;
        waiting.remove(current);
        waiting.forEach(this::refresh);
        costLimit.charge(4L * openRuns);
        rule.reportShedding(
                RuleCounts.Of.SHED_RUNS,
                dropped,
                "sheds runs at its maxRuns of " + rule.definition().maxRuns());
    }

    private Stream<Step> startingSteps(String type) {
        return Automaton.stepsIn(automaton.start & automaton.stepsOfType(type)).mapToObj(pattern.steps()::get);
    }

    /** Returns the guards of every condition that an open run tests an event of this type by. */
    private Stream<Guard> laterConditions(String type) {
        List<Step> steps = pattern.steps();
        return Stream.of(
                        steps.stream()
                                .skip(steps.get(0).max() == 1 ? 1 : 0)
                                .filter(step -> step.type().equals(type))
                                .map(step -> Guard.ofStep(step.where())),
                        steps.stream().filter(step -> step.until() != null).map(step -> Guard.ofStep(step.until())),
                        pattern.haltOn().stream()
                                .filter(halt -> halt.type().equals(type))
                                .map(halt -> Guard.ofStep(halt.where())))
                .flatMap(part -> part);
    }
}
