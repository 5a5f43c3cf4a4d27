package io.meerkat.system.deployment;

import static java.util.stream.Collectors.joining;

import io.meerkat.support.testing.Response;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.springframework.util.FileSystemUtils;

/** Meerkat as an operator runs it: packaged jars, as processes, with their data and logs in a folder under target. */
public abstract class Deployment implements AutoCloseable {
    static final Path PROJECT = Path.of(System.getProperty("meerkat.root"));

    /** Long enough for five services to start on a loaded machine. */
    private static final Duration START_PATIENCE = Duration.ofMinutes(5);

    private static final Duration PATIENCE = Duration.ofSeconds(90);

    final Path folder;
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final List<JavaProcess> processes = new CopyOnWriteArrayList<>();
    private final Map<Service, JavaProcess> hosts = new EnumMap<>(Service.class);
    private final Map<Service, Integer> ports = new EnumMap<>(Service.class);
    private Duration saveEvery;
    private int starts;

    Deployment(String name) {
        folder = PROJECT.resolve("verification/system-tests/target/deployments").resolve(name);
        try {
            FileSystemUtils.deleteRecursively(folder);
            Files.createDirectories(folder);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Launches every service, on the data that it had. */
    abstract void launchAll(boolean firstTime);

    public abstract Path dataDir(Service service);

    /** Whether the two are in one process. */
    public boolean together(Service one, Service other) {
        return hosts.get(one).equals(hosts.get(other));
    }

    /**
     * Returns once every service is ready. What is already running with these settings is left alone.
     *
     * @param saveEvery how often the decider takes a snapshot and the clustering service writes its samples
     */
    public void start(Duration saveEvery) {
        if (!hosts.isEmpty() && saveEvery.equals(this.saveEvery)) {
            return;
        }
        kill();
        processes.clear();
        this.saveEvery = saveEvery;
        launchAll(++starts == 1);
        awaitReady(Service.values());
    }

    /** {@code kill -9} for every service at once. */
    public void kill() {
        processes.forEach(JavaProcess::kill);
        processes.forEach(JavaProcess::awaitExit);
        hosts.clear();
        ports.clear();
    }

    public void awaitReady(Service... services) {
        awaitListening(services);
        for (Service service : services) {
            await().atMost(START_PATIENCE)
                    .untilAsserted(
                            () -> get(service, "/actuator/health/readiness").expect(200));
        }
    }

    /** Waits generously, but not for a process that has died. */
    public ConditionFactory await() {
        return Awaitility.await()
                .atMost(PATIENCE)
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(100))
                .failFast("a process has died", () -> processes.stream().anyMatch(JavaProcess::hasCrashed));
    }

    public Response get(Service service, String path) {
        return send(service, "GET", path, "");
    }

    /** Like curl, calls any body a form. */
    Response send(Service service, String method, String path, String body) {
        var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + ports.get(service) + path))
                .timeout(PATIENCE)
                .method(method, HttpRequest.BodyPublishers.ofString(body));
        if (!body.isEmpty()) {
            request.header("Content-Type", "application/x-www-form-urlencoded");
        }
        var response = http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
        return new Response(response.statusCode(), response.headers(), response.body());
    }

    /** What the processes of the last start have printed. */
    public String output() {
        return processes.stream().map(JavaProcess::output).collect(joining());
    }

    String tails() {
        return processes.stream().map(JavaProcess::tail).collect(joining("\n"));
    }

    void launch(String name, Path jar, List<String> arguments, Service... services) {
        List<String> properties = List.of(
                "-Dmeerkat.decider.snapshot-every=" + saveEvery, "-Dmeerkat.clustering.save-every=" + saveEvery);
        var process = new JavaProcess(properties, jar, arguments, folder.resolve(name + "-" + starts + ".log"));
        processes.add(process);
        List.of(services).forEach(service -> hosts.put(service, process));
    }

    void awaitListening(Service... services) {
        for (Service service : services) {
            JavaProcess host = hosts.get(service);
            await().atMost(START_PATIENCE).until(() -> host.port().isPresent());
            ports.put(service, host.port().orElseThrow());
        }
    }

    @Override
    public void close() {
        kill();
    }
}
