package io.meerkat.connectors.kafka;

import io.meerkat.connectors.core.Causes;
import io.meerkat.connectors.core.InvalidCallException;
import io.meerkat.connectors.core.Network;
import io.meerkat.model.call.CallText;
import io.meerkat.model.definition.Access;
import io.meerkat.model.definition.KafkaCluster;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.apache.kafka.common.security.scram.ScramLoginModule;

/**
 * Makes Kafka's clients, which call no link-local address, even one that the cluster names, and take no answer of
 * unlimited size. Making one looks hosts up, which blocks, and throws {@link InvalidCallException} for a missing secret
 * or a forbidden address.
 */
public final class KafkaClients {
    private KafkaClients() {}

    /** {@code own} are further settings, by Kafka's names. */
    public static Producer<byte[], byte[]> producer(KafkaCluster cluster, Network network, Map<String, ?> own)
            throws UnknownHostException {
        return new Confinement(network).producer(settings(cluster, network, own));
    }

    /** It has the classic group protocol. {@code own} are further settings, by Kafka's names. */
    public static Consumer<byte[], byte[]> consumer(KafkaCluster cluster, Network network, Map<String, ?> own)
            throws UnknownHostException {
        return new Confinement(network).consumer(settings(cluster, network, own));
    }

    /** What went wrong, to follow the cluster's name. Safe to show. */
    public static String describe(Throwable failure) {
        if (Causes.has(failure, SaslAuthenticationException.class)) {
            return "refused the username or password";
        }
        if (Causes.has(failure, AuthorizationException.class)) {
            return "does not allow this user to do that";
        }
        return Causes.find(failure, ApiException.class)
                .filter(refusal -> !(refusal instanceof TimeoutException) && refusal.getCause() == null)
                .map(refusal -> "failed with " + refusal.getClass().getSimpleName())
                .orElseGet(() -> Causes.unreachable(failure));
    }

    private static Map<String, Object> settings(KafkaCluster cluster, Network network, Map<String, ?> own)
            throws UnknownHostException {
        Access access = cluster.access();
        Map<String, Object> settings = new HashMap<>();
        settings.put("bootstrap.servers", known(cluster, network));
        settings.put("client.id", "meerkat");
        settings.put("metric.reporters", List.of());
        settings.put("enable.metrics.push", false);
        String plain = access.tls() ? "SSL" : "PLAINTEXT";
        settings.put("security.protocol", access.username() == null ? plain : "SASL_" + plain);
        if (access.username() != null) {
            Class<?> module = cluster.mechanism() == KafkaCluster.Mechanism.PLAIN
                    ? PlainLoginModule.class
                    : ScramLoginModule.class;
            settings.put("sasl.mechanism", cluster.mechanism().name().replace('_', '-'));
            settings.put(
                    "sasl.jaas.config",
                    module.getName() + " required" + option("username", access.username(), network)
                            + option("password", Objects.requireNonNull(access.password()), network) + ";");
        }
        if (!access.authorities().isEmpty()) {
            settings.put("ssl.truststore.type", "PEM");
            settings.put("ssl.truststore.certificates", Network.pem(access.authorities()));
        }
        settings.putAll(own);
        return settings;
    }

    /** One broker whose name is unknown for now must not keep the client from the others. */
    private static List<String> known(KafkaCluster cluster, Network network) throws UnknownHostException {
        List<String> known = new ArrayList<>();
        for (KafkaCluster.Server server : cluster.servers()) {
            try {
                network.addressOf(server.host());
                known.add(server.host() + ":" + server.port());
            } catch (UnknownHostException e) {
                if (known.isEmpty()
                        && server.equals(cluster.servers().get(cluster.servers().size() - 1))) {
                    throw e;
                }
            }
        }
        return known;
    }

    /** A value cannot end its quotes, and so cannot name another login module. */
    private static String option(String name, CallText value, Network network) {
        String escaped = network.fill(value, name)
                .replace("\\", "\\\\")
                .replace("\"", "\\\"")
                .replace("\n", "\\n")
                .replace("\r", "\\r");
        return " " + name + "=\"" + escaped + "\"";
    }
}
