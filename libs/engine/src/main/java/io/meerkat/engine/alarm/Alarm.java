package io.meerkat.engine.alarm;

import java.time.Instant;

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
 * @param acknowledged whether its reminders have been stopped
 * @param muted whether its rule or key is muted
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
        boolean muted) {}
