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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes the JSON that is published on a key's topic, and reads the JSON that arrives. */
final class Payloads {
    private static final int MAX_BYTES = 1 << 20;
    private static final String CONTEXTS = "contexts";
    private static final String WITHDRAWN = "withdrawn";

    private Payloads() {}

    /** Writes all of a key's contexts, since a broker retains one message for each topic. */
    static byte[] write(ModelDefinition model, String key, List<ThresholdVersion> versions) {
        Map<String, Object> contexts = new LinkedHashMap<>();
        for (ThresholdVersion version : versions) {
            Map<String, @Nullable Object> context = version.toDocument();
            context.keySet().removeAll(Set.of("model", "key", "context"));
            context.put(WITHDRAWN, version.thresholds().isEmpty());
            contexts.put(version.context(), context);
        }
        Map<String, Object> document = new LinkedHashMap<>();
        document.put("model", model.name());
        document.put("key", model.per().display(key));
        document.put(
                WITHDRAWN,
                versions.stream().allMatch(version -> version.thresholds().isEmpty()));
        document.put(CONTEXTS, contexts);
        return Json.MAPPER.writeValueAsBytes(document);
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
        if (document.isObject() && document.object().keySet().containsAll(Set.of("model", WITHDRAWN, CONTEXTS))) {
            return Optional.empty();
        }
        CallText filter = requireNonNull(requireNonNull(model.mqtt()).subscribe());
        String key = Topics.valueIn(message.topic(), filter, ModelMqtt.KEY);
        return Optional.of(ThresholdRequests.fromMessage(model, document, key));
    }
}
