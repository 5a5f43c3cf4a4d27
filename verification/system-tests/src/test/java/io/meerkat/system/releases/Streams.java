package io.meerkat.system.releases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.GetResponse;
import io.meerkat.bus.Topic;
import io.meerkat.bus.testing.TestBroker;
import io.meerkat.system.deployment.Deployment;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/**
 * A site's RabbitMQ streams as files, by a plain AMQP client that knows nothing of Meerkat's formats. A file has its
 * stream's name, and for each message the content header as AMQP encodes it and the body, each after its length.
 */
final class Streams {
    /** The folder, among the streams' files, for queues of one message. */
    static final String QUEUES = "queues";

    private static final String OFFSET = "x-stream-offset";
    private static final String END = "end-of-copy";
    private static final int CLASS_ID_BYTES = 2;

    private Streams() {}

    /** Leaves marks at the end of each stream, which are not copied. */
    static void copy(TestBroker broker, String site, Path folder) throws IOException {
        copy(
                broker,
                Stream.of(Topic.values())
                        .map(topic -> site + "." + topic.name().toLowerCase(Locale.ROOT))
                        .toList(),
                folder);
    }

    static void copy(TestBroker broker, List<String> streams, Path folder) throws IOException {
        Files.createDirectories(folder);
        for (String stream : streams) {
            // For a moment after the broker has started, a stream drops messages and refuses readers.
            await().atMost(Deployment.PATIENCE)
                    .pollInterval(Duration.ofSeconds(1))
                    .ignoreExceptions()
                    .untilAsserted(() -> {
                        try (Connection connection = connect(broker);
                                Channel channel = connection.createChannel();
                                var out = new DataOutputStream(Files.newOutputStream(folder.resolve(stream)))) {
                            copy(channel, stream, out);
                        }
                    });
        }
    }

    private static void copy(Channel channel, String stream, DataOutputStream out)
            throws IOException, InterruptedException {
        BlockingQueue<Delivery> arrived = new LinkedBlockingQueue<>();
        channel.basicPublish(
                stream, "", new AMQP.BasicProperties.Builder().type(END).build(), new byte[0]);
        channel.basicQos(100);
        channel.basicConsume(stream, false, Map.of(OFFSET, "first"), (tag, message) -> arrived.add(message), tag -> {});
        for (long offset = 0; ; offset++) {
            Delivery message = arrived.poll(10, TimeUnit.SECONDS);
            assertThat(message).as("the end of %s", stream).isNotNull();
            if (END.equals(message.getProperties().getType())) {
                return;
            }
            assertThat(message.getProperties().getHeaders())
                    .as("a hole could not be made again, and bookmarks would then point elsewhere")
                    .containsEntry(OFFSET, offset);
            write(
                    out,
                    message.getProperties().toFrame(0, message.getBody().length).getPayload());
            write(out, message.getBody());
            channel.basicAck(message.getEnvelope().getDeliveryTag(), false);
        }
    }

    /** Takes the message of a queue that keeps only its newest. */
    static void copyQueue(TestBroker broker, String queue, Path folder) throws IOException, TimeoutException {
        Path file = Files.createDirectories(folder.resolve(QUEUES)).resolve(queue);
        try (Connection connection = connect(broker);
                Channel channel = connection.createChannel();
                var out = new DataOutputStream(Files.newOutputStream(file))) {
            GetResponse message = channel.basicGet(queue, true);
            write(out, message.getProps().toFrame(0, message.getBody().length).getPayload());
            write(out, message.getBody());
        }
    }

    private static void write(DataOutputStream out, byte[] bytes) throws IOException {
        out.writeInt(bytes.length);
        out.write(bytes);
    }

    /** Makes the streams again, with each message at its offset. */
    static void restore(TestBroker broker, Path folder) throws IOException, TimeoutException, InterruptedException {
        try (Connection connection = connect(broker);
                Channel channel = connection.createChannel()) {
            channel.confirmSelect();
            for (File file : folder.toFile().listFiles(File::isFile)) {
                declare(channel, file.getName());
                publish(channel, file);
            }
            for (File file :
                    Objects.requireNonNullElse(folder.resolve(QUEUES).toFile().listFiles(), new File[0])) {
                channel.queueDeclare(
                        file.getName(),
                        true,
                        false,
                        false,
                        Map.of("x-queue-type", "classic", "x-max-length", 1, "x-overflow", "drop-head"));
                publish(channel, file);
            }
            channel.waitForConfirmsOrDie(Deployment.PATIENCE.toMillis());
        }
    }

    /** With an exchange of the same name. */
    static void declare(Channel channel, String stream) throws IOException {
        channel.queueDeclare(
                stream,
                true,
                false,
                false,
                Map.of(
                        "x-queue-type",
                        "stream",
                        "x-max-length-bytes",
                        1L << 30,
                        "x-stream-max-segment-size-bytes",
                        16L << 20));
        channel.exchangeDeclare(stream, BuiltinExchangeType.FANOUT, true);
        channel.queueBind(stream, stream, "");
    }

    private static void publish(Channel channel, File file) throws IOException {
        var in = new DataInputStream(new ByteArrayInputStream(Files.readAllBytes(file.toPath())));
        while (in.available() > 0) {
            channel.basicPublish(
                    "", file.getName(), properties(in.readNBytes(in.readInt())), in.readNBytes(in.readInt()));
        }
    }

    /** As they were published, which is without the offset. */
    private static AMQP.BasicProperties properties(byte[] header) throws IOException {
        var delivered = new AMQP.BasicProperties(
                new DataInputStream(new ByteArrayInputStream(header, CLASS_ID_BYTES, header.length - CLASS_ID_BYTES)));
        Map<String, Object> headers = new HashMap<>(delivered.getHeaders());
        headers.remove(OFFSET);
        return delivered.builder().headers(headers).build();
    }

    static Connection connect(TestBroker broker) throws IOException, TimeoutException {
        var factory = new ConnectionFactory();
        factory.setHost(broker.host());
        factory.setPort(broker.port());
        factory.setUsername(broker.username());
        factory.setPassword(broker.password());
        return factory.newConnection();
    }
}
