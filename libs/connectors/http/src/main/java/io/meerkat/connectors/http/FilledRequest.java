package io.meerkat.connectors.http;

import io.meerkat.connectors.core.Caller;
import io.meerkat.connectors.core.InvalidCallException;
import io.meerkat.connectors.core.Network;
import io.meerkat.connectors.core.Placeholders;
import io.meerkat.model.call.Headers;
import io.meerkat.model.definition.HttpCall;
import io.meerkat.model.definition.HttpLogin;
import io.meerkat.model.definition.SubscriptionDefinition;
import java.net.URI;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hc.core5.http.HttpRequest;
import org.apache.hc.core5.http.message.BasicHttpRequest;
import org.jspecify.annotations.Nullable;

/**
 * A call or a poll with its placeholders filled in. It holds secrets, and is no record so that it cannot print them.
 * Making one throws {@link InvalidCallException} if a placeholder has no value or the request would be too large.
 */
final class FilledRequest {
    private static final byte[] NO_BODY = {};

    final URI uri;
    final byte[] body;
    final Logins.@Nullable Login login;

    /** How much of a successful response's body is wanted. */
    final long keptBytes;

    private final String method;
    private final Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    private FilledRequest(
            String method, String url, byte[] body, @Nullable HttpLogin login, Network network, long keptBytes) {
        this.method = method;
        this.uri = URI.create(url);
        this.body = body;
        this.login = login == null ? null : Logins.Login.of(login, uri, network);
        this.keptBytes = keptBytes;
        headers.put("User-Agent", "Meerkat");
    }

    static FilledRequest of(HttpCall call, Placeholders values, String idempotencyKey) {
        String url = values.line(call.url(), "url");
        boolean hasBody = call.body() != null || call.sendsComposite();
        byte[] body = hasBody ? values.body(call.body(), "body") : NO_BODY;
        var request = new FilledRequest(call.method(), url, body, call.login(), values.network(), 0);
        request.headers.put(Caller.IDEMPOTENCY_KEY, idempotencyKey);
        if (hasBody) {
            request.headers.put(Headers.CONTENT_TYPE, Placeholders.typeOf(call.body()));
        }
        call.headers().forEach((name, value) -> request.headers.put(name, values.line(value, "header " + name)));
        if (call.hmac() != null) {
            String key = values.line(call.hmac(), "hmac");
            request.headers.putAll(Signature.headers(key, idempotencyKey, Instant.now(), body));
        }
        return request;
    }

    static FilledRequest of(
            SubscriptionDefinition.Poll poll, Map<String, String> conditions, Network network, long keptBytes) {
        var request =
                new FilledRequest("GET", network.fill(poll.url(), "url"), NO_BODY, poll.login(), network, keptBytes);
        request.headers.putAll(conditions);
        poll.headers().forEach((name, value) -> request.headers.put(name, network.fill(value, "header " + name)));
        return request;
    }

    /** Makes a new request line and headers each time, since a login adds its header to them. */
    HttpRequest head() {
        var head = new BasicHttpRequest(method, uri);
        headers.forEach(head::addHeader);
        return head;
    }
}
