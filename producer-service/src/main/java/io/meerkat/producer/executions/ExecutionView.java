package io.meerkat.producer.executions;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.meerkat.model.Times;
import io.meerkat.model.value.Node;
import io.meerkat.support.outbound.CallResult;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

@Schema(name = "Execution", description = "One run of one action for one composite event")
@JsonInclude(JsonInclude.Include.NON_NULL)
record ExecutionView(
        @Schema(description = "Also the Idempotency-Key of every attempt")
        String id,

        String action,
        String rule,
        String key,
        String compositeId,

        @Schema(allowableValues = {"pending", "running", "retrying", "succeeded", "failed", "expired", "unknown"})
        String status,

        @Schema(description = "Why it has not succeeded") @Nullable
        String reason,

        @Schema(description = "When its event was received or its deadline passed")
        String causedAt,

        @Nullable String nextAttemptAt,
        @Nullable String finishedAt,
        List<AttemptView> attempts) {

    @Schema(name = "Attempt", description = "One call")
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record AttemptView(
            @Schema(description = "When it started") String time,

            @Schema(
                    allowableValues = {
                        "running",
                        "succeeded",
                        "unreachable",
                        "unanswered",
                        "unavailable",
                        "rejected",
                        "invalid",
                        "interrupted"
                    })
            String result,

            @Nullable Integer httpStatus,
            @Nullable String detail,
            @Nullable Long durationMillis) {

        static AttemptView of(Attempt attempt, boolean underWay) {
            String time = Times.format(attempt.startedAt());
            Attempt.Ending ending = attempt.ending();
            if (ending == null) {
                return underWay
                        ? new AttemptView(time, "running", null, null, null)
                        : new AttemptView(time, "interrupted", null, Execution.STOPPED, null);
            }
            CallResult result = ending.result();
            return new AttemptView(
                    time,
                    Node.spelling(result.verdict()),
                    result.status() == 0 ? null : result.status(),
                    result.reason(),
                    Math.max(0, ending.at() - attempt.startedAt()));
        }
    }

    static ExecutionView of(Execution execution) {
        Status status = execution.status();
        List<Attempt> attempts = execution.attempts();
        return new ExecutionView(
                execution.id(),
                execution.action(),
                execution.cause().rule(),
                execution.cause().key(),
                execution.cause().compositeId(),
                Node.spelling(status),
                execution.reason(),
                Times.format(execution.cause().at()),
                status == Status.RETRYING ? Times.format(execution.dueAt()) : null,
                status.isFinished() ? Times.format(execution.changedAt()) : null,
                IntStream.range(0, attempts.size())
                        .mapToObj(i ->
                                AttemptView.of(attempts.get(i), status == Status.RUNNING && i == attempts.size() - 1))
                        .toList());
    }
}
