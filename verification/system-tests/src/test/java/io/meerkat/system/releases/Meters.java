package io.meerkat.system.releases;

import static io.meerkat.system.releases.Api.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.meerkat.bus.testing.TestBroker;
import io.meerkat.connectors.testing.Relay;
import io.meerkat.system.deployment.Deployment;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;

/**
 * The part of the {@link Story} that needs a broker, told since 0.2.0. An input subscribes to a stream of meters' readings,
 * and has its position in a queue there. One more reading arrives when the site is down.
 */
final class Meters {
    /** Like the story's own port, it is in a stored definition for good. Whoever holds that one may take this. */
    private static final int PORT = 28_418;

    static final String UNREAD = "metered matched for unread";

    private Meters() {}

    /** Puts the broker at the address that the input has. */
    static Relay relayTo(TestBroker broker) throws IOException {
        return new Relay(broker.host(), broker.port(), new ServerSocket(PORT, 0, InetAddress.getLoopbackAddress()));
    }

    static boolean isIn(Path folder) {
        return Files.isDirectory(folder.resolve(Streams.QUEUES));
    }

    static void tell(Api site, TestBroker broker, String name) throws Exception {
        try (Connection connection = Streams.connect(broker);
                Channel channel = connection.createChannel()) {
            Streams.declare(channel, streamOf(name));
        }
        site.request("PUT", "/rules/metered", "{pattern: [{name: it, type: metered}]}")
                .expect(201);
        site.request(
                        "PUT",
                        "/inputs/meters",
                        "{type: metered, source: '{meter}', from: {amqp: {url: 'amqp://127.0.0.1:%d', queue: %s}}}"
                                .formatted(PORT, streamOf(name)))
                .expect(201);
        eventually(
                () -> assertThat(site.get("/inputs/meters/status").path("state").asString())
                        .isEqualTo("connected"));
        publish(broker, name, "first");
        publish(broker, name, "second");
        eventually(() -> assertThat(site.list("/composites?rule=metered")).hasSize(2));
    }

    /** For when the site has been killed. */
    static void addAReadingAndCopy(TestBroker broker, String name, Path folder) throws Exception {
        publish(broker, name, "unread");
        Streams.copy(broker, List.of(streamOf(name)), folder);
        List<String> positions = broker.control("list_queues", "--silent", "name")
                .lines()
                .filter(queue -> queue.startsWith("meerkat." + name + ".meters.") && queue.endsWith(".position"))
                .toList();
        assertThat(positions).hasSize(1);
        Streams.copyQueue(broker, positions.get(0), folder);
    }

    private static void publish(TestBroker broker, String name, String meter)
            throws IOException, TimeoutException, InterruptedException {
        try (Connection connection = Streams.connect(broker);
                Channel channel = connection.createChannel()) {
            channel.confirmSelect();
            channel.basicPublish(
                    streamOf(name),
                    "",
                    new AMQP.BasicProperties.Builder().headers(Map.of()).build(),
                    ("{\"meter\": \"" + meter + "\", \"litres\": 1}").getBytes(UTF_8));
            channel.waitForConfirmsOrDie(Deployment.PATIENCE.toMillis());
        }
    }

    private static String streamOf(String site) {
        return site + ".meters";
    }
}
