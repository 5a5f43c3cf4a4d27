package io.meerkat.connectors.testing.kafka;

import static io.meerkat.host.testing.Waiting.PATIENCE;
import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import io.meerkat.connectors.testing.SelfSigned;
import io.meerkat.connectors.testing.Target;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;
import org.slf4j.LoggerFactory;

/**
 * Kafka's own broker and controller in this JVM, on free loopback ports. It keeps its data and its port across a restart.
 * A module that uses it needs {@code org.apache.kafka:kafka_2.13} in test scope.
 */
public final class KafkaBroker implements AutoCloseable {
    private static final String SMALL = """
            process.roles=broker,controller
            node.id=1
            controller.listener.names=CONTROLLER
            inter.broker.listener.name=CLIENTS
            listener.security.protocol.map=CLIENTS:PLAINTEXT,CONTROLLER:PLAINTEXT
            offsets.topic.replication.factor=1
            offsets.topic.num.partitions=1
            transaction.state.log.replication.factor=1
            transaction.state.log.min.isr=1
            transaction.state.log.num.partitions=1
            group.initial.rebalance.delay.ms=0
            group.coordinator.threads=1
            num.network.threads=1
            num.io.threads=2
            background.threads=2
            log.cleaner.dedupe.buffer.size=2097152
            log.index.size.max.bytes=65536
            broker.heartbeat.interval.ms=200
            """;

    private final Map<String, String> settings = new HashMap<>();
    private final int port;
    private KafkaRaftServer server;

    /** It has not started yet. */
    public KafkaBroker(Path folder) throws Exception {
        int controllerPort;
        try (var one = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                var other = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = one.getLocalPort();
            controllerPort = other.getLocalPort();
        }
        String data = Files.createDirectories(folder).toString();
        SMALL.lines().map(line -> line.split("=", 2)).forEach(pair -> settings.put(pair[0], pair[1]));
        settings.put("log.dirs", data);
        settings.put("listeners", "CLIENTS://" + address() + ",CONTROLLER://127.0.0.1:" + controllerPort);
        settings.put("controller.quorum.voters", "1@127.0.0.1:" + controllerPort);
        new Formatter()
                .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
                .setNodeId(1)
                .setClusterId(Uuid.randomUuid().toString())
                .setControllerListenerName("CONTROLLER")
                .setMetadataLogDirectory(data)
                .setDirectories(List.of(data))
                .setReleaseVersion(MetadataVersion.LATEST_PRODUCTION)
                .run();
    }

    public int port() {
        return port;
    }

    /** The host and port. */
    public String address() {
        return "127.0.0.1:" + port;
    }

    /** Sets one of the broker's properties, from its next start on. Its clients' listener is named CLIENTS. */
    public KafkaBroker with(String name, String value) {
        settings.put(name, value);
        return this;
    }

    /** Returns once it takes requests. It may be called again after {@link #stop}. */
    public KafkaBroker start() {
        for (String name : List.of("kafka", "org.apache.kafka", "state.change.logger")) {
            var logger = (Logger) LoggerFactory.getLogger(name);
            logger.setLevel(logger.getLevel() == null ? Level.WARN : logger.getLevel());
        }
        server = new KafkaRaftServer(new KafkaConfig(settings, false), Time.SYSTEM);
        server.startup();
        return this;
    }

    public void stop() {
        if (server != null) {
            server.shutdown();
            server.awaitShutdown();
            server = null;
        }
    }

    /** The caller closes it. */
    public Admin admin() {
        return Admin.create(Map.of("bootstrap.servers", address()));
    }

    public void createTopic(String topic, int partitions) {
        try (Admin admin = admin()) {
            finish(admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1)))
                    .all());
        }
    }

    /** Returns once the broker has the messages. {@code compression} is none, gzip, snappy, lz4 or zstd. */
    public void publish(String topic, String key, String compression, List<String> values) {
        Map<String, Object> client = Map.of("bootstrap.servers", address(), "compression.type", compression);
        try (var producer = new KafkaProducer<>(client, new ByteArraySerializer(), new ByteArraySerializer())) {
            values.stream()
                    .map(value -> producer.send(new ProducerRecord<>(topic, bytes(key), bytes(value))))
                    .toList()
                    .forEach(KafkaBroker::finish);
        }
    }

    /** All that the topic holds, once that is at least {@code count} messages or patience has run out. */
    public List<ConsumerRecord<String, String>> messages(String topic, int count) {
        Map<String, Object> client = Map.of("bootstrap.servers", address(), "fetch.max.wait.ms", 20);
        try (var consumer = new KafkaConsumer<>(client, new StringDeserializer(), new StringDeserializer())) {
            List<ConsumerRecord<String, String>> found = new ArrayList<>();
            long deadline = System.nanoTime() + PATIENCE.toNanos();
            while (System.nanoTime() - deadline < 0 && (found.size() < count || isBehind(consumer))) {
                if (consumer.assignment().isEmpty()) {
                    consumer.assign(consumer.partitionsFor(topic).stream()
                            .map(partition -> new TopicPartition(topic, partition.partition()))
                            .toList());
                    consumer.seekToBeginning(consumer.assignment());
                } else {
                    consumer.poll(Duration.ofMillis(50)).forEach(found::add);
                }
            }
            return found;
        }
    }

    @Override
    public void close() {
        stop();
    }

    private static boolean isBehind(KafkaConsumer<?, ?> consumer) {
        return consumer.assignment().isEmpty()
                || consumer.endOffsets(consumer.assignment()).entrySet().stream()
                        .anyMatch(end -> consumer.position(end.getKey()) < end.getValue());
    }

    private static byte[] bytes(String text) {
        return text == null ? null : text.getBytes(UTF_8);
    }

    private static void finish(Future<?> work) {
        try {
            work.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
        } catch (InterruptedException | ExecutionException | TimeoutException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Adds a listener that gives its clients this host and port as the broker's, and returns the port that it listens on. */
    public int addListenerAdvertisedAs(String advertised) {
        int own = Target.unusedPort();
        settings.merge("listeners", ",OTHER://127.0.0.1:" + own, String::concat);
        settings.merge("listener.security.protocol.map", ",OTHER:PLAINTEXT", String::concat);
        settings.put("advertised.listeners", "CLIENTS://" + address() + ",OTHER://" + advertised);
        return own;
    }

    /** Adds a listener with TLS that goes by this host name, and returns its port. It takes this login by PLAIN, and SCRAM's. */
    public int addSecureListener(String host, SelfSigned identity, String user, String password) {
        int own = Target.unusedPort();
        settings.merge("listeners", ",SECURE://127.0.0.1:" + own, String::concat);
        settings.merge("listener.security.protocol.map", ",SECURE:SASL_SSL", String::concat);
        with("advertised.listeners", "CLIENTS://" + address() + ",SECURE://" + host + ":" + own);
        with("sasl.enabled.mechanisms", "PLAIN,SCRAM-SHA-512");
        with(
                "listener.name.secure.plain.sasl.jaas.config",
                "org.apache.kafka.common.security.plain.PlainLoginModule required user_%s=\"%s\";"
                        .formatted(user, password));
        with(
                "listener.name.secure.scram-sha-512.sasl.jaas.config",
                "org.apache.kafka.common.security.scram.ScramLoginModule required;");
        with("ssl.keystore.type", "PEM");
        with("ssl.keystore.key", identity.key());
        with("ssl.keystore.certificate.chain", identity.certificate());
        return own;
    }
}
