package io.meerkat.model.definition;

import io.meerkat.model.call.BodyTemplate;
import io.meerkat.model.call.CallText;
import io.meerkat.model.call.RoutingKeys;
import io.meerkat.model.value.Node;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A record for a Kafka topic.
 *
 * @param key chooses the partition, and so which records keep their order
 * @param payload null for the composite event
 */
public record KafkaCall(
        KafkaCluster cluster,
        CallText topic,
        CallText key,
        @Nullable BodyTemplate payload,
        Duration timeout) implements Call {

    static KafkaCall read(Node node) {
        return new KafkaCall(
                KafkaCluster.read(node, "topic", "key", "payload", "contentType", "timeout"),
                node.get("topic").template(RoutingKeys::kafkaTopic),
                node.get("key").orElse(RoutingKeys.kafkaKey("{key}"), key -> key.template(RoutingKeys::kafkaKey)),
                CallReader.payload(node),
                CallReader.timeout(node));
    }
}
