package io.meerkat.forwarder.sinks;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonTypeName;
import io.meerkat.connectors.core.CallResult;
import io.meerkat.messages.SinkState;
import io.meerkat.model.value.Choices;
import java.time.Instant;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far a sink has got.
 *
 * @param name the sink's name
 * @param state {@code retrying} while the target is down or busy, and {@code blocked} if it refuses for a reason
 *     that waiting is unlikely to mend
 * @param lag how many composite events it has yet to get
 * @param delivered how many it has got
 * @param skipped how many have ever become dead letters
 * @param deadLetters how many dead letters it has now
 * @param failures failed attempts since its last success
 * @param nextAttemptAt when it will try again, while it is failing
 * @param lastError its newest failure
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record SinkStatus(
        String name,

        @Choices({"blocked", "retrying", "delivering", "idle"})
        String state,

        long lag,
        long delivered,
        long skipped,
        int deadLetters,
        int failures,
        @Nullable Instant nextAttemptAt,
        @Nullable LastError lastError) {

    /**
     * A failure to deliver a composite event.
     *
     * @param time when it failed
     * @param compositeId what was being delivered
     * @param result the first two block the sink
     * @param httpStatus the target's answer
     * @param detail the result in words
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    @JsonTypeName("SinkError")
    public record LastError(
            Instant time,
            String compositeId,

            @Choices({"rejected", "invalid", "unreachable", "unanswered", "unavailable"})
            String result,

            @Nullable Integer httpStatus,
            String detail) {

        static LastError of(SinkState.Failure failure) {
            return new LastError(
                    Instant.ofEpochMilli(failure.at()),
                    failure.compositeId(),
                    failure.verdict().toLowerCase(Locale.ROOT),
                    failure.status() == 0 ? null : failure.status(),
                    failure.reason());
        }
    }

    static SinkStatus of(SinkState sink, long lag, int deadLetters) {
        SinkState.Failure failure = sink.lastFailure();
        String state = lag == 0 ? "idle" : "delivering";
        Instant nextAttemptAt = null;
        if (failure != null && sink.failures() > 0) {
            state = isPermanent(failure) ? "blocked" : "retrying";
            nextAttemptAt = Instant.ofEpochMilli(failure.retryAt());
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
