package io.meerkat.model.definition;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.meerkat.model.BadInputException;
import io.meerkat.model.call.CallText;
import io.meerkat.model.call.Headers;
import io.meerkat.model.call.Topics;
import io.meerkat.model.call.Urls;
import io.meerkat.model.value.Node;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An input's {@code from}: where a receiver gets its messages. */
public sealed interface SubscriptionDefinition {
    /** How many topics or routing keys one input may list. */
    int MAX_TOPICS = 100;

    /**
     * Topics of an MQTT broker.
     *
     * @param topics filters, no two of which match the same topic
     * @param clientId null to derive one
     * @param qos with 0 there is no lasting session, and the broker keeps nothing for later
     */
    record Mqtt(
            MqttBroker broker,
            List<String> topics,
            @Nullable String clientId,
            int qos) implements SubscriptionDefinition {
        /** Returns the filters that the topics of its messages match, whether or not the broker knows their prefixes. */
        public List<String> deliveredTopics() {
            return topics.stream()
                    .flatMap(filter -> Stream.of(filter, Topics.withoutPrefix(filter)))
                    .distinct()
                    .toList();
        }

        static Mqtt read(Node node) {
            MqttBroker broker = MqttBroker.read(node, "topic", "clientId", "qos");
            List<String> topics = new ArrayList<>();
            for (Node item : listed(node.get("topic"), Function.identity())) {
                String topic = item.parse(Mqtt::filter);
                for (String earlier : topics) {
                    if (Topics.overlap(earlier, topic)) {
                        throw item.error("overlaps '" + earlier + "', so a broker could send a message twice");
                    }
                }
                topics.add(topic);
            }
            return new Mqtt(
                    broker,
                    List.copyOf(topics),
                    node.get("clientId").ifPresent(SubscriptionDefinition::shortText),
                    node.get("qos").orElse(1, qos -> qos.integer(0, 1)));
        }

        private static String filter(String text) {
            CallText filter = Topics.parseFilter(text);
            if (!filter.isConstant()) {
                throw new BadInputException("write + for any one level, and read it with {topic[1]} in source or type");
            }
            if (text.startsWith("$share/")) {
                throw new BadInputException("leave out $share/GROUP/; receivers already count each message once, "
                        + "and a shared subscription would lose the order of a sensor's messages");
            }
            return Topics.filterOf(filter);
        }
    }

    /**
     * A queue of an AMQP broker.
     *
     * @param queue one that exists; null to have one of Meerkat's own
     * @param routingKeys what the queue is bound to the exchange with; none without an exchange
     */
    record Amqp(
            AmqpBroker broker,
            @Nullable String queue,
            @Nullable String exchange,
            List<String> routingKeys) implements SubscriptionDefinition {
        static Amqp read(Node node) {
            AmqpBroker broker = AmqpBroker.read(node, "queue", "exchange", "routingKey");
            String queue = node.get("queue").ifPresent(SubscriptionDefinition::shortText);
            String exchange = node.get("exchange").ifPresent(SubscriptionDefinition::shortText);
            if (queue == null && exchange == null) {
                throw node.error("give a queue that exists, or an exchange to bind one to");
            }
            Node keys = node.get("routingKey");
            if (exchange == null && keys.isPresent()) {
                throw keys.error("has no effect without an exchange");
            }
            return new Amqp(
                    broker,
                    queue,
                    exchange,
                    keys.orElse(
                            exchange == null ? List.of() : List.of("#"),
                            list -> listed(list, SubscriptionDefinition::shortText)));
        }
    }

    /** Topics of a Kafka cluster. With a null {@code group}, one is derived. */
    record Kafka(
            KafkaCluster cluster,
            List<String> topics,
            @Nullable String group,
            Start start) implements SubscriptionDefinition {
        /** Where a partition is read from if the group has no offset for it. */
        public enum Start {
            /** With what was written since the input was last changed. */
            LATEST,
            EARLIEST
        }

        static Kafka read(Node node) {
            return new Kafka(
                    KafkaCluster.read(node, "topic", "group", "start"),
                    listed(node.get("topic"), Kafka::topic),
                    node.get("group").ifPresent(SubscriptionDefinition::shortText),
                    node.get("start").orElse(Start.LATEST, start -> start.oneOf(Start.class)));
        }

        private static String topic(Node node) {
            if (!node.text().matches("(?!\\.\\.?$)[A-Za-z0-9._-]{1,249}")) {
                throw node.error("expected the name of a topic: up to 249 ASCII letters, digits, '.', '_' and '-'");
            }
            return node.text();
        }
    }

    /** A document to get again and again. The timeout is for the whole exchange. */
    record Poll(
            CallText url,
            Map<String, CallText> headers,
            @Nullable HttpLogin login,
            Duration every,
            Duration timeout) implements SubscriptionDefinition {
        private static final Duration SHORTEST = Duration.ofMillis(100);

        static Poll read(Node node) {
            node.allowing("url", "every", "headers", "username", "password", "mechanism", "timeout");
            CallText url = onlySecrets(node.get("url").parse(Urls::parse), node.get("url"));
            Map<String, CallText> headers = Headers.read(node.get("headers"));
            node.get("headers").entries(value -> value).forEach((name, value) -> {
                onlySecrets(headers.getOrDefault(name, url), value);
            });
            Duration every =
                    node.get("every").orElse(Duration.ofMinutes(1), pause -> pause.durationOfAtLeast(SHORTEST));
            Duration timeout = CallReader.timeout(node, Duration.ofSeconds(30));
            return new Poll(url, headers, HttpLogin.read(node, headers), every, timeout);
        }

        private static CallText onlySecrets(CallText text, Node node) {
            if (text.pieces().stream().anyMatch(CallText.Field.class::isInstance)) {
                throw node.error("the only placeholder that can stand here is {secret.NAME}");
            }
            return text;
        }
    }

    static SubscriptionDefinition read(Node from) {
        from.allowing("mqtt", "amqp", "kafka", "poll");
        if (from.object().size() != 1) {
            throw from.error("give exactly one of mqtt, amqp, kafka and poll");
        }
        String kind = from.object().keySet().iterator().next();
        return switch (kind) {
            case "mqtt" -> Mqtt.read(from.get(kind));
            case "amqp" -> Amqp.read(from.get(kind));
            case "kafka" -> Kafka.read(from.get(kind));
            default -> Poll.read(from.get(kind));
        };
    }

    private static <T> List<T> listed(Node node, Function<Node, T> reader) {
        if (node.items().isEmpty() || node.items().size() > MAX_TOPICS) {
            throw node.error((node.isPresent() ? "" : "missing; ") + "expected one, or a list of up to " + MAX_TOPICS);
        }
        return node.items(reader);
    }

    private static String shortText(Node node) {
        String text = node.nonBlankText();
        if (text.getBytes(UTF_8).length > 255 || text.chars().anyMatch(Character::isISOControl)) {
            throw node.error("expected up to 255 bytes, with no control characters");
        }
        return text;
    }
}
