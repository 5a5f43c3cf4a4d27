package io.meerkat.engine.alarm;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.meerkat.model.event.Acknowledgement;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Something that is wrong now.
 *
 * @param id what to acknowledge it by
 * @param alarmId the same id, under the name that it has in composite events
 * @param rule the rule that raised it
 * @param key the values of the rule's {@code per} fields, joined with {@code /}. By default it is the source.
 * @param severity the rule's severity
 * @param message the rule's message, filled in
 * @param raisedAt when it was raised, on the key's clock
 * @param acknowledged whether someone has answered it, which stops its reminders
 * @param muted whether its rule or key is muted
 * @param acknowledgement the latest answer, if there is one
 * @param inhibitedBy the rule whose alarm keeps it quiet, if there is one
 * @param fields the fields and table columns of its key
 * @param peak the worst value so far of what its condition compares with a limit, if it compares one
 * @param peakOf the expression that had that value, such as {@code celsius}
 */
public record Alarm(
        String id,
        String alarmId,
        String rule,
        String key,
        String severity,
        String message,
        Instant raisedAt,
        boolean acknowledged,
        boolean muted,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Acknowledgement acknowledgement,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String inhibitedBy,
        Map<String, String> fields,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Double peak,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String peakOf) {}
