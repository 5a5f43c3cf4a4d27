package io.meerkat.connectors.mqtt;

import static io.netty.handler.codec.mqtt.MqttProperties.CONTENT_TYPE;
import static io.netty.handler.codec.mqtt.MqttProperties.PUBLICATION_EXPIRY_INTERVAL;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.meerkat.connectors.core.Caller;
import io.netty.handler.codec.mqtt.MqttProperties;
import io.netty.handler.codec.mqtt.MqttProperties.IntegerProperty;
import io.netty.handler.codec.mqtt.MqttProperties.StringProperty;
import io.netty.handler.codec.mqtt.MqttProperties.UserProperty;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A message to publish. Only MQTT 5 can carry the last three components.
 *
 * @param ttl how long the broker may keep it for a subscriber that is away
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Publication(
        String topic,
        byte[] payload,
        boolean retain,
        @Nullable String idempotencyKey,
        @Nullable String contentType,
        @Nullable Duration ttl) {
    MqttProperties properties() {
        var properties = new MqttProperties();
        if (idempotencyKey != null) {
            properties.add(new UserProperty(Caller.IDEMPOTENCY_KEY, idempotencyKey));
        }
        if (contentType != null) {
            properties.add(new StringProperty(CONTENT_TYPE, contentType));
        }
        if (ttl != null) {
            int seconds = (int) Math.min(ttl.toSeconds(), Integer.MAX_VALUE);
            properties.add(new IntegerProperty(PUBLICATION_EXPIRY_INTERVAL, seconds));
        }
        return properties;
    }

    /** Returns what the properties add to a packet. Each has one byte that names it, and a number takes four. */
    int propertyBytes() {
        return (idempotencyKey == null ? 0 : 1 + bytes(Caller.IDEMPOTENCY_KEY) + bytes(idempotencyKey))
                + (contentType == null ? 0 : 1 + bytes(contentType))
                + (ttl == null ? 0 : 1 + Integer.BYTES);
    }

    private static int bytes(String text) {
        return Short.BYTES + text.getBytes(UTF_8).length;
    }
}
