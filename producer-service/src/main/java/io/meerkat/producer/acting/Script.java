package io.meerkat.producer.acting;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.meerkat.messages.execution.Attempt;
import io.meerkat.messages.execution.Attempt.Result;
import io.meerkat.messages.execution.Execution;
import io.meerkat.messages.execution.ExecutionStatus;
import io.meerkat.messages.execution.Intervention;
import io.meerkat.model.Durations;
import io.meerkat.model.definition.ActionDefinition;
import io.meerkat.model.definition.ActionDefinition.ActionStep;
import io.meerkat.model.definition.ActionDefinition.Delivery;
import io.meerkat.model.definition.ActionDefinition.Send;
import io.meerkat.model.definition.ActionDefinition.Wait;
import io.meerkat.model.definition.Call;
import io.meerkat.producer.backlog.Notice;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Works out an execution's next move from its recorded facts, its definition and its {@link ScriptContext}. It has no
 * state, clock or I/O.
 *
 * <p>The steps run in order, each with the attempts that {@code retry} allows. A step that has used those up while its
 * cause still stands goes into "overtime", where it is tried at longer intervals. When the steps end, an action with
 * {@code finally} records their result and then runs {@link Finally}. Last comes the outcome.
 */
final class Script {
    /** A call is made within this long of the start of its attempt, or not at all. */
    static final long START_PATIENCE_MILLIS = 5_000;

    private static final long REPORT_PATIENCE_MILLIS = 2_000;

    /** An action that expires sooner than this cannot spare the time to see whether a clear follows its raise. */
    private static final long LEAST_TO_SPARE_MILLIS = 10_000;

    private static final Map<Notice, String> WITHDRAWALS = new EnumMap<>(Map.of(
            Notice.RULE_DELETED, "its rule was deleted",
            Notice.RULE_DISABLED, "its rule was disabled",
            Notice.MUTED, "its rule or key was muted"));

    private final Execution execution;
    private final @Nullable ActionDefinition definition;
    private final List<Attempt> made;

    /** The definition is the pinned one if there is one, and null if the action is not defined. */
    Script(Execution execution, @Nullable ActionDefinition definition) {
        this.execution = execution;
        this.definition = definition;
        this.made = execution.made();
    }

    Execution execution() {
        return execution;
    }

    @Nullable
    ActionDefinition definition() {
        return definition;
    }

    /** Whether it has started and has a {@code finally}, which must then run whatever happens. */
    boolean isGuarded() {
        return execution.pin() != null && hasFinally() && (!made.isEmpty() || beginsWithWait());
    }

    /** Whether it has done something that cannot be withdrawn any more. */
    boolean hasStarted() {
        return made.isEmpty()
                ? execution.pin() != null && beginsWithWait()
                : made.get(0).ending() != null;
    }

    /** Whether a call of the steps may have reached its target, or the first step is a wait for something else to end. */
    boolean mayHaveHadEffect() {
        return made.isEmpty() || made.stream().anyMatch(Finally::mayHaveLanded);
    }

    /**
     * Whether a failed execution may have left a device on, because its {@code finally} has failed or because it has
     * none and stopped halfway.
     */
    boolean mayHaveLeftSomethingOn() {
        return isGuarded() ? cleanUp().failure() != null : new StepAttempts(made).any(Result.SUCCEEDED);
    }

    /**
     * When it may first have switched something on. From then it holds its lock and counts against its limit. A first call
     * that was turned away or refused does neither, so a device that is down stops no other.
     */
    OptionalLong engagedSince() {
        Execution.Pin pin = execution.pin();
        if (pin != null && beginsWithWait()) {
            return OptionalLong.of(pin.at());
        }
        return made.stream()
                .filter(Script::engages)
                .mapToLong(Attempt::startedAt)
                .findFirst();
    }

    /** Whether it is engaged for good. A call under way may yet turn out to have reached nothing. */
    boolean staysEngaged() {
        return beginsWithWait()
                ? execution.pin() != null
                : made.stream().anyMatch(one -> one.ending() != null && engages(one));
    }

    private static boolean engages(Attempt attempt) {
        return Finally.mayHaveLanded(attempt) && !attempt.wasTurnedAway() && !attempt.endedAs(Result.REJECTED);
    }

    /** The lock that its action names. */
    @Nullable
    String lock() {
        return definition == null ? null : definition.lock();
    }

    Move refuse(long at, String reason) {
        return end(at, ExecutionStatus.REFUSED, reason);
    }

    /** When an execution that cannot make its first step is looked at again, to see whether it has expired. */
    long restsUntil(ScriptContext now) {
        return Math.max(deadline(now).expiresAt(), now.now() + 1_000);
    }

    /** Whether a crash could do harm if this start were not on the disk, by a second dose or a forgotten pump. */
    boolean needsDisk(Move.Start start) {
        return start.round() == null
                && (requireNonNull(definition).delivery() == Delivery.AT_MOST_ONCE || (hasFinally() && !isGuarded()));
    }

    boolean mustNotBeForgotten() {
        return hasFinally() || (definition != null && definition.delivery() == Delivery.AT_MOST_ONCE);
    }

    /** {@code finally} can be owed even after the outcome. */
    boolean hasWorkLeft(Set<Notice> notices) {
        return execution.outcome() == null || (isGuarded() && owed(ScriptContext.timeless(notices)) != null);
    }

    /**
     * The status once no work is left. If {@code finally} failed at first and succeeded later, that failure no longer
     * counts.
     */
    ExecutionStatus finalStatus() {
        Execution.Ruling verdict = execution.verdict();
        boolean mended = execution.status() == ExecutionStatus.FAILED
                && verdict != null
                && isGuarded()
                && cleanUp().hasSucceeded();
        return mended ? requireNonNull(verdict).status() : execution.status();
    }

    Move next(ScriptContext now) {
        for (Attempt attempt : made) {
            if (attempt.ending() == null) {
                long patience = START_PATIENCE_MILLIS + attempt.timeoutMillis() + REPORT_PATIENCE_MILLIS;
                return new Move.Interrupt(now.after(patience), attempt);
            }
        }
        Execution.Ruling verdict = execution.verdict();
        if (execution.outcome() != null) {
            return requireNonNullElse(isGuarded() ? owed(now) : null, new Move.Rest(Long.MAX_VALUE));
        }
        if (verdict == null) {
            return unlessCancelled(steps(now), now);
        }
        Move.Start start = isGuarded() ? cleanUp().firstPass(now) : null;
        return start != null ? start : conclude(verdict, now);
    }

    /** The next call of {@code finally}, whether or not the execution has its outcome yet. */
    Move.@Nullable Start owed(ScriptContext now) {
        Finally cleanUp = cleanUp();
        Move.Start start = cleanUp.firstPass(now);
        return start != null ? start : cleanUp.debt(now);
    }

    /** How long the waits would take that lie between this move and {@code finally}. */
    long waitsAfter(Move move) {
        int step = Integer.MAX_VALUE;
        if (move instanceof Move.Start start && start.round() == null) {
            step = start.step();
        } else if (move instanceof Move.Interrupt interrupt
                && interrupt.attempt().round() == null) {
            step = interrupt.attempt().step();
        }
        return requireNonNull(definition).steps().stream()
                .skip(step)
                .mapToLong(later -> later instanceof Wait wait ? wait.duration().toMillis() : 0)
                .sum();
    }

    /** The action to run in place of this one, unless that would lead in a circle or on and on. */
    @Nullable
    String fallback(ExecutionStatus status) {
        String name = definition != null && status.isFailure() ? definition.fallback() : null;
        List<String> earlier = execution.fallbackOf();
        return name == null || earlier.contains(name) || earlier.size() + 1 >= ActionDefinition.LONGEST_CHAIN
                ? null
                : name;
    }

    private Move steps(ScriptContext now) {
        // An action of one call is not pinned, and may have been edited or deleted since that call.
        if (execution.pin() == null && new StepAttempts(made).any(Result.SUCCEEDED)) {
            return end(now.now(), ExecutionStatus.SUCCEEDED, null);
        }
        if (definition == null) {
            Attempt doubtful = doubtful(made);
            return doubtful != null
                    ? end(now.now(), ExecutionStatus.UNKNOWN, reason(doubtful))
                    : end(now.now(), ExecutionStatus.FAILED, "the action '" + execution.action() + "' is not defined");
        }
        List<ActionStep> steps = definition.steps();
        if (execution.pin() == null && beginsWithWait()) {
            return first(new Move.Begin(firstStartAt(now)), now);
        }
        long pause = 0;
        for (int step = 0; step < steps.size(); step++) {
            if (steps.get(step) instanceof Wait wait) {
                pause += wait.duration().toMillis();
                continue;
            }
            Call call = ((Send) steps.get(step)).call();
            StepAttempts tries = StepAttempts.at(made, step, null);
            if (tries.isEmpty()) {
                return step == 0
                        ? first(new Move.Start(firstStartAt(now), 0, null, call), now)
                        : new Move.Start(now.after(pause), step, null, call);
            } else if (!tries.any(Result.SUCCEEDED)) {
                return retry(step, call, tries, now);
            }
            pause = 0;
        }
        return end(now.after(pause), ExecutionStatus.SUCCEEDED, null);
    }

    /** A pump does not start for old readings until the rest of their upload has had time to clear the alarm. */
    private long firstStartAt(ScriptContext now) {
        boolean holds =
                now.has(Notice.BACKDATED) && hasFinally() && deadline(now).limit() >= LEAST_TO_SPARE_MILLIS;
        return holds ? Math.max(now.now(), now.sureAt()) : now.now();
    }

    private Move first(Move start, ScriptContext now) {
        Deadline deadline = deadline(now);
        if (!deadline.allows(start.at())) {
            return expire("it could not start", now);
        }
        return now.behindOwed() ? new Move.Rest(restsUntil(now)) : start;
    }

    private Move retry(int step, Call call, StepAttempts tries, ScriptContext now) {
        ActionDefinition action = requireNonNull(definition);
        Attempt last = tries.last();
        Attempt doubtful = doubtful(tries.all());
        if (doubtful != null) {
            return end(now.now(), ExecutionStatus.UNKNOWN, reason(doubtful));
        }
        // It was begun in time, and at-least-once promises to see it through.
        if (last.endedAs(Result.INTERRUPTED)) {
            return new Move.Start(now.now(), step, null, call, last.overtime() == null ? null : last.overtime() + 1);
        }
        if (tries.wasRefused() || (last.endedAs(Result.UNAVAILABLE) && !mayRepeat(last))) {
            return end(now.now(), ExecutionStatus.FAILED, reason(last));
        }
        Deadline deadline = deadline(now);
        boolean spent = tries.failures() >= action.attempts();
        long pause = tries.backoff(action.backoff());
        long at = now.after(pause);
        // A later step does not expire. Its retries are still bounded, since the effect of the earlier steps lasts
        // meanwhile.
        boolean timely = step > 0
                ? tries.ending().retryAfterMillis() <= deadline.limit()
                : deadline.isFresh(at) || (deadline.isOwedAnyway(at) && tries.span() + pause <= deadline.limit());
        if (!spent && timely && tries.overtime() == 0) {
            return new Move.Start(at, step, null, call);
        }
        // A message that comes twice does less harm than one that is lost, as it would be behind a proxy that answers
        // 502.
        boolean mayGoOn = (tries.surelyHadNoEffect() || execution.cause().comesFromRoute())
                && action.fallback() == null
                && !(spent && action.setsRetry())
                && (step == 0 || !hasFinally());
        long later = action.setsRetry() ? at : now.after(tries.pauseInOvertime());
        if (mayGoOn && (deadline.isOwedAnyway(later) || (spent && deadline.causeStands() && deadline.isFresh(later)))) {
            return new Move.Start(later, step, null, call, tries.overtime() + 1);
        }
        if (spent || tries.overtime() > 0) {
            return end(mayGoOn ? Math.max(now.now(), now.sureAt()) : now.now(), ExecutionStatus.FAILED, reason(last));
        }
        return step == 0
                ? expire(reason(last) + "; no further attempt could start", now)
                : end(
                        now.now(),
                        ExecutionStatus.FAILED,
                        reason(last) + ", with a Retry-After longer than expiresAfter");
    }

    private Move unlessCancelled(Move move, ScriptContext now) {
        boolean over = (move instanceof Move.Close || move instanceof Move.Conclude) && move.at() <= now.now();
        String reason = over && hasStarted() ? null : whyCancelled(move, now);
        return reason == null ? move : end(now.now(), ExecutionStatus.CANCELLED, reason);
    }

    private @Nullable String whyCancelled(Move move, ScriptContext now) {
        Intervention cancel = execution.cancelled();
        if (cancel != null) {
            return "it was cancelled by " + cancel.by();
        }
        if (now.notices().isEmpty() && now.exit() == ScriptContext.Exit.NONE) {
            return null;
        }
        StepAttempts first = StepAttempts.at(made, 0, null);
        if (beginsWithWait() ? execution.pin() == null : !first.any(Result.SUCCEEDED)) {
            // A route's message is tried again even if it may have landed, so nothing else would end it.
            boolean withdrawable = first.surelyHadNoEffect()
                    || (execution.cause().comesFromRoute() && first.last().ending() != null);
            for (Map.Entry<Notice, String> withdrawal : WITHDRAWALS.entrySet()) {
                if (now.has(withdrawal.getKey()) && withdrawable && !now.has(Notice.CLEANS_UP)) {
                    return withdrawal.getValue();
                }
            }
            if (hasFinally() && now.has(Notice.ALARM_CLEARED)) {
                return "its alarm cleared before it had started";
            }
        }
        if (now.has(Notice.OVERTAKEN)
                && (!hasStarted() || (move instanceof Move.Start start && start.overtime() != null))) {
            return "an action for a later raise or clear of its key has started";
        }
        if (definition != null
                && definition.endOnClear()
                && now.has(Notice.ALARM_CLEARED)
                && !now.has(Notice.CLEANS_UP)) {
            return "its alarm cleared";
        }
        if (!isGuarded() || !requireNonNull(definition).interruptible()) {
            return null;
        }
        if (now.has(Notice.CLEAR_HAS_ACTIONS) && (move.at() > now.now() || waitsAfter(move) > 0)) {
            return "its alarm cleared";
        }
        return now.exit() != ScriptContext.Exit.NONE && mayHaveHadEffect()
                ? "its producer was stopped, with no other to take over"
                : null;
    }

    private Move conclude(Execution.Ruling verdict, ScriptContext now) {
        Attempt failure = isGuarded() ? cleanUp().failure() : null;
        String also = failure == null ? null : reason(failure);
        // A replica that was cut off may have given up on calls that another made.
        if (verdict.status() != ExecutionStatus.CANCELLED && everyCallSucceeded()) {
            return new Move.Conclude(
                    now.now(), failure == null ? ExecutionStatus.SUCCEEDED : ExecutionStatus.FAILED, also);
        }
        ExecutionStatus status =
                !verdict.status().isFailure() && failure != null ? ExecutionStatus.FAILED : verdict.status();
        return new Move.Conclude(now.now(), status, verdict.reason() + (also == null ? "" : "; " + also));
    }

    private Move expire(String what, ScriptContext now) {
        String limit = Durations.format(deadline(now).limit());
        return end(now.sureAt(), ExecutionStatus.EXPIRED, what + " within expiresAfter (" + limit + ") of its cause");
    }

    private Move end(long at, ExecutionStatus status, @Nullable String reason) {
        return isGuarded() ? new Move.Close(at, status, reason) : new Move.Conclude(at, status, reason);
    }

    private boolean everyCallSucceeded() {
        List<ActionStep> steps = definition == null ? List.of() : definition.steps();
        return !steps.isEmpty()
                && IntStream.range(0, steps.size())
                        .allMatch(step -> steps.get(step) instanceof Wait
                                || StepAttempts.at(made, step, null).any(Result.SUCCEEDED));
    }

    /** An attempt that may have taken effect and must not be repeated, if there is one. */
    private @Nullable Attempt doubtful(List<Attempt> tries) {
        return tries.stream()
                .filter(one -> one.endedAs(Result.UNANSWERED) || one.endedAs(Result.INTERRUPTED))
                .filter(one -> !mayRepeat(one))
                .findFirst()
                .orElse(null);
    }

    /** At-most-once holds whether it was asked for before the call or since. */
    private boolean mayRepeat(Attempt attempt) {
        return attempt.repeatable() && (definition == null || definition.delivery() == Delivery.AT_LEAST_ONCE);
    }

    private String reason(Attempt attempt) {
        return (execution.pin() == null ? "" : attempt.place() + ": ")
                + requireNonNull(attempt.ending()).reason();
    }

    private boolean hasFinally() {
        return definition != null && !definition.cleanUp().isEmpty();
    }

    private boolean beginsWithWait() {
        return definition != null && definition.steps().get(0) instanceof Wait;
    }

    private Finally cleanUp() {
        return new Finally(execution, requireNonNull(definition));
    }

    private Deadline deadline(ScriptContext now) {
        return new Deadline(requireNonNull(definition), execution.cause(), now);
    }
}
