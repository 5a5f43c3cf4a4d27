package io.meerkat.producer.executions;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.meerkat.messages.execution.Attempt;
import io.meerkat.messages.execution.Execution;
import io.meerkat.messages.execution.ExecutionStatus;
import io.meerkat.model.Times;
import io.meerkat.model.value.Node;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_NULL)
record ExecutionView(
        String id,

        String action,
        String rule,
        String key,
        String compositeId,

        String status,

        @Nullable String reason,

        @Nullable String fallbackOf,

        @Nullable String fallback,

        String causedAt,

        @Nullable String waitingUntil,

        @Nullable String nextAttemptAt,
        @Nullable String finishedAt,
        List<AttemptView> attempts) {

    @JsonInclude(JsonInclude.Include.NON_NULL)
    record AttemptView(
            String step,

            String replica,

            String idempotencyKey,
            String time,

            String result,

            @Nullable Integer httpStatus,
            @Nullable String detail,
            @Nullable Long durationMillis) {

        static AttemptView of(Execution execution, Attempt attempt) {
            Attempt.Ending ending = attempt.ending();
            return new AttemptView(
                    attempt.place(),
                    attempt.replicaName(),
                    execution.idempotencyKey(attempt),
                    Times.format(attempt.startedAt()),
                    ending == null ? "running" : Node.spelling(ending.result()),
                    ending == null || ending.status() == 0 ? null : ending.status(),
                    ending == null ? null : ending.reason(),
                    ending == null || attempt.endedAs(Attempt.Result.INTERRUPTED)
                            ? null
                            : Math.max(0, ending.at() - attempt.startedAt()));
        }
    }

    static ExecutionView of(Execution execution, ExecutionStatus status, OptionalLong resumesAt) {
        Execution.Ruling outcome = execution.outcome();
        List<String> earlier = execution.fallbackOf();
        String resumes = resumesAt.isPresent() ? Times.format(resumesAt.getAsLong()) : null;
        return new ExecutionView(
                execution.id(),
                execution.action(),
                execution.cause().rule(),
                execution.cause().key(),
                execution.cause().compositeId(),
                Node.spelling(status),
                status == ExecutionStatus.SUCCEEDED ? null : reason(execution, status),
                earlier.isEmpty() ? null : earlier.get(earlier.size() - 1),
                outcome == null ? null : outcome.fallback(),
                Times.format(execution.cause().at()),
                status == ExecutionStatus.RUNNING ? resumes : null,
                status == ExecutionStatus.RETRYING ? resumes : null,
                outcome == null || status == ExecutionStatus.RETRYING
                        ? null
                        : Times.format(finishedAt(execution, outcome)),
                execution.attempts().stream()
                        .map(attempt -> AttemptView.of(execution, attempt))
                        .toList());
    }

    /** A {@code finally} may have gone on after the outcome. */
    private static long finishedAt(Execution execution, Execution.Ruling outcome) {
        Attempt last = execution.last();
        return last == null || last.overtime() == null ? outcome.at() : Math.max(outcome.at(), execution.movedAt());
    }

    private static @Nullable String reason(Execution execution, ExecutionStatus status) {
        Execution.Ruling ruling = execution.outcome() != null ? execution.outcome() : execution.verdict();
        if (ruling != null || status != ExecutionStatus.RETRYING) {
            return ruling == null ? null : ruling.reason();
        }
        List<Attempt> made = execution.made();
        Attempt.Ending last = made.get(made.size() - 1).ending();
        return last == null ? null : last.reason();
    }
}
