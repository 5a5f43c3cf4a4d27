package io.meerkat.model.call;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.meerkat.model.BadInputException;
import io.meerkat.model.template.Template;

/**
 * Parses AMQP exchanges and routing keys, and Kafka topics and keys. Values are escaped so that each stays within its
 * part of the name.
 */
public final class RoutingKeys {
    public static final int LONGEST_AMQP_BYTES = 255;
    public static final int LONGEST_KAFKA_BYTES = 249;

    private RoutingKeys() {}

    /**
     * Refuses placeholders, because an event's data must not choose the exchange, just as it must not choose a host.
     */
    public static String exchange(String text) {
        if (!routingKey(text).isConstant()) {
            throw new BadInputException("cannot hold a placeholder; put it in the routingKey");
        }
        return text;
    }

    public static CallText kafkaTopic(String text) {
        CallText topic = CallText.of(Template.parse(text), PlaceholderContext.KAFKA_TOPIC);
        if (!topic.render(slot -> "x").matches("(?!\\.\\.?$)[A-Za-z0-9._-]{1," + LONGEST_KAFKA_BYTES + "}")) {
            throw new BadInputException(
                    "a Kafka topic has from 1 to " + LONGEST_KAFKA_BYTES + " ASCII letters, digits, '.', '_' and '-'");
        }
        return topic;
    }

    /** Kafka treats a key as opaque bytes, so nothing in it is escaped. */
    public static CallText kafkaKey(String text) {
        return CallText.of(Template.parse(text), PlaceholderContext.TEXT);
    }

    /** Escapes dots, which would start another word, and * and #, which are the wildcards of bindings. */
    static String escapeWord(String value) {
        return PlaceholderContext.percentEncode(value, c -> !Character.isISOControl(c) && ".*#%".indexOf(c) < 0);
    }

    /** A topic cannot hold a %, so _ stands for it. Names that start with __ are Kafka's own. */
    static String escapeForKafka(String value) {
        String encoded = PlaceholderContext.percentEncode(
                value, c -> PlaceholderContext.isUnreserved(c) && c != '.' && c != '~');
        return encoded.replaceFirst("^_", "%5F").replace('%', '_');
    }

    public static CallText routingKey(String text) {
        CallText name = CallText.of(Template.parse(text), PlaceholderContext.ROUTING_KEY);
        if (name.render(slot -> "x").getBytes(UTF_8).length > LONGEST_AMQP_BYTES
                || text.chars().anyMatch(Character::isISOControl)) {
            throw new BadInputException("has at most " + LONGEST_AMQP_BYTES + " bytes, and no control characters");
        }
        return name;
    }
}
