package io.meerkat.engine.pattern;

import io.meerkat.engine.budget.Census;
import io.meerkat.engine.budget.Share;
import io.meerkat.engine.rule.Abridger;
import io.meerkat.engine.rule.Conclusion;
import io.meerkat.engine.rule.Counts;
import io.meerkat.engine.rule.Explanation;
import io.meerkat.engine.rule.Guard;
import io.meerkat.engine.rule.Handler;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rule.Rule;
import io.meerkat.engine.rule.RuleFrame;
import io.meerkat.engine.store.SnapshotReader;
import io.meerkat.engine.store.SnapshotWriter;
import io.meerkat.model.Digest;
import io.meerkat.model.definition.Form;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.event.Event;
import io.meerkat.model.expression.Term;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a pattern rule: starts, halts and expires its runs, and turns the completed ones into matches. */
public final class PatternHandler extends Handler<Runs> {
    private static final int MOST_MATCHES_AT_ONCE = 10_000;

    private record Halt(String type, Term<RuleFrame> where) {}

    private final Form.Pattern pattern;
    private final Automaton automaton;
    private final Tracer tracer;
    private final Stepper stepper;
    private final Shedder shedder;
    private final Halt[] halts;
    private final long within;
    private final List<Run> completed = new ArrayList<>();

    /** The step after which an absence is awaited, or -1. */
    private final int absenceStep;

    private int openRuns;
    private long cause;
    private int matchesOfCause;

    public PatternHandler(Rule rule, Form.Pattern pattern) {
        super(rule, Runs.class, pattern.within() != null);
        this.pattern = pattern;
        automaton = new Automaton(pattern, rule.lowering());
        tracer = new Tracer(rule, pattern.steps());
        within = pattern.within() == null ? Key.NEVER : pattern.within().toMillis();
        shedder = new Shedder(rule.definition().maxRuns(), tracer);
        stepper = new Stepper(automaton, rule, tracer, within, completed);
        halts = pattern.haltOn().stream()
                .map(halt -> new Halt(
                        halt.type(),
                        rule.lowering().all(Stream.ofNullable(halt.where()).toList())))
                .toArray(Halt[]::new);
        absenceStep = IntStream.range(0, automaton.states.length)
                .filter(step -> automaton.states[step].accepting() && automaton.states[step].relaxedNots() != 0)
                .findFirst()
                .orElse(-1);
    }

    public int openRuns() {
        return openRuns;
    }

    /** The key's open runs, oldest first, as documents that are made only if they are wanted. */
    public Stream<Supplier<Map<String, @Nullable Object>>> describeRuns(Key key) {
        return view(key).documents();
    }

    @Override
    public void onEvent(Key key, Event event, long time) {
        Runs runs = rule.usesHistory() ? ensureState(key) : state(key);
        RuleFrame frame = arrive(runs, event, time);
        for (Halt halt : halts) {
            if (halt.type().equals(event.type()) && halt.where().holds(frame)) {
                if (runs != null) {
                    end(key, runs, "an event fitted haltOn");
                }
                return;
            }
        }
        int occupied = runs == null ? 0 : runs.occupied();
        if (stepper.look(frame, event, rule.moment().ordinal(), occupied) || occupied != 0) {
            step(key, runs, frame, event, time);
        }
    }

    /** Apart from {@link #onEvent}, which is all that most events need, so that the compiler can inline that. */
    private void step(Key key, @Nullable Runs before, RuleFrame frame, Event event, long time) {
        Runs runs = before;
        if (runs != null) {
            openRuns -= runs.size();
            stepper.advance(key, runs, frame, event);
            openRuns += runs.size();
        }
        boolean occupied = stepper.hasBorn() || (runs != null && runs.size() > 0);
        if (!(pattern.singleton() && occupied) && rule.isActiveAt(time)) {
            stepper.start(key, frame, event);
        }
        if (stepper.hasBorn()) {
            runs = ensureState(key);
            int born = stepper.settle(key, runs);
            openRuns += born;
            shedder.grew(born);
        }
        if (!completed.isEmpty()) {
            complete(key, ensureState(key), time);
        }
        if (shedder.isDue(openRuns)) {
            shed();
        }
    }

    @Override
    public void onGap(Key key, long millis) {
        onUnheard(key, millis, rule.moment().ordinal());
    }

    @Override
    public void onUnheard(Key key, long millis, long ordinal) {
        Runs runs = state(key);
        if (runs != null && absenceStep >= 0 && runs.queue(absenceStep).size() > 0) {
            Runs.Gap gap = new Runs.Gap(ordinal, millis);
            rule.moment().meter().grew(Runs.GAP_BYTES);
            runs.gaps = Stream.concat(runs.gaps.stream(), Stream.of(gap)).toList();
        }
    }

    /** A missed event might have ended any of the runs, and a false match is worse than none. */
    @Override
    public void onMissed(Key key) {
        Runs runs = state(key);
        if (runs != null) {
            end(key, runs, "the rule was throttled");
        }
    }

    @Override
    public Optional<List<List<Guard>>> guards(String type) {
        if (rule.usesHistory()) {
            return Optional.empty();
        }
        List<List<Guard>> guards = Guard.of(pattern, type);
        return guards.contains(List.<Guard>of()) ? Optional.empty() : Optional.of(guards);
    }

    @Override
    public boolean isStrict() {
        return automaton.hasStrictEdges();
    }

    @Override
    public boolean isWaiting(Key key) {
        Runs runs = state(key);
        return runs != null && runs.size() > 0;
    }

    @Override
    public void explain(Key key, Explanation explanation) {
        view(key).explain(explanation);
    }

    @Override
    public void writeTotals(SnapshotWriter out) throws IOException {
        shedder.write(out);
    }

    @Override
    public void readTotals(SnapshotReader in) throws IOException {
        shedder.read(in);
    }

    @Override
    protected Runs newState() {
        return new Runs(pattern.steps().size());
    }

    @Override
    protected long ownBytes() {
        return 56 + 4L * pattern.steps().size();
    }

    @Override
    protected void weigh(Runs runs, Census.Account account) {
        runs.weigh(account);
    }

    @Override
    protected void lighten(Key key, Runs runs, Abridger abridger) {
        if (runs.size() > 0) {
            openRuns -= shedder.thin(key, runs, 2, "the site reached its budget");
        }
        runs.gaps = runs.size() == 0 ? List.of() : runs.gaps;
    }

    @Override
    protected long deadline(Key key, Runs runs) {
        long earliest = Key.NEVER;
        for (int left = runs.occupied(); left != 0; left &= left - 1) {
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
        if (!runs.gaps.isEmpty()) {
            long oldest = runs.list().stream().mapToLong(Run::ordinal).min().orElse(Long.MAX_VALUE);
            runs.gaps =
                    runs.gaps.stream().filter(gap -> gap.ordinal() >= oldest).toList();
        }
    }

    @Override
    protected void end(Key key, Runs runs, String reason) {
        discard(key, runs, 0, Long.MAX_VALUE, key.clock(), reason);
    }

    @Override
    protected void adopted(Key key, Runs runs) {
        openRuns += runs.size();
    }

    @Override
    protected void released(Key key, Runs runs) {
        openRuns -= runs.size();
    }

    @Override
    protected void writeState(Runs runs, SnapshotWriter out) throws IOException {
        runs.write(out);
    }

    @Override
    protected void readState(Runs runs, SnapshotReader in) throws IOException {
        runs.read(in);
    }

    Runs runsOf(Key key) {
        return Objects.requireNonNullElseGet(state(key), this::newState);
    }

    private RunsView view(Key key) {
        Runs runs = runsOf(key);
        return new RunsView(rule, pattern, automaton, key, runs, run -> expiry(key, runs, run));
    }

    private boolean expireInOrder(Runs runs, int step) {
        return step != absenceStep || runs.gaps.isEmpty();
    }

    private long expiry(Key key, Runs runs, Run run) {
        return within == Key.NEVER || (run.step() == absenceStep && key.unheardInput() != null)
                ? Key.NEVER
                : run.first().time() + within + (expireInOrder(runs, run.step()) ? 0 : runs.unheard(run));
    }

    private void expire(Key key, Runs runs, int step, long time) {
        RunQueue queue = runs.queue(step);
        boolean needsAnEvent = automaton.states[step].strictNots() != 0;
        int kept = 0;
        int visited = 0;
        for (; visited < queue.size(); visited++) {
            Run run = queue.get(visited);
            if (expiry(key, runs, run) > time || (expireInOrder(runs, step) && waitsItsTurn(run))) {
                if (expireInOrder(runs, step)) {
                    break;
                }
                queue.set(kept++, run);
            } else if (run.pending && step == absenceStep && !(needsAnEvent && run.fresh)) {
                completed.add(run);
            } else {
                tracer.halted(key, run, time, "its window ended");
            }
        }
        runs.remove(step, kept, visited);
    }

    /** The events of an upload share one time. Their absences come a few to a deadline, so that they are no flood. */
    private boolean waitsItsTurn(Run run) {
        return run.step() == absenceStep
                && completed.size() >= Share.FEW / 2
                && completed.get(completed.size() - 1).start() != run.start();
    }

    /** Takes the completed candidates in order, each discarding others as {@code afterMatch} says. */
    private void complete(Key key, Runs runs, long time) {
        rule.share().work(4L * completed.size());
        completed.sort(Run.PRECEDENCE);
        long discardedThrough = -1;
        for (Run match : completed) {
            if (match.start() <= discardedThrough) {
                tracer.halted(key, match, time, "another match was taken");
                continue;
            }
            emit(key, runs, match, time);
            if (pattern.afterMatch() != Form.AfterMatch.KEEP_ALL) {
                boolean pastLast = pattern.afterMatch() == Form.AfterMatch.SKIP_PAST_LAST;
                discardedThrough = pastLast ? match.ordinal() : match.start();
                discard(key, runs, pastLast ? 0 : match.start(), discardedThrough, time, "another match was taken");
            }
        }
        completed.clear();
    }

    private void emit(Key key, Runs runs, Run match, long time) {
        if (time < runs.quietUntil() || rule.isMuted(key)) {
            rule.counts().add(Counts.Of.SUPPRESSED, 1);
            tracer.halted(
                    key, match, time, rule.isMuted(key) ? "it matched while muted" : "it matched during the cooldown");
            return;
        }
        if (isOverworked() || rule.share().isRefused(false)) {
            rule.counts().add(Counts.Of.SHED_MATCHES, 1);
            tracer.halted(key, match, time, "too many matches completed at once");
            return;
        }

        Digest id = rule.identify(key, CompositeEvent.State.MATCHED, time);
        match.chain()
                .forEach(binding -> id.add(binding.step())
                        .add(binding.event().origin())
                        .add(binding.event().sequence()));
        rule.frame().revisit(match.event(), match.time(), runs).after(match);
        boolean given = rule.fire(
                key,
                new Conclusion(
                        id.toId(),
                        CompositeEvent.State.MATCHED,
                        time,
                        RunsView.eventsByStep(pattern, match),
                        null,
                        null));
        if (!given) {
            rule.counts().add(Counts.Of.SHED_MATCHES, 1);
        } else if (!rule.definition().cooldown().isZero()) {
            runs.keepQuietUntil(time + rule.definition().cooldown().toMillis());
        }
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
            runs.remove(step, first, end);
            openRuns -= end - first;
        }
    }

    private void shed() {
        rule.share().work(keys().size());
        Map<Key, Runs> waiting = new LinkedHashMap<>();
        keys().stream().filter(this::isWaiting).forEach(key -> waiting.put(key, ensureState(key)));
        int dropped = shedder.shed(waiting);
        openRuns -= dropped;
        rule.counts().add(Counts.Of.SHED_RUNS, dropped);
    }

    /** Rules that feed each other can multiply matches without end, so one event or deadline gives only so many. */
    private boolean isOverworked() {
        matchesOfCause = cause == rule.moment().meter().cause() ? matchesOfCause + 1 : 1;
        cause = rule.moment().meter().cause();
        return matchesOfCause > MOST_MATCHES_AT_ONCE;
    }
}
