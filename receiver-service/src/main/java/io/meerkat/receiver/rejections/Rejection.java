package io.meerkat.receiver.rejections;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonTypeName;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A post or message that gave no events.
 *
 * @param number counts up from 1 since this receiver started
 * @param time when it came
 * @param input the input that it came through, unless it was Meerkat's own event JSON
 * @param origin its topic, queue or URL, or an HTTP client's address
 * @param reason the place and the cause
 * @param bytes its size, or 0 if it was refused unread
 * @param excerpt its first 500 characters, without what looks like a secret
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonTypeName("RejectedMessage")
public record Rejection(
        long number, Instant time, @Nullable String input, String origin, String reason, int bytes, String excerpt) {}
