package io.meerkat.producer.executions;

import io.meerkat.model.Digest;
import io.meerkat.model.Durations;
import io.meerkat.model.definition.ActionDefinition;
import io.meerkat.model.definition.ActionDefinition.Delivery;
import io.meerkat.model.message.LogRecord;
import io.meerkat.model.message.Signal;
import io.meerkat.model.value.Node;
import io.meerkat.support.outbound.Backoff;
import io.meerkat.support.outbound.CallResult;
import io.meerkat.support.outbound.CallResult.Verdict;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One run of one action for one composite event, and every decision about it. Immutable, with no clock and no I/O.
 * Stored as JSON, so the names of its components must not change.
 *
 * @param id the same at every producer; it is the Idempotency-Key of every attempt
 * @param reason why it has not succeeded
 * @param dueAt the earliest time of its next attempt
 */
record Execution(
        String id,
        String action,
        Cause cause,
        Status status,
        @Nullable String reason,
        List<Attempt> attempts,
        long changedAt,
        long dueAt) {
    static final String STOPPED = "the producer stopped before it had recorded the answer";

    private static final Duration LONGEST_BACKOFF = Duration.ofDays(1);

    /** In the order in which the rule names them. An action that it names twice runs twice. */
    static List<Execution> allOf(Signal.Final signal, long now) {
        Cause cause = Cause.of(signal);
        List<Execution> executions = new ArrayList<>();
        for (String action : signal.actions()) {
            long earlier = executions.stream()
                    .filter(other -> other.action.equals(action))
                    .count();
            String id = new Digest()
                    .add(cause.compositeId())
                    .add(action)
                    .add(earlier)
                    .toId();
            executions.add(new Execution(id, action, cause, Status.PENDING, null, List.of(), now, now));
        }
        return executions;
    }

    /** Its turn has come. It is either RUNNING afterwards, which must be on disk before the call, or finished. */
    Execution begin(@Nullable ActionDefinition definition, long now) {
        if (definition == null) {
            return become(Status.FAILED, "the action '" + action + "' is not defined", attempts, now);
        }
        boolean cutShort = !attempts.isEmpty() && last().ending() == null;
        if (cutShort && definition.delivery() == Delivery.AT_MOST_ONCE) {
            return become(Status.UNKNOWN, STOPPED, attempts, now);
        }
        // A call that a crash cut short was begun in time, and at-least-once promises to see it through.
        if (!cutShort && now > deadline(definition)) {
            return attempts.isEmpty()
                    ? become(Status.EXPIRED, "it could not start " + within(definition), attempts, now)
                    : become(
                            Status.EXPIRED,
                            reason + "; no further attempt could start " + within(definition),
                            attempts,
                            now);
        }
        List<Attempt> more = new ArrayList<>(attempts);
        more.add(new Attempt(now, definition.delivery(), null));
        return become(Status.RUNNING, null, more, now);
    }

    /** The same, with its turn put off. */
    Execution postpone(long until) {
        return new Execution(id, action, cause, status, reason, attempts, changedAt, until);
    }

    /** The running call has ended. {@code definition} is the one that it began with. */
    Execution end(CallResult result, ActionDefinition definition, long now) {
        List<Attempt> all = new ArrayList<>(attempts.subList(0, attempts.size() - 1));
        all.add(new Attempt(last().startedAt(), last().delivery(), new Attempt.Ending(now, result)));
        Verdict verdict = result.verdict();
        if (verdict == Verdict.SUCCEEDED) {
            return become(Status.SUCCEEDED, null, all, now);
        }
        boolean mayRepeat = last().delivery() == Delivery.AT_LEAST_ONCE || verdict == Verdict.UNREACHABLE;
        if (!mayRepeat && verdict == Verdict.UNANSWERED) {
            return become(Status.UNKNOWN, result.reason(), all, now);
        }
        int failures = (int) all.stream().filter(one -> one.ending() != null).count();
        if (!mayRepeat || verdict.isPermanent() || failures >= definition.attempts()) {
            return become(Status.FAILED, result.reason(), all, now);
        }
        long next = now + new Backoff(definition.backoff(), LONGEST_BACKOFF).millisAfter(failures);
        if (next > deadline(definition)) {
            String why = result.reason() + "; no further attempt could start " + within(definition);
            return become(Status.EXPIRED, why, all, now);
        }
        return new Execution(id, action, cause, Status.RETRYING, result.reason(), List.copyOf(all), now, next);
    }

    /** It was found RUNNING with no call under way, so nobody knows whether the target got the request. */
    Execution interrupt(long now) {
        return become(
                last().delivery() == Delivery.AT_LEAST_ONCE ? Status.RETRYING : Status.UNKNOWN, STOPPED, attempts, now);
    }

    /** What the rules are told once it has finished. */
    LogRecord.ActionOutcome outcome() {
        return new LogRecord.ActionOutcome(
                id, action, cause.rule(), Node.spelling(status), cause.source(), cause.keyFields(), changedAt);
    }

    private Attempt last() {
        return attempts.get(attempts.size() - 1);
    }

    private long deadline(ActionDefinition definition) {
        return cause.at() + definition.expiresAfter().toMillis();
    }

    private static String within(ActionDefinition definition) {
        return "within expiresAfter ("
                + Durations.format(definition.expiresAfter().toMillis()) + ") of its cause";
    }

    private Execution become(Status next, @Nullable String why, List<Attempt> made, long now) {
        return new Execution(id, action, cause, next, why, List.copyOf(made), now, now);
    }
}
