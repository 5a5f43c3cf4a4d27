package io.meerkat.system.releases;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.clustering.ClusteringService;
import io.meerkat.decider.DeciderService;
import io.meerkat.forwarder.ForwarderService;
import io.meerkat.host.Host;
import io.meerkat.host.Worker;
import io.meerkat.producer.ProducerService;
import io.meerkat.receiver.ReceiverService;
import io.meerkat.replication.following.Follower;
import io.meerkat.replication.following.Followers;
import io.meerkat.service.Launcher;
import io.meerkat.service.testing.Response;
import io.meerkat.system.deployment.Deployment;
import io.meerkat.system.deployment.Service;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;

/**
 * Today's services on stored data. They run in this JVM, where their clock can be set, so that retention, expiry and
 * deadlines find the same time whatever the date of the test.
 */
final class Reopened implements Api, AutoCloseable {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final Map<Service, Class<?>> CLASSES = Map.of(
            Service.RECEIVER, ReceiverService.class,
            Service.DECIDER, DeciderService.class,
            Service.PRODUCER, ProducerService.class,
            Service.FORWARDER, ForwarderService.class,
            Service.CLUSTERING, ClusteringService.class);

    private final Map<Service, ConfigurableApplicationContext> contexts = new EnumMap<>(Service.class);
    private final long shift;

    Reopened(Instant now) {
        shift = now.toEpochMilli() - System.currentTimeMillis();
    }

    /** Starts these services as one process would hold them. */
    void start(List<Service> services, Path dataDir, String... settings) {
        Class<?>[] classes = Stream.concat(
                        Stream.of(SetClock.class), services.stream().map(CLASSES::get))
                .toArray(Class<?>[]::new);
        Stream<String> own = Stream.of(
                "--server.address=127.0.0.1",
                "--server.port=0",
                "--meerkat.data-dir=" + dataDir,
                "--clock-shift=" + shift);
        var context = Launcher.standalone(classes)
                .start(Stream.concat(own, Stream.of(settings)).toArray(String[]::new));
        services.forEach(service -> contexts.put(service, context));
    }

    void awaitReady() {
        Api.eventually(() -> assertThat(followers()).allMatch(Follower::isCaughtUp));
    }

    void assertThatEveryBookmarkWasFoundAndEveryMessageRead() {
        assertThat(followers().map(Follower::status))
                .isNotEmpty()
                .allMatch(status -> status.gaps() + status.unreadable() == 0);
    }

    private Stream<Follower> followers() {
        return contexts.values().stream()
                .distinct()
                .flatMap(context -> context.getBean(Followers.class).all().stream());
    }

    @Override
    public Response request(String method, String path, String body) {
        var request = HttpRequest.newBuilder(uriOf(Service.owning(path), path))
                .timeout(Deployment.PATIENCE)
                .method(method, HttpRequest.BodyPublishers.ofString(body));
        var answer = HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
        return new Response(answer.statusCode(), answer.headers(), answer.body());
    }

    /** Tries until the decider has heard that every service is ready. */
    void backUp(Path file) {
        var request = HttpRequest.newBuilder(uriOf(Service.DECIDER, "/backup"))
                .timeout(Deployment.PATIENCE)
                .build();
        Api.eventually(() -> {
            var answer = HTTP.send(request, HttpResponse.BodyHandlers.ofByteArray());
            assertThat(answer.statusCode()).isEqualTo(200);
            Files.write(file, answer.body());
        });
    }

    private URI uriOf(Service service, String path) {
        return URI.create("http://127.0.0.1:" + Launcher.port(contexts.get(service)) + "/api/v1" + path);
    }

    @Override
    public void close() {
        contexts.values().forEach(ConfigurableApplicationContext::close);
    }

    static final class SetClock {
        @Bean
        @Primary
        Host shiftedHost(@Value("${clock-shift}") long shift) {
            return new ShiftedHost(shift);
        }
    }

    private record ShiftedHost(long shift) implements Host {
        @Override
        public long wall() {
            return SYSTEM.wall() + shift;
        }

        @Override
        public long elapsed() {
            return SYSTEM.elapsed();
        }

        @Override
        public String newId() {
            return SYSTEM.newId();
        }

        @Override
        public Worker worker(String name, LongSupplier step) {
            return SYSTEM.worker(name, step);
        }
    }
}
