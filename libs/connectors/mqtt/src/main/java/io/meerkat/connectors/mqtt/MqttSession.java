package io.meerkat.connectors.mqtt;

import io.meerkat.model.Digest;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a broker knows a client by. A session that subscribes with QoS 1 outlasts its connections by a week, and the broker
 * keeps its messages meanwhile. Connecting takes the session from whoever had it, so replicas that give the same id hand
 * it on. Connecting with no filters ends it.
 *
 * @param clientId unique among all the broker's clients
 * @param outdated filters that the session may still have. A broker can send a copy of a message for each that matches.
 * @param window how many messages the broker may send before the first of them is acknowledged. Whatever it does send,
 *     fewer than twice as many of those that were polled can come again.
 * @param noEcho whether the broker must keep the client's own messages from it, which takes MQTT 5
 */
public record MqttSession(
        String clientId, List<String> filters, List<String> outdated, int qos, int window, boolean noEcho) {
    /**
     * Makes a session for a client that publishes, and perhaps subscribes with QoS 1.
     *
     * @param name unique among all the broker's clients, and the same for as long as the filter is
     */
    public MqttSession(String name, @Nullable String filter, int window) {
        this(idOf(name), Stream.ofNullable(filter).toList(), List.of(), 1, window, filter != null);
    }

    /** Derives a client id of 23 letters and digits, which every broker must accept. */
    public static String idOf(String name) {
        return "meerkat" + new Digest().add(name).toId().substring(0, 16);
    }

    /** A subscriber pings more often, because its sensors seem silent until it notices that the broker has gone. */
    int keepAliveSeconds() {
        return filters.isEmpty() ? 15 : 5;
    }

    boolean lasts() {
        return qos > 0 && !filters.isEmpty();
    }
}
