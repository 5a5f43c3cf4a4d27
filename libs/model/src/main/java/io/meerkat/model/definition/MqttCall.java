package io.meerkat.model.definition;

import io.meerkat.model.call.BodyTemplate;
import io.meerkat.model.call.CallText;
import io.meerkat.model.call.Topics;
import io.meerkat.model.value.Node;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A message to an MQTT broker, with QoS 1.
 *
 * @param payload null for the composite event
 * @param ttl how long the broker may keep it for a subscriber that is away; null for no limit
 */
public record MqttCall(
        MqttBroker broker,
        CallText topic,
        @Nullable BodyTemplate payload,
        boolean retain,
        @Nullable Duration ttl,
        Duration timeout)
        implements Call {

    static MqttCall read(Node node) {
        MqttBroker broker = MqttBroker.read(node, "topic", "payload", "contentType", "qos", "retain", "ttl", "timeout");
        if (node.get("qos").orElse(1, qos -> qos.integer(0, 2)) != 1) {
            throw node.get("qos")
                    .error("is always 1, since only the broker's acknowledgement shows that it has the message; "
                            + "an action that must never repeat takes delivery: at-most-once");
        }
        return new MqttCall(
                broker,
                node.get("topic").template(Topics::parse),
                CallReader.payload(node),
                node.get("retain").orElse(false, Node::flag),
                CallReader.ttl(node),
                CallReader.timeout(node));
    }
}
