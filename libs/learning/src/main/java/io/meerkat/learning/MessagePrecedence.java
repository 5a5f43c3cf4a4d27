package io.meerkat.learning;

import io.meerkat.messages.LogRecord.ModelCommand;
import io.meerkat.model.Digest;
import io.meerkat.model.Times;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;

/**
 * Keeps an old MQTT message from undoing a newer decision about the outside thresholds of one key and context. MQTT
 * repeats messages, and hands retained ones to a new subscription.
 *
 * @param decidedAt when the last outside thresholds were computed or, if that is not known, put in
 * @param lastMessage a digest of the last message that was applied
 */
record MessagePrecedence(long decidedAt, long lastMessage) {
    static final MessagePrecedence NONE = new MessagePrecedence(Long.MIN_VALUE, 0);

    /**
     * A decision further in the future than this was made under a wrong clock, and must not block all messages until
     * then.
     */
    private static final long CLOCK_SKEW_MILLIS = 60_000;

    /** Returns why a change that a message asks for must be ignored, if it must. */
    Optional<String> whyIgnored(ThresholdChanges.ThresholdChange change, ModelCommand command) {
        ModelCommand.Heard heard = command.heard();
        if (heard == null || equals(NONE)) {
            return Optional.empty();
        }
        if (digest(change) == lastMessage) {
            return Optional.of(
                    "it repeats a message from before the last decision; give it a new time to make it count");
        }
        if (heard.retained() && change.time() == null) {
            return Optional.of(
                    "the broker had retained it and it has no time, so it may be older than the last decision");
        }
        return timeOf(change, command) < decidedAt && decidedAt <= command.time() + CLOCK_SKEW_MILLIS
                ? Optional.of("it is older than the decision of " + Times.format(decidedAt))
                : Optional.empty();
    }

    MessagePrecedence after(ThresholdChanges.ThresholdChange change, ModelCommand command) {
        return new MessagePrecedence(timeOf(change, command), command.heard() == null ? lastMessage : digest(change));
    }

    private static long timeOf(ThresholdChanges.ThresholdChange change, ModelCommand command) {
        return Math.min(Objects.requireNonNullElse(change.time(), command.time()), command.time());
    }

    private static long digest(ThresholdChanges.ThresholdChange change) {
        var digest = new Digest().add(String.valueOf(change.time()));
        Arrays.stream(change.values()).forEach(value -> digest.add(Double.doubleToLongBits(value)));
        return digest.toLong();
    }
}
