package io.meerkat.model.definition;

import io.meerkat.model.template.Template;
import io.meerkat.model.value.Node;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP request that an action or a sink makes.
 *
 * @param body null to send the composite event
 */
public record HttpCall(
        Template url,
        String method,
        Map<String, Template> headers,
        @Nullable Template body,
        Duration timeout) {
    static HttpCall read(Node node) {
        node.allowing("url", "method", "headers", "body", "timeout");
        return new HttpCall(
                Documents.template(node.get("url")),
                node.get("method").orElse("POST", Node::nonBlankText),
                node.get("headers").entries(Documents::template),
                node.get("body").ifPresent(Documents::template),
                node.get("timeout").orElse(Duration.ofSeconds(10), Node::positiveDuration));
    }
}
