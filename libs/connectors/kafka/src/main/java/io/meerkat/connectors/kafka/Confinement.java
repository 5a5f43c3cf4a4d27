package io.meerkat.connectors.kafka;

import io.meerkat.connectors.core.InvalidCallException;
import io.meerkat.connectors.core.Network;
import java.lang.reflect.Field;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.ApiVersions;
import org.apache.kafka.clients.ClientUtils;
import org.apache.kafka.clients.HostResolver;
import org.apache.kafka.clients.KafkaClient;
import org.apache.kafka.clients.NetworkClient;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.internals.ProducerInterceptors;
import org.apache.kafka.clients.producer.internals.ProducerMetadata;
import org.apache.kafka.common.internals.ClusterResourceListeners;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.utils.LogContext;
import org.apache.kafka.common.utils.Time;

/**
 * Sets two things for which Kafka's clients have no setting. They connect to whatever addresses the cluster names. And
 * they allocate whatever the first four bytes of an answer say, which is 350 MB from a TLS port and 1.2 GB from a web
 * server. This reaches into them, so with a release that is built otherwise no client is made at all, and the tests fail.
 */
final class Confinement implements HostResolver {
    private static final int MAX_ANSWER_BYTES = 32 << 20;

    private final Network network;

    Confinement(Network network) {
        this.network = network;
    }

    @Override
    public InetAddress[] resolve(String host) throws UnknownHostException {
        try {
            return new InetAddress[] {network.addressOf(host)};
        } catch (InvalidCallException e) {
            throw new UnknownHostException(e.getMessage());
        }
    }

    /** It connects only once it is used. */
    Consumer<byte[], byte[]> consumer(Map<String, Object> settings) {
        settings.put("group.protocol", "classic");
        var consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        try {
            confine((NetworkClient) get(get(get(consumer, "delegate"), "client"), "client"));
            return consumer;
        } catch (ReflectiveOperationException e) {
            consumer.close();
            throw unknownRelease(e);
        }
    }

    /** It connects as soon as it is made, so it is given a network client that is confined already. */
    @SuppressWarnings("unchecked") // The serializers are those of byte arrays.
    Producer<byte[], byte[]> producer(Map<String, Object> settings) {
        settings.put(ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
        settings.put(ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
        var config = new ProducerConfig(settings);
        var log = new LogContext();
        var versions = new ApiVersions();
        var metrics = new Metrics();
        var metadata = new ProducerMetadata(
                config.getLong(ProducerConfig.RETRY_BACKOFF_MS_CONFIG),
                config.getLong(ProducerConfig.RETRY_BACKOFF_MAX_MS_CONFIG),
                config.getLong(ProducerConfig.METADATA_MAX_AGE_CONFIG),
                config.getLong(ProducerConfig.METADATA_MAX_IDLE_CONFIG),
                log,
                new ClusterResourceListeners(),
                Time.SYSTEM);
        metadata.bootstrap(ClientUtils.parseAndValidateAddresses(config));
        int inFlight = config.getInt(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION);
        NetworkClient client = ClientUtils.createNetworkClient(
                config, metrics, "producer", log, versions, Time.SYSTEM, inFlight, metadata, null, null);
        try {
            confine(client);
            var constructor = KafkaProducer.class.getDeclaredConstructor(
                    ProducerConfig.class,
                    Serializer.class,
                    Serializer.class,
                    ProducerMetadata.class,
                    KafkaClient.class,
                    ProducerInterceptors.class,
                    ApiVersions.class,
                    Time.class);
            constructor.setAccessible(true);
            var bytes = new ByteArraySerializer();
            var none = new ProducerInterceptors<>(List.of(), metrics);
            return constructor.newInstance(config, bytes, bytes, metadata, client, none, versions, Time.SYSTEM);
        } catch (ReflectiveOperationException e) {
            client.close();
            throw unknownRelease(e);
        }
    }

    private void confine(NetworkClient client) throws ReflectiveOperationException {
        Object states = get(client, "connectionStates");
        field(states, "hostResolver").set(states, this);
        Object selector = get(client, "selector");
        field(selector, "maxReceiveSize").setInt(selector, MAX_ANSWER_BYTES);
    }

    private static Object get(Object owner, String name) throws ReflectiveOperationException {
        return field(owner, name).get(owner);
    }

    private static Field field(Object owner, String name) throws NoSuchFieldException {
        Field field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    private static IllegalStateException unknownRelease(ReflectiveOperationException cause) {
        return new IllegalStateException("this release of Kafka's client cannot be confined", cause);
    }
}
