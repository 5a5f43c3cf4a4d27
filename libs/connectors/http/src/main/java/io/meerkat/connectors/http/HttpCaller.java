package io.meerkat.connectors.http;

import io.meerkat.connectors.core.CallResult;
import io.meerkat.connectors.core.CallResult.Verdict;
import io.meerkat.connectors.core.Causes;
import io.meerkat.connectors.core.InvalidCallException;
import io.meerkat.connectors.core.Network;
import io.meerkat.connectors.core.Placeholders;
import io.meerkat.connectors.core.ProtocolCaller;
import io.meerkat.model.definition.Call;
import io.meerkat.model.definition.HttpCall;
import io.meerkat.model.event.CompositeEvent;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Calls over HTTP/1.1, with no redirects and no link-local addresses. A call in flight holds no thread. Thread-safe. */
public final class HttpCaller implements ProtocolCaller {
    private final Network network;
    private final SharedHttpClient client;

    public HttpCaller(Network network) {
        this.network = network;
        this.client = new SharedHttpClient(network);
    }

    @Override
    public boolean accepts(Call call) {
        return call instanceof HttpCall;
    }

    @Override
    public CompletableFuture<CallResult> call(Call call, CompositeEvent composite, String idempotencyKey) {
        FilledRequest request;
        try {
            request = FilledRequest.of((HttpCall) call, new Placeholders(composite, network), idempotencyKey);
        } catch (RuntimeException e) {
            return CompletableFuture.completedFuture(CallResult.invalid(e));
        }
        return client.send(request, call.timeout()).thenApply(answer -> judge(answer, request.uri, call.timeout()));
    }

    @Override
    public void close() {
        client.close();
    }

    private static CallResult judge(HttpAnswer answer, URI uri, Duration timeout) {
        if (answer.status() != 0) {
            return CallResult.answered(answer.status()).retryAfter(answer.retryAfterMillis());
        }
        Optional<InvalidCallException> invalid = Causes.find(answer.failure(), InvalidCallException.class);
        if (invalid.isPresent() && !answer.sent()) {
            return CallResult.invalid(invalid.get());
        }
        return CallResult.of(
                answer.sent() ? Verdict.UNANSWERED : Verdict.UNREACHABLE,
                uri.getAuthority() + " " + answer.describeFailure(timeout));
    }
}
