package io.meerkat.connectors.mqtt;

import static io.netty.handler.codec.mqtt.MqttProperties.MAXIMUM_PACKET_SIZE;
import static io.netty.handler.codec.mqtt.MqttProperties.RECEIVE_MAXIMUM;
import static io.netty.handler.codec.mqtt.MqttProperties.SESSION_EXPIRY_INTERVAL;
import static io.netty.handler.codec.mqtt.MqttSubscriptionOption.RetainedHandlingPolicy.SEND_AT_SUBSCRIBE_IF_NOT_YET_EXISTS;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.Unpooled;
import io.netty.handler.codec.mqtt.MqttFixedHeader;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttMessageBuilders;
import io.netty.handler.codec.mqtt.MqttMessageIdVariableHeader;
import io.netty.handler.codec.mqtt.MqttMessageType;
import io.netty.handler.codec.mqtt.MqttProperties;
import io.netty.handler.codec.mqtt.MqttProperties.IntegerProperty;
import io.netty.handler.codec.mqtt.MqttQoS;
import io.netty.handler.codec.mqtt.MqttSubscriptionOption;
import io.netty.handler.codec.mqtt.MqttVersion;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Builds and reads packets. With MQTT 3.1.1, Netty's encoder leaves out what only MQTT 5 can say. */
final class Packets {
    /** A broker of MQTT 5 silently drops larger messages. If an older broker sends one, it is set aside. */
    static final int MAX_BYTES = 16 << 20;

    static final Duration SESSION_EXPIRY = Duration.ofDays(7);

    private Packets() {}

    static MqttMessage connect(
            MqttVersion version, MqttSession session, @Nullable String username, @Nullable String password) {
        var properties = new MqttProperties();
        properties.add(
                new IntegerProperty(SESSION_EXPIRY_INTERVAL, session.lasts() ? (int) SESSION_EXPIRY.toSeconds() : 0));
        properties.add(new IntegerProperty(RECEIVE_MAXIMUM, session.window()));
        properties.add(new IntegerProperty(MAXIMUM_PACKET_SIZE, MAX_BYTES));
        return MqttMessageBuilders.connect()
                .protocolVersion(version)
                .clientId(session.clientId())
                .cleanSession(!session.lasts())
                .keepAlive(session.keepAliveSeconds())
                .username(username)
                .password(password == null ? null : password.getBytes(UTF_8))
                .properties(properties)
                .build();
    }

    static MqttMessage subscribe(int identifier, String filter, MqttSession session) {
        MqttQoS qos = session.lasts() ? MqttQoS.AT_LEAST_ONCE : MqttQoS.AT_MOST_ONCE;
        // The protocol forbids it for a shared subscription.
        boolean noLocal = session.noEcho() && !filter.startsWith("$share/") && !filter.startsWith("$queue/");
        return MqttMessageBuilders.subscribe()
                .messageId(identifier)
                .addSubscription(
                        filter, new MqttSubscriptionOption(qos, noLocal, false, SEND_AT_SUBSCRIBE_IF_NOT_YET_EXISTS))
                .build();
    }

    static MqttMessage unsubscribe(int identifier, String filter) {
        return MqttMessageBuilders.unsubscribe()
                .messageId(identifier)
                .addTopicFilter(filter)
                .build();
    }

    static MqttMessage publish(int identifier, Publication message, BrokerLimits limits) {
        return MqttMessageBuilders.publish()
                .messageId(identifier)
                .topicName(message.topic())
                .payload(Unpooled.wrappedBuffer(message.payload()))
                .qos(limits.qos() == 0 ? MqttQoS.AT_MOST_ONCE : MqttQoS.AT_LEAST_ONCE)
                .retained(message.retain() && limits.retains())
                .properties(message.properties())
                .build();
    }

    /** Builds a PUBACK, PUBREC or PUBCOMP. */
    static MqttMessage reply(MqttMessageType type, int identifier) {
        return new MqttMessage(
                new MqttFixedHeader(type, false, MqttQoS.AT_MOST_ONCE, false, 0),
                MqttMessageIdVariableHeader.from(identifier));
    }
}
