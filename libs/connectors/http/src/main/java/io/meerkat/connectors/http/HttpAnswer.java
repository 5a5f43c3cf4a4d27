package io.meerkat.connectors.http;

import io.meerkat.connectors.core.Causes;
import io.meerkat.connectors.core.SendAttempt;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeoutException;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpResponse;
import org.jspecify.annotations.Nullable;

/**
 * What came of a request.
 *
 * @param sent whether any of the request may have left
 * @param head the status and headers if they came, whatever became of the body
 * @param body empty unless the request asked to keep it
 * @param failure null if the response came to its end. Its message could hold a secret.
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record HttpAnswer(
        boolean sent,
        @Nullable HttpResponse head,
        byte[] body,
        @Nullable Throwable failure) {
    static HttpAnswer unsent(Throwable failure) {
        return new HttpAnswer(false, null, new byte[0], failure);
    }

    /** Returns 0 if no status came. */
    int status() {
        return head == null ? 0 : head.getCode();
    }

    @Nullable
    String header(String name) {
        Header header = head == null ? null : head.getFirstHeader(name);
        return header == null ? null : header.getValue();
    }

    long retryAfterMillis() {
        String value = header("Retry-After");
        return value == null ? 0 : RetryAfter.millis(value, header("Date"), Instant.now());
    }

    /** Says why no status came, in words that follow the server's name and hold no secret. */
    String describeFailure(Duration timeout) {
        if (failure instanceof TimeoutException) {
            return SendAttempt.describeTimeout(sent, timeout);
        }
        return sent ? "ended the connection with no HTTP answer" : Causes.describe(failure);
    }
}
