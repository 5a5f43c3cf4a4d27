package io.meerkat.connectors.kafka;

import io.meerkat.connectors.core.Causes;
import io.meerkat.connectors.core.InvalidCallException;
import io.meerkat.connectors.core.Network;
import io.meerkat.model.call.CallText;
import io.meerkat.model.definition.Access;
import io.meerkat.model.definition.KafkaCluster;
import java.io.IOException;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.apache.kafka.common.security.scram.ScramLoginModule;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * Makes a producer or a consumer for a cluster, behind a {@link BrokerGuard}. Making one looks hosts up, which blocks,
 * and throws {@link InvalidCallException} for a missing secret or a forbidden address.
 */
final class KafkaClients {
    private final KafkaCluster cluster;
    private final Network network;
    private final BrokerGuard guard;

    KafkaClients(KafkaCluster cluster, Network network) throws IOException {
        this.cluster = cluster;
        this.network = network;
        this.guard = new BrokerGuard(cluster.access(), network);
    }

    static String nameOf(KafkaCluster cluster) {
        return "the Kafka cluster " + cluster.address();
    }

    /** {@code own} are further settings, by Kafka's names. */
    Producer<byte[], byte[]> producer(Map<String, ?> own) throws UnknownHostException {
        return new KafkaProducer<>(settings(own), new ByteArraySerializer(), new ByteArraySerializer());
    }

    /** {@code own} are further settings, by Kafka's names. */
    Consumer<byte[], byte[]> consumer(Map<String, ?> own) throws UnknownHostException {
        return new KafkaConsumer<>(settings(own), new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    /** Returns why the guard refused a broker, if it did. The client itself reports only that it cannot connect. */
    Optional<InvalidCallException> refusal() {
        return guard.refusal();
    }

    /** Says what went wrong, in words that follow the cluster's name and hold no secret. */
    static String describe(Throwable failure) {
        if (Causes.has(failure, SaslAuthenticationException.class)) {
            return "refused the username or password";
        }
        if (Causes.has(failure, AuthorizationException.class)) {
            return "does not allow this user to do that";
        }
        return Causes.find(failure, ApiException.class)
                .filter(refusal -> !(refusal instanceof TimeoutException) && refusal.getCause() == null)
                .map(refusal -> "failed with " + refusal.getClass().getSimpleName())
                .orElseGet(() -> Causes.describe(failure));
    }

    private Map<String, Object> settings(Map<String, ?> own) throws UnknownHostException {
        Access access = cluster.access();
        Map<String, Object> settings = new HashMap<>();
        settings.put("bootstrap.servers", bootstrapServers());
        settings.put("client.id", "meerkat");
        settings.put("metric.reporters", List.of());
        settings.put("enable.metrics.push", false);
        // The client tries a host's addresses in turn, and must leave a dead one before a request times out. It doubles
        // this at each attempt, so a slow link still connects.
        settings.put("socket.connection.setup.timeout.ms", 2_000);
        settings.put("security.protocol", access.username() == null ? "SSL" : "SASL_SSL");
        settings.put("ssl.engine.factory.class", GuardedEngineFactory.class);
        settings.put(GuardedEngineFactory.GUARD_SETTING, guard);
        if (access.username() != null) {
            Class<?> module = cluster.mechanism() == KafkaCluster.Mechanism.PLAIN
                    ? PlainLoginModule.class
                    : ScramLoginModule.class;
            settings.put("sasl.mechanism", cluster.mechanism().name().replace('_', '-'));
            settings.put(
                    "sasl.jaas.config",
                    module.getName() + " required" + option("username", access.username())
                            + option("password", Objects.requireNonNull(access.password())) + ";");
        }
        settings.putAll(own);
        return settings;
    }

    /** One broker whose name is unknown for now must not keep the client from the others. */
    private List<String> bootstrapServers() throws UnknownHostException {
        List<String> known = new ArrayList<>();
        for (KafkaCluster.Server server : cluster.servers()) {
            if (guard.checkIfKnown(server.host())) {
                known.add(server.host() + ":" + server.port());
            }
        }
        if (known.isEmpty()) {
            throw new UnknownHostException();
        }
        return known;
    }

    /** A value cannot end its quotes, and so cannot name another login module. */
    private String option(String name, CallText value) {
        String escaped = network.fill(value, name)
                .replace("\\", "\\\\")
                .replace("\"", "\\\"")
                .replace("\n", "\\n")
                .replace("\r", "\\r");
        return " " + name + "=\"" + escaped + "\"";
    }
}
