package io.meerkat.connectors.mqtt;

import org.jspecify.annotations.Nullable;

/**
 * A message from a subscription.
 *
 * @param retained whether the broker kept it from before the subscription began, so that its age is unknown
 * @param packet its packet identifier, which a redelivery keeps; 0 with QoS 0
 * @param redelivered whether the broker has tried to send it before
 * @param fault why its payload cannot be read, if it cannot
 * @param acknowledge tells the broker that it is safe; until then, the session's next connection gets it again
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record ReceivedMessage(
        String topic,
        byte[] payload,
        @Nullable String contentType,
        boolean retained,
        int packet,
        boolean redelivered,
        @Nullable String fault,
        Runnable acknowledge) {}
