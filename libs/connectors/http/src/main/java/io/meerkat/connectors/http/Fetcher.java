package io.meerkat.connectors.http;

import io.meerkat.connectors.core.CallResult;
import io.meerkat.connectors.core.Causes;
import io.meerkat.connectors.core.InvalidCallException;
import io.meerkat.connectors.core.Network;
import io.meerkat.model.definition.SubscriptionDefinition;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.apache.hc.core5.http.ContentTooLongException;
import org.jspecify.annotations.Nullable;

/** Gets documents up to a size, with the same logins, proxies and address guard as {@link HttpCaller}. Thread-safe. */
public final class Fetcher implements AutoCloseable {
    /** How a request ended. */
    public sealed interface Result {}

    /**
     * One version of a document. {@code conditions} are the headers that ask for the document only if it is no longer
     * this one.
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record Document(byte[] body, @Nullable String contentType, Map<String, String> conditions)
            implements Result {}

    /** The server has nothing new. */
    public record Unchanged() implements Result {}

    /**
     * No document came.
     *
     * @param reason follows the server's name in a sentence, and is safe to show
     * @param temporary whether trying again soon may help
     * @param retryAfterMillis how long the server asked to be left alone, or 0
     */
    public record Failure(String reason, boolean temporary, long retryAfterMillis) implements Result {}

    private final Network network;
    private final SharedHttpClient client;
    private final long limit;

    public Fetcher(Network network, long limit) {
        this.network = network;
        this.client = new SharedHttpClient(network);
        this.limit = limit;
    }

    /** Returns at once. The result comes within the timeout and never fails. */
    public CompletableFuture<Result> get(SubscriptionDefinition.Poll poll, Map<String, String> conditions) {
        FilledRequest request;
        try {
            request = FilledRequest.of(poll, conditions, network, limit);
        } catch (RuntimeException e) {
            return CompletableFuture.completedFuture(judge(HttpAnswer.unsent(e), poll));
        }
        return client.send(request, poll.timeout()).thenApply(answer -> judge(answer, poll));
    }

    @Override
    public void close() {
        client.close();
    }

    private Result judge(HttpAnswer answer, SubscriptionDefinition.Poll poll) {
        int status = answer.status();
        if (status == 304 || status == 204) {
            return new Unchanged();
        }
        if (status != 0 && status / 100 != 2) {
            return new Failure(
                    "answered " + status + (status / 100 == 3 ? ", and redirects are not followed" : ""),
                    !CallResult.answered(status).verdict().isPermanent(),
                    answer.retryAfterMillis());
        }
        Throwable failure = answer.failure();
        if (failure == null) {
            return new Document(answer.body(), answer.header("Content-Type"), conditions(answer));
        }
        if (failure instanceof ContentTooLongException) {
            return new Failure("sent a document of over " + limit + " bytes (meerkat.limits.request-size)", false, 0);
        }
        if (status != 0 && !(failure instanceof TimeoutException)) {
            return new Failure("did not send the whole document", true, 0);
        }
        return new Failure(answer.describeFailure(poll.timeout()), !Causes.has(failure, InvalidCallException.class), 0);
    }

    /** Prefers the ETag, since a date has only whole seconds and would miss a second change within one. */
    private static Map<String, String> conditions(HttpAnswer answer) {
        String tag = answer.header("ETag");
        if (tag != null) {
            return Map.of("If-None-Match", tag);
        }
        String changed = answer.header("Last-Modified");
        return changed == null || changed.equals(answer.header("Date"))
                ? Map.of()
                : Map.of("If-Modified-Since", changed);
    }
}
