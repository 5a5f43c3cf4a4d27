package io.meerkat.formats.definition;

import io.meerkat.model.definition.Comments;
import io.meerkat.model.value.Node;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Definitions as they are shown to all but the admin: without what could let the reader call a server in Meerkat's name.
 * A masked definition is still valid, so that it can be backtested and compared, but it must never be registered.
 */
public final class MaskedDefinitions {
    /** It is valid as a URL's path, a header, a body, a topic and the name of a secret. */
    public static final String MASK = "__masked__";

    /** Stands for all the comments of a definition, since people keep old addresses and passwords in them. */
    static final String HIDDEN_COMMENTS = " " + MASK + ": only the admin token gets the comments";

    private static final Set<String> PROTOCOLS =
            Set.of("http", "poll", "mqtt", "amqp", "kafka", "jdbc", "email", "alertmanager", "homeAssistant");
    private static final Set<String> HOLDERS = Set.of("steps", "finally", "from");

    /**
     * The properties that are shown. They are listed one by one, so that a new property is masked until somebody
     * decides otherwise.
     */
    private static final Set<String> HARMLESS = Set.of(
            "method",
            "mechanism",
            "ca",
            "alpn",
            "timeout",
            "every",
            "ttl",
            "qos",
            "retain",
            "starttls",
            "html",
            "prefix",
            "subscribe",
            "exchange",
            "routingKey",
            "queue",
            "key",
            "group",
            "start",
            "table");

    private static final Pattern PATH_OR_QUERY = Pattern.compile("(?s)^(\\w+://[^/?]*+)(?!/?$).+");

    private MaskedDefinitions() {}

    /** A copy of a valid definition's document. */
    public static Map<String, @Nullable Object> mask(Map<String, @Nullable Object> document) {
        Map<String, @Nullable Object> masked = maskHolder(Node.root(document), false);
        return Comments.of(document).isEmpty() ? masked : Comments.with(masked, Map.of("kind", HIDDEN_COMMENTS));
    }

    public static boolean hidesComments(Map<String, @Nullable Object> document) {
        return Comments.of(document).containsValue(HIDDEN_COMMENTS);
    }

    public static boolean isMasked(Map<String, @Nullable Object> document) {
        return firstMask(document).isPresent();
    }

    /** Throws if the document has a mask, which would take the place of the real value. */
    public static void refuseIfMasked(Map<String, @Nullable Object> document) {
        firstMask(document).ifPresent(value -> {
            throw value.error("holds " + MASK + " in place of its real value, because the definition was read without"
                    + " the admin token; get it again with that token, or write the real value");
        });
    }

    private static Map<String, @Nullable Object> maskHolder(Node holder, boolean subscribes) {
        Map<String, @Nullable Object> masked = new LinkedHashMap<>(holder.object());
        for (String name : holder.object().keySet()) {
            Node part = holder.get(name);
            if (PROTOCOLS.contains(name) && part.isObject()) {
                masked.put(name, maskServer(name, part, subscribes));
            } else if (HOLDERS.contains(name) && part.isObject()) {
                masked.put(name, maskHolder(part, name.equals("from")));
            } else if (HOLDERS.contains(name) && part.value() instanceof List) {
                // A route's step may be just the name of an action.
                masked.put(name, part.items(step -> step.isObject() ? maskHolder(step, false) : step.value()));
            }
        }
        return masked;
    }

    private static Map<String, @Nullable Object> maskServer(String protocol, Node server, boolean subscribes) {
        Map<String, @Nullable Object> masked = new LinkedHashMap<>(server.object());
        for (String name : server.object().keySet()) {
            Node value = server.get(name);
            if (value.isPresent() && !HARMLESS.contains(name)) {
                masked.put(name, maskValue(protocol, name, value, subscribes));
            }
        }
        return masked;
    }

    private static @Nullable Object maskValue(String protocol, String name, Node value, boolean subscribes) {
        return switch (name) {
            // This leaves a JDBC URL, which is valid only with nothing but a database's name and its sslmode.
            case "url" -> PATH_OR_QUERY.matcher(value.text().strip()).replaceFirst("$1/" + MASK);
            case "from", "to" -> MASK + "@masked.invalid";
            case "headers", "labels" -> value.entries(header -> MASK);
            case "password", "hmac", "clientCert", "clientKey" -> "{secret." + MASK + "}";
            // Some MQTT services take a key in the topic. One that is subscribed to shows in its messages anyway.
            case "topic" -> protocol.equals("mqtt") && !subscribes ? maskTopic(value.text()) : value.value();
            default -> MASK;
        };
    }

    /** A model's topic is valid only with its key. */
    private static String maskTopic(String topic) {
        return topic.contains("{key}") ? MASK + "/{key}" : MASK;
    }

    private static Optional<Node> firstMask(Map<String, @Nullable Object> document) {
        return document.keySet().stream()
                .filter(name -> PROTOCOLS.contains(name) || HOLDERS.contains(name))
                .flatMap(name -> leaves(Node.root(document).get(name)))
                .filter(leaf -> leaf.value() instanceof String text && text.contains(MASK))
                .findFirst();
    }

    private static Stream<Node> leaves(Node node) {
        if (node.isObject()) {
            return node.object().keySet().stream().map(node::get).flatMap(MaskedDefinitions::leaves);
        }
        return node.value() instanceof List
                ? node.items().stream().flatMap(MaskedDefinitions::leaves)
                : Stream.of(node);
    }
}
