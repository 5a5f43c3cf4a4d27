package io.meerkat.forwarder.sinks;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.meerkat.connectors.core.CallResult;
import io.meerkat.messages.SinkState;
import io.meerkat.model.Times;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_NULL)
public record SinkStatus(
        String name,

        String state,

        long lag,

        long delivered,

        long skipped,

        int deadLetters,

        int failures,

        @Nullable String nextAttemptAt,

        @Nullable LastError lastError) {

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record LastError(
            String time,
            String compositeId,
            String result,
            @Nullable Integer httpStatus,
            String detail) {
        static LastError of(SinkState.Failure failure) {
            return new LastError(
                    Times.format(failure.at()),
                    failure.compositeId(),
                    failure.verdict().toLowerCase(Locale.ROOT),
                    failure.status() == 0 ? null : failure.status(),
                    failure.reason());
        }
    }

    static SinkStatus of(SinkState sink, long lag, int deadLetters) {
        SinkState.Failure failure = sink.lastFailure();
        String state = lag == 0 ? "idle" : "delivering";
        String nextAttemptAt = null;
        if (failure != null && sink.failures() > 0) {
            state = isPermanent(failure) ? "blocked" : "retrying";
            nextAttemptAt = Times.format(failure.retryAt());
        }
        return new SinkStatus(
                sink.name(),
                state,
                lag,
                sink.delivered(),
                sink.skipped(),
                deadLetters,
                sink.failures(),
                nextAttemptAt,
                failure == null ? null : LastError.of(failure));
    }

    private static boolean isPermanent(SinkState.Failure failure) {
        return Stream.of(CallResult.Verdict.values())
                .anyMatch(verdict -> verdict.isPermanent() && verdict.name().equals(failure.verdict()));
    }
}
