package io.meerkat.clustering.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.meerkat.clustering.learners.Instruction;
import io.meerkat.clustering.models.ThresholdRequests;
import io.meerkat.connectors.mqtt.ReceivedMessage;
import io.meerkat.learning.ThresholdVersion;
import io.meerkat.model.BadInputException;
import io.meerkat.model.call.CallText;
import io.meerkat.model.call.Topics;
import io.meerkat.model.definition.ModelDefinition;
import io.meerkat.model.definition.ModelMqtt;
import io.meerkat.model.value.Json;
import io.meerkat.model.value.Node;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Writes the JSON that is published on a key's topic, and reads the JSON that arrives. */
final class Payloads {
    private static final int MAX_BYTES = 1 << 20;

    private record PublishedKey(String model, String key, boolean withdrawn, Map<String, PublishedContext> contexts) {}

    private record PublishedContext(
            int version,
            Instant time,
            String origin,
            Map<String, Double> thresholds,
            String reason,
            boolean withdrawn) {
        static PublishedContext of(ThresholdVersion version) {
            return new PublishedContext(
                    version.version(),
                    Instant.ofEpochMilli(version.time()),
                    Node.spelling(version.origin()),
                    version.thresholds(),
                    version.reason(),
                    version.thresholds().isEmpty());
        }
    }

    private Payloads() {}

    /** Writes all of a key's contexts, since a broker retains one message for each topic. */
    static byte[] write(ModelDefinition model, String key, List<ThresholdVersion> versions) {
        Map<String, PublishedContext> contexts = new LinkedHashMap<>();
        versions.forEach(version -> contexts.put(version.context(), PublishedContext.of(version)));
        boolean withdrawn = contexts.values().stream().allMatch(PublishedContext::withdrawn);
        return Json.MAPPER.writeValueAsBytes(
                new PublishedKey(model.name(), model.per().display(key), withdrawn, contexts));
    }

    /**
     * Returns nothing for a message that asks for nothing: what {@link #write} wrote, for any model or site, and the
     * empty message that clears a retained one.
     *
     * @throws BadInputException if it does not suit the model
     */
    static Optional<Instruction> read(ModelDefinition model, ReceivedMessage message) {
        if (message.payload().length == 0) {
            return Optional.empty();
        }
        if (message.payload().length > MAX_BYTES) {
            throw new BadInputException("it is larger than 1 MiB; send it in parts");
        }
        Node document = Node.root(Json.parse(new String(message.payload(), UTF_8)));
        if (document.isObject() && document.object().keySet().containsAll(Set.of("model", "withdrawn", "contexts"))) {
            return Optional.empty();
        }
        CallText filter = requireNonNull(requireNonNull(model.mqtt()).subscribe());
        String key = Topics.valueIn(message.topic(), filter, ModelMqtt.KEY);
        return Optional.of(ThresholdRequests.fromMessage(model, document, key));
    }
}
