package io.meerkat.service.testing;

import static io.meerkat.host.testing.Waiting.PATIENCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.meerkat.bus.Bookmark;
import io.meerkat.bus.Bus;
import io.meerkat.bus.Delivery;
import io.meerkat.bus.Gap;
import io.meerkat.bus.Topic;
import io.meerkat.bus.embedded.EmbeddedBus;
import io.meerkat.messages.Message;
import io.meerkat.messages.Wire;
import io.meerkat.replication.following.Publisher;
import io.meerkat.service.Launcher;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * A service for a test: its real context, on an embedded bus in a folder, on a free loopback port. A start takes
 * seconds, so share one among a class's tests.
 *
 * <pre>{@code
 * try (var receiver = RunningService.start(folder, ReceiverService.class)) {
 *     receiver.post("/api/v1/events", "{\"type\": \"water\", \"source\": \"a\"}").expect(202);
 *     assertThat(receiver.messages(Topic.LOG, EventBatch.class)).hasSize(1);
 * }
 * }</pre>
 */
public final class RunningService implements AutoCloseable {

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final SwitchedBus bus;
    private final boolean ownsBus;
    private final Launcher launcher;
    private ConfigurableApplicationContext context;

    private RunningService(Bus shared, Path folder, Map<String, ?> properties, Class<?>... services) {
        ownsBus = shared == null;
        bus = new SwitchedBus(ownsBus ? EmbeddedBus.open(folder.resolve("bus")) : shared);
        launcher = Launcher.standalone(services)
                .on(bus)
                .with("server.port", 0)
                .with("meerkat.data-dir", folder.resolve("data").toString());
        properties.forEach(launcher::with);
    }

    /** Returns once the service is ready. */
    public static RunningService start(Path folder, Class<?>... services) {
        return start(folder, Map.of(), services);
    }

    public static RunningService start(Path folder, Map<String, ?> properties, Class<?>... services) {
        return started(new RunningService(null, folder, properties, services));
    }

    /** Starts another process on this one's bus. They are replicas if both have {@code meerkat.bus=rabbit}. */
    public RunningService startBeside(Path folder, Map<String, ?> properties, Class<?>... services) {
        return started(new RunningService(bus.real, folder, properties, services));
    }

    private static RunningService started(RunningService service) {
        try {
            service.start();
            return service;
        } catch (RuntimeException e) {
            service.close();
            throw e;
        }
    }

    /** Starts again after {@link #stop}, on another port, and waits until it is ready. */
    public void start() {
        startUnready();
        awaitReady();
    }

    /** Starts again without waiting for readiness. */
    public void startUnready() {
        context = launcher.start();
    }

    public void awaitReady() {
        await().atMost(PATIENCE)
                .untilAsserted(() -> get("/actuator/health/readiness").expect(200));
    }

    /** Stops the service cleanly. The bus stays open, so a test can publish meanwhile. */
    public void stop() {
        if (context != null) {
            context.close();
            context = null;
        }
    }

    public void restart() {
        stop();
        start();
    }

    /** While true, publishing fails as it does without a broker. */
    public void brokerAway(boolean away) {
        bus.away = away;
    }

    public <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    public <T> T bean(String name, Class<T> type) {
        return context.getBean(name, type);
    }

    public Bus bus() {
        return bus;
    }

    /** Plays another service, which still reaches the broker. Returns once the message is stored. */
    public void publish(Topic topic, Message message) {
        new Publisher(bus.real).publishAndConfirm(topic, message);
    }

    /** Every message of a class that the topic holds now, in order. */
    public <M extends Message> List<M> messages(Topic topic, Class<M> type) {
        var end = new Message.Marker(UUID.randomUUID().toString());
        publish(topic, end);
        List<M> seen = new ArrayList<>();
        var all = new CompletableFuture<List<M>>();
        Bus.Subscription reader = bus.subscribe(topic, Bookmark.START, new Bus.Listener() {
            @Override
            public void onDelivery(Delivery delivery) {
                Message message = Wire.decode(delivery.body());
                if (message.equals(end)) {
                    all.complete(List.copyOf(seen));
                } else if (type.isInstance(message)) {
                    seen.add(type.cast(message));
                }
            }

            @Override
            public void onGap(Gap gap) {
                all.completeExceptionally(new AssertionError(gap.reason()));
            }
        });
        try (reader) {
            return all.orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
        }
    }

    public URI uri(String path) {
        return URI.create("http://127.0.0.1:" + Launcher.port(context) + path);
    }

    /** Here and below, headers are given as name, value, name, value. */
    public Response get(String path, String... headers) {
        return send("GET", path, new byte[0], headers);
    }

    public Response put(String path, String body, String... headers) {
        return send("PUT", path, body.getBytes(UTF_8), headers);
    }

    public Response post(String path, String body, String... headers) {
        return send("POST", path, body.getBytes(UTF_8), headers);
    }

    public Response delete(String path, String... headers) {
        return send("DELETE", path, new byte[0], headers);
    }

    /** Like curl, calls a body a form unless a header says otherwise. */
    public Response send(String method, String path, byte[] body, String... headers) {
        var request = HttpRequest.newBuilder(uri(path))
                .timeout(PATIENCE)
                .method(method, HttpRequest.BodyPublishers.ofByteArray(body));
        if (body.length > 0) {
            request.header("Content-Type", "application/x-www-form-urlencoded");
        }
        for (int i = 0; i < headers.length; i += 2) {
            request.setHeader(headers[i], headers[i + 1]);
        }
        var response = http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
        return new Response(response.statusCode(), response.headers(), response.body());
    }

    /** Opens a stream of server-sent events, and gives its lines as they come. Close it to hang up. */
    public Stream<String> lines(String path, String... headers) {
        var request = HttpRequest.newBuilder(uri(path)).timeout(PATIENCE).header("Accept", "text/event-stream");
        if (headers.length > 0) {
            request.headers(headers);
        }
        var response = http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofLines())
                .join();
        assertThat(response.statusCode()).isEqualTo(200);
        return response.body();
    }

    @Override
    public void close() {
        try (Bus owned = ownsBus ? bus : null) {
            stop();
        }
    }
}
