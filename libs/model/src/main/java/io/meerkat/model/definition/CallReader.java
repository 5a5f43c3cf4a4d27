package io.meerkat.model.definition;

import io.meerkat.model.Durations;
import io.meerkat.model.call.BodyTemplate;
import io.meerkat.model.call.CallText;
import io.meerkat.model.value.Node;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a call of any protocol, and the properties that several protocols have. */
final class CallReader {
    private static final Duration LONGEST_TIMEOUT = Duration.ofMinutes(10);
    private static final Duration LONGEST_TTL = Duration.ofDays(30);

    private CallReader() {}

    /** Reads the one property of the holder that names one of these protocols. */
    static Call read(Node holder, List<String> protocols) {
        List<String> given = given(holder, protocols);
        if (given.isEmpty()) {
            throw holder.get(protocols.get(0)).error("missing; give one of " + String.join(", ", protocols));
        }
        if (given.size() > 1) {
            throw holder.get(given.get(1)).error("cannot stand beside " + given.get(0) + "; give only one of them");
        }
        Node node = holder.get(given.get(0));
        return switch (given.get(0)) {
            case "mqtt" -> MqttCall.read(node);
            case "amqp" -> AmqpCall.read(node);
            case "kafka" -> KafkaCall.read(node);
            case "jdbc" -> JdbcCall.read(node);
            default -> HttpCall.read(node);
        };
    }

    static List<String> given(Node holder, List<String> protocols) {
        return protocols.stream().filter(holder.object()::containsKey).toList();
    }

    static Duration timeout(Node call) {
        return call.get("timeout")
                .orElse(Duration.ofSeconds(10), node -> within(node, Duration.ofMillis(1), LONGEST_TIMEOUT));
    }

    static @Nullable Duration ttl(Node call) {
        return call.get("ttl").ifPresent(node -> within(node, Duration.ofSeconds(1), LONGEST_TTL));
    }

    /** A message's {@code payload}, escaped for its {@code contentType}; null for the composite event. */
    static @Nullable BodyTemplate payload(Node call) {
        Node type = call.get("contentType");
        if (type.isPresent() && !call.get("payload").isPresent()) {
            throw type.error("has no effect without a payload; the composite event is always JSON");
        }
        if (type.isPresent() && !type.text().matches("[ -z]{1,128}")) {
            throw type.error("expected a media type, such as text/plain, with no placeholder");
        }
        return call.get("payload").ifPresent(payload -> BodyTemplate.read(payload, type.ifPresent(Node::text)));
    }

    static CallText template(Node node, Function<String, CallText> parser) {
        CommonProperties.template(node);
        return node.parse(parser);
    }

    private static Duration within(Node node, Duration least, Duration most) {
        if (node.positiveDuration().compareTo(most) > 0) {
            throw node.error("must be at most " + Durations.format(most.toMillis()));
        }
        if (node.duration().compareTo(least) < 0) {
            throw node.error("must be at least " + Durations.format(least.toMillis()));
        }
        return node.duration();
    }
}
