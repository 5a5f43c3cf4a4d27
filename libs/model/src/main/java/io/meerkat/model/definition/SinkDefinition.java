package io.meerkat.model.definition;

import io.meerkat.model.value.Node;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where composite events are delivered.
 *
 * @param rules whose composite events it gets; all if empty
 */
public record SinkDefinition(String name, Map<String, @Nullable Object> document, List<String> rules, HttpCall http)
        implements Definition {
    @Override
    public Kind kind() {
        return Kind.SINK;
    }

    static SinkDefinition read(String name, Node root) {
        Documents.unsupported(root, "a sink delivers by http", "mqtt", "amqp", "kafka", "jdbc");
        Documents.allow(root, "rules", "http");
        return new SinkDefinition(
                name, root.object(), root.get("rules").items(Documents::name), HttpCall.read(root.get("http")));
    }
}
