package io.meerkat.connectors.mqtt;

import static io.netty.handler.codec.mqtt.MqttProperties.MAXIMUM_PACKET_SIZE;
import static io.netty.handler.codec.mqtt.MqttProperties.MAXIMUM_QOS;
import static io.netty.handler.codec.mqtt.MqttProperties.RECEIVE_MAXIMUM;
import static io.netty.handler.codec.mqtt.MqttProperties.RETAIN_AVAILABLE;
import static io.netty.handler.codec.mqtt.MqttProperties.SERVER_KEEP_ALIVE;
import static io.netty.handler.codec.mqtt.MqttProperties.SESSION_EXPIRY_INTERVAL;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.handler.codec.mqtt.MqttConnAckMessage;
import io.netty.handler.codec.mqtt.MqttProperties.IntegerProperty;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What a broker allows, as it says when it lets a client in. It would hang up on a client that did more.
 *
 * @param sessionExpiry how long it keeps a lasting session after the connection has ended
 * @param sessionPresent whether it still had the client's session
 */
record BrokerLimits(
        int window,
        long packetBytes,
        int qos,
        boolean retains,
        int keepAliveSeconds,
        Duration sessionExpiry,
        boolean sessionPresent) {
    private static final int LARGEST_PACKET = (256 << 20) - 1;
    static final int LONGEST_TOPIC_BYTES = 65_535;

    /** This is the most that a PUBLISH has besides its topic, its payload and its properties. */
    private static final int HEADER_BYTES = 13;

    static BrokerLimits of(MqttConnAckMessage answer) {
        return new BrokerLimits(
                Math.max(1, number(answer, RECEIVE_MAXIMUM, InFlightPackets.MOST_IDENTIFIERS)),
                Integer.toUnsignedLong(number(answer, MAXIMUM_PACKET_SIZE, LARGEST_PACKET)),
                number(answer, MAXIMUM_QOS, 1),
                number(answer, RETAIN_AVAILABLE, 1) == 1,
                number(answer, SERVER_KEEP_ALIVE, 0),
                Duration.ofSeconds(Integer.toUnsignedLong(
                        number(answer, SESSION_EXPIRY_INTERVAL, (int) Packets.SESSION_EXPIRY.toSeconds()))),
                answer.variableHeader().isSessionPresent());
    }

    /** Says why this cannot be published, if it cannot. */
    Optional<String> refusal(Publication message) {
        String topic = message.topic();
        int topicBytes = topic.getBytes(UTF_8).length;
        if (topicBytes == 0 || topicBytes > LONGEST_TOPIC_BYTES) {
            return Optional.of("the topic is empty or too long");
        }
        if (topic.chars().anyMatch(each -> each == '+' || each == '#' || each == 0)) {
            return Optional.of("topic name invalid");
        }
        if ((long) HEADER_BYTES + topicBytes + message.payload().length + message.propertyBytes() > packetBytes) {
            return Optional.of(MqttFailures.TOO_LARGE);
        }
        return Optional.empty();
    }

    /** Says what can be lost of a message that is published within these limits, in words that follow the broker's name. */
    Optional<String> risk(Publication message) {
        List<String> risks = new ArrayList<>();
        if (qos == 0) {
            risks.add("allows only QoS 0, so a message can be lost on its way to a subscriber");
        }
        if (message.retain() && !retains) {
            risks.add("does not allow retained messages, so a subscriber that connects later gets nothing");
        }
        return risks.isEmpty() ? Optional.empty() : Optional.of(String.join(", and ", risks));
    }

    private static int number(MqttConnAckMessage answer, int property, int otherwise) {
        return answer.variableHeader().properties().getProperty(property) instanceof IntegerProperty given
                ? given.value()
                : otherwise;
    }
}
