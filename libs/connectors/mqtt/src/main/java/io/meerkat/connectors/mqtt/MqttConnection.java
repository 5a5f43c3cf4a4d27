package io.meerkat.connectors.mqtt;

import io.meerkat.connectors.core.Network;
import io.meerkat.model.definition.MqttBroker;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** One connection to a broker, which never comes back once it has ended. Thread-safe, and never waits. */
public interface MqttConnection extends AutoCloseable {
    /** Starts connections. */
    interface Dialer {
        /** The real network, with secrets from this process's environment. */
        Dialer NETWORK = new NetworkDialer(Network.SYSTEM);

        /** Returns at once. {@code wake} is run when the connection opens or ends, and for each message. */
        MqttConnection dial(MqttBroker broker, MqttSession session, Runnable wake);
    }

    /** Whether the broker has let it in, and it has not ended since. */
    boolean isOpen();

    /** Whether it is open, and the broker has taken all of the session's filters. */
    boolean isSubscribed();

    /** Why it failed or ended, if it has, in words that are safe to show. */
    Optional<String> ending();

    /** What is wrong although it is open, such as a refused subscription. */
    Optional<String> trouble();

    /**
     * Sends with QoS 1, and gives empty text once the broker has it, or else why it was refused. Fails if the connection
     * ends first. Nothing is sent again unasked.
     */
    CompletableFuture<String> publish(String topic, byte[] payload, boolean retain);

    /** The same, with properties wherever the protocol has a place for them. */
    default CompletableFuture<String> publish(String topic, byte[] payload, boolean retain, MqttProperties properties) {
        return publish(topic, payload, retain);
    }

    /** Whether {@link #poll} has something, as it may even after the end. */
    boolean hasMessages();

    /** Takes the oldest message that has come. */
    Optional<MqttMessage> poll();

    @Override
    void close();
}
