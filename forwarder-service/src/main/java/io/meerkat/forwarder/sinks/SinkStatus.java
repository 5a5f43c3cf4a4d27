package io.meerkat.forwarder.sinks;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.meerkat.model.Times;
import io.meerkat.model.value.Node;
import io.meerkat.support.outbound.CallResult;
import io.swagger.v3.oas.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

@Schema(description = "How far a sink has got")
@JsonInclude(JsonInclude.Include.NON_NULL)
record SinkStatus(
        String name,

        @Schema(
                description =
                        "blocked: the next composite event is refused for a reason that waiting is unlikely to mend",
                allowableValues = {"idle", "delivering", "retrying", "blocked"})
        String state,

        @Schema(description = "How many composite events it has yet to get")
        long lag,

        long delivered,
        long skipped,

        @Schema(description = "Failed attempts since its last success")
        int failures,

        @Nullable String nextAttemptAt,

        @Schema(description = "The newest failure since the service started") @Nullable
        LastError lastError) {

    @Schema(name = "SinkError")
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record LastError(
            String time,
            String compositeId,
            String result,
            @Nullable Integer httpStatus,
            String detail) {
        static LastError of(Courier.Failure failure) {
            CallResult result = failure.result();
            return new LastError(
                    Times.format(failure.at()),
                    failure.compositeId(),
                    Node.spelling(result.verdict()),
                    result.status() == 0 ? null : result.status(),
                    result.reason());
        }
    }

    static SinkStatus of(Courier.Report report, long lag) {
        Courier.Failure failure = report.lastFailure();
        String state = lag == 0 ? "idle" : "delivering";
        if (failure != null && report.failures() > 0) {
            state = failure.result().verdict().isPermanent() ? "blocked" : "retrying";
        }
        return new SinkStatus(
                report.position().name(),
                state,
                lag,
                report.position().delivered(),
                report.position().skipped(),
                report.failures(),
                report.failures() > 0 ? Times.format(report.retryAt()) : null,
                failure == null ? null : LastError.of(failure));
    }
}
