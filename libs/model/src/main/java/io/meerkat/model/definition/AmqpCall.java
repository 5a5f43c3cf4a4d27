package io.meerkat.model.definition;

import io.meerkat.model.call.BodyTemplate;
import io.meerkat.model.call.CallText;
import io.meerkat.model.call.RoutingKeys;
import io.meerkat.model.value.Node;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A persistent message to an AMQP broker, which must reach a queue.
 *
 * @param exchange empty for the default one, whose routing keys are the names of queues
 * @param payload null for the composite event
 * @param ttl how long it may wait in a queue; null for no limit
 */
public record AmqpCall(
        AmqpBroker broker,
        String exchange,
        CallText routingKey,
        @Nullable BodyTemplate payload,
        @Nullable Duration ttl,
        Duration timeout)
        implements Call {

    static AmqpCall read(Node node) {
        AmqpBroker broker =
                AmqpBroker.read(node, "exchange", "routingKey", "queue", "payload", "contentType", "ttl", "timeout");
        Node queue = node.get("queue");
        if (queue.isPresent()
                && (node.get("exchange").isPresent() || node.get("routingKey").isPresent())) {
            throw queue.error("give either a queue, or an exchange and a routingKey");
        }
        String exchange = node.get("exchange").orElse("", name -> name.parse(RoutingKeys::exchange));
        Node key = queue.isPresent() ? queue : node.get("routingKey");
        if (exchange.isEmpty() && (!key.isPresent() || "".equals(key.value()))) {
            throw queue.error("missing; give a queue, or an exchange and a routingKey");
        }
        return new AmqpCall(
                broker,
                exchange,
                key.orElse(CallText.literal(""), text -> text.template(RoutingKeys::routingKey)),
                CallReader.payload(node),
                CallReader.ttl(node),
                CallReader.timeout(node));
    }
}
