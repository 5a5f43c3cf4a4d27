package io.meerkat.forwarder.audit;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.meerkat.forwarder.store.StoredExcursion;
import io.meerkat.model.event.Acknowledgement;
import io.meerkat.model.value.Choices;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The life of one alarm, from its raise to its clear.
 *
 * @param alarmId as in its composite events
 * @param rule the rule that raised it
 * @param key its key, which is usually the source
 * @param severity the rule's severity
 * @param message the message of its raise
 * @param start when it was raised
 * @param end when it cleared. An active alarm has none.
 * @param reason why it cleared, when it was not the data that cleared it
 * @param peak the furthest that the compared value went. While an alarm is active, {@code GET /alarms/ID} has its peak so far.
 * @param peakOf the expression that had that value, such as {@code celsius}
 * @param acknowledgements the first, and up to four of the latest
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record ExcursionView(
        String alarmId,
        String rule,
        String key,
        String severity,
        String message,
        Instant start,
        @Nullable Instant end,
        @Nullable String reason,
        @Nullable Double peak,
        @Nullable String peakOf,
        List<ExcursionAnswer> acknowledgements) {
    /**
     * One acknowledgement.
     *
     * @param time when it was given. One from release 0.1.0 has none.
     * @param by the name of the token that sent it
     * @param note what it said
     * @param verdict {@code false-alarm} if nothing was found wrong
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record ExcursionAnswer(
            @Nullable Instant time,
            @Nullable String by,
            @Nullable String note,
            @Choices(Acknowledgement.FALSE_ALARM) @Nullable String verdict) {
        static ExcursionAnswer of(StoredExcursion.Answer answer) {
            Acknowledgement given = answer.acknowledgement();
            return new ExcursionAnswer(
                    answer.time() == null ? null : Instant.ofEpochMilli(answer.time()),
                    given.by(),
                    given.note(),
                    given.verdict());
        }
    }

    static ExcursionView of(StoredExcursion excursion) {
        return new ExcursionView(
                excursion.alarmId(),
                excursion.rule(),
                excursion.key(),
                excursion.severity(),
                excursion.message(),
                Instant.ofEpochMilli(excursion.start()),
                excursion.end() == null ? null : Instant.ofEpochMilli(excursion.end()),
                excursion.reason(),
                excursion.peak(),
                excursion.peakOf(),
                excursion.answers().stream().map(ExcursionAnswer::of).toList());
    }
}
