package io.meerkat.model.definition;

import io.meerkat.model.call.CallText;
import io.meerkat.model.call.PlaceholderContext;
import io.meerkat.model.call.Topics;
import io.meerkat.model.event.KeyFields;
import io.meerkat.model.value.Node;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A model's {@code mqtt}. In both topics, the model's name has been filled in and only {@code {key}} is left.
 *
 * @param topic where each key's thresholds are published, if anywhere
 * @param subscribe where thresholds that were computed elsewhere come from, if anywhere
 */
public record ModelMqtt(
        MqttBroker broker,
        @Nullable CallText topic,
        @Nullable CallText subscribe) {
    public static final String KEY = "key";

    static ModelMqtt read(Node node, String model, KeyFields per) {
        MqttBroker broker = MqttBroker.read(node, "topic", "subscribe");
        CallText topic = node.get("topic").ifPresent(text -> template(text, model, Topics::parse));
        CallText subscribe = node.get("subscribe").ifPresent(text -> template(text, model, Topics::parseFilter));
        if (topic == null && subscribe == null) {
            throw node.error("give a topic to publish thresholds on, subscribe to take them in, or both");
        }
        if (topic != null && topic.isConstant() && !per.paths().isEmpty()) {
            throw node.get("topic").error("must have {key}, or each key's thresholds would replace the last one's");
        }
        return new ModelMqtt(broker, topic, subscribe);
    }

    private static CallText template(Node node, String model, Function<String, CallText> parser) {
        CallText text =
                node.parse(source -> parser.apply(source.replace("{model}", PlaceholderContext.TOPIC.escape(model))));
        for (CallText.Piece piece : text.pieces()) {
            if (piece instanceof CallText.Slot slot && !Topics.nameOf(slot).equals(KEY)) {
                throw node.error("has {" + Topics.nameOf(slot) + "}, and may have only {model} and {key}");
            }
        }
        return text;
    }
}
