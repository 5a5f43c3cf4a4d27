package io.meerkat.model.definition;

import io.meerkat.model.value.Node;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What to do about a composite event.
 *
 * @param backoff the wait before the second attempt, which doubles for each one after it
 * @param expiresAfter how long after its cause the action may still start
 */
public record ActionDefinition(
        String name,
        Map<String, @Nullable Object> document,
        HttpCall http,
        Delivery delivery,
        int attempts,
        Duration backoff,
        Duration expiresAfter)
        implements Definition {
    /** What to do when it is not known whether a call took effect: repeat it, or report it as unknown. */
    public enum Delivery {
        AT_LEAST_ONCE,
        AT_MOST_ONCE
    }

    @Override
    public Kind kind() {
        return Kind.ACTION;
    }

    static ActionDefinition read(String name, Node root) {
        Documents.unsupported(root, "an action is one http call", "steps", "finally", "mqtt", "amqp", "fallback");
        Documents.allow(root, "http", "delivery", "retry", "expiresAfter");
        Node retry = root.get("retry").orElse(Node.root(Map.of()), node -> node.allowing("attempts", "backoff"));
        return new ActionDefinition(
                name,
                root.object(),
                HttpCall.read(root.get("http")),
                root.get("delivery").orElse(Delivery.AT_LEAST_ONCE, node -> node.oneOf(Delivery.class)),
                retry.get("attempts").orElse(5, node -> node.integer(1, 100)),
                retry.get("backoff").orElse(Duration.ofSeconds(1), Node::duration),
                root.get("expiresAfter").orElse(Duration.ofMinutes(5), Node::positiveDuration));
    }
}
