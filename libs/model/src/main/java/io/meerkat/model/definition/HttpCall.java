package io.meerkat.model.definition;

import io.meerkat.model.call.BodyTemplate;
import io.meerkat.model.call.CallText;
import io.meerkat.model.call.Headers;
import io.meerkat.model.call.Urls;
import io.meerkat.model.value.Node;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP request that an action or a sink makes. No value can change its host or leave the place it lands in.
 *
 * @param body null if the user wrote none
 * @param hmac the secret to sign it with, if any
 * @param timeout for the whole exchange, from looking up the host to the end of the response
 */
public record HttpCall(
        CallText url,
        String method,
        Map<String, CallText> headers,
        @Nullable HttpLogin login,
        @Nullable BodyTemplate body,
        @Nullable CallText hmac,
        Duration timeout)
        implements Call {
    private static final List<String> METHODS = List.of("POST", "PUT", "PATCH", "GET", "DELETE", "HEAD");

    /** Whether the body is the composite event's JSON. */
    public boolean sendsComposite() {
        return body == null && (method.equals("POST") || method.equals("PUT") || method.equals("PATCH"));
    }

    static HttpCall read(Node node) {
        node.allowing("url", "method", "headers", "username", "password", "mechanism", "body", "hmac", "timeout");
        CallText url = node.get("url").parse(Urls::parse);
        String method = node.get("method").orElse("POST", HttpCall::method);
        Map<String, CallText> headers = Headers.read(node.get("headers"));
        if (node.get("body").isPresent() && (method.equals("GET") || method.equals("HEAD"))) {
            throw node.get("body").error("a " + method + " request has no body; put the values in the URL");
        }
        CallText stated = headers.get(Headers.CONTENT_TYPE);
        String contentType = stated == null ? null : stated.render(slot -> "");
        return new HttpCall(
                url,
                method,
                headers,
                HttpLogin.read(node, headers),
                node.get("body").ifPresent(body -> BodyTemplate.read(body, contentType)),
                node.get("hmac").ifPresent(Access::secret),
                CallReader.timeout(node));
    }

    private static String method(Node node) {
        String method = node.text().toUpperCase(Locale.ROOT);
        if (!METHODS.contains(method)) {
            throw node.error("expected one of " + String.join(", ", METHODS) + ", found '" + node.text() + "'");
        }
        return method;
    }
}
