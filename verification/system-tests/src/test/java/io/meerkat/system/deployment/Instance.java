package io.meerkat.system.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.meerkat.service.testing.Response;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import tools.jackson.databind.JsonNode;

/** One process as an operator knows it: a name and a data folder, which it keeps from one start to the next. */
public final class Instance {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private final String name;
    private final List<Service> services;
    private final Path dataDir;
    private volatile JavaProcess process;
    private volatile int port;
    private volatile boolean running;
    private volatile boolean frozen;
    private int starts;
    private long killedAt;

    Instance(String name, Path dataDir, Service... services) {
        this.name = name;
        this.dataDir = dataDir;
        this.services = List.of(services);
    }

    public String name() {
        return name;
    }

    public Path dataDir() {
        return dataDir;
    }

    public int port() {
        return port;
    }

    public long pid() {
        return process.pid();
    }

    /** A decider's newest. */
    public Path snapshot() {
        return dataDir.resolve("decider/snapshot");
    }

    boolean serves(Service service) {
        return services.contains(service);
    }

    /** Started and not killed, though it may be frozen or not yet listening. */
    boolean isRunning() {
        return running;
    }

    boolean isFrozen() {
        return frozen;
    }

    long killedAt() {
        return killedAt;
    }

    JavaProcess process() {
        return process;
    }

    void launch(List<String> arguments, Map<String, String> environment) {
        launch(JavaProcess.JAVA, arguments, environment);
    }

    void launch(Path program, List<String> arguments, Map<String, String> environment) {
        process = new JavaProcess(
                program, arguments, environment, dataDir.resolveSibling(name + "." + ++starts + ".log"));
        running = true;
    }

    boolean isListening() {
        if (port == 0) {
            port = process.port().orElse(0);
        }
        return port != 0;
    }

    /** {@code kill -9} for all of them at once. */
    public static void kill(List<Instance> instances) {
        for (Instance instance : instances) {
            instance.process.kill();
            // Another program may be given the port.
            instance.port = 0;
            instance.running = false;
            instance.frozen = false;
            instance.killedAt = System.nanoTime();
        }
        instances.forEach(instance -> instance.process.awaitExit());
    }

    /** Repeats a request until the process ends by itself, and gives its exit status. */
    public int askUntilExit(String path) {
        Awaitility.await()
                .atMost(Deployment.PATIENCE)
                .ignoreException(UncheckedIOException.class)
                .until(() -> {
                    if (!process.hasCrashed() && isListening()) {
                        get(path);
                    }
                    return process.hasCrashed();
                });
        port = 0;
        running = false;
        return process.awaitExit();
    }

    /** SIGTERM, as systemd and Kubernetes send it. Returns once the process has ended. */
    public void terminate() {
        process.terminate();
        process.awaitExit();
        port = 0;
        running = false;
        killedAt = System.nanoTime();
    }

    /** As {@link #terminate}, for all of them at once. */
    public static void terminate(List<Instance> instances) {
        instances.forEach(instance -> instance.process.terminate());
        instances.forEach(Instance::terminate);
    }

    /** What it has printed since its last start. */
    public String output() {
        return process.output();
    }

    /** Like a machine that has lost its power or its cable: it closes no socket, and answers nothing. */
    public void freeze() {
        frozen = true;
        Tool.run("sh", "-c", "kill -STOP " + process.pid()).require();
    }

    public void thaw() {
        Tool.run("sh", "-c", "kill -CONT " + process.pid()).require();
        frozen = false;
    }

    /** From now on every write to a file fails, as on a full disk. Its log is such a file too. Linux only. */
    public void fillDisk() {
        Tool.run("prlimit", "--pid", Long.toString(process.pid()), "--fsize=0:").require();
    }

    public void freeDisk() {
        Tool.run("prlimit", "--pid", Long.toString(process.pid()), "--fsize=unlimited:")
                .require();
    }

    public Response get(String path) {
        return send("GET", path, "");
    }

    Response send(String method, String path, String body) {
        return send(method, path, body, Deployment.PATIENCE);
    }

    /** Like curl, calls any body a form. Throws {@link UncheckedIOException} if no answer comes. */
    public Response send(String method, String path, String body, Duration patience) {
        int listening = port;
        if (listening == 0) {
            throw new UncheckedIOException(new ConnectException(name + " is not listening"));
        }
        var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + listening + path))
                .timeout(patience)
                .method(method, HttpRequest.BodyPublishers.ofString(body));
        if (!body.isEmpty()) {
            request.header("Content-Type", "application/x-www-form-urlencoded");
        }
        try {
            var response = HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
            return new Response(response.statusCode(), response.headers(), response.body());
        } catch (IOException e) {
            throw new UncheckedIOException(name + " did not answer " + path, e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    /** The whole of a list, whose path is given without {@code /api/v1}. */
    public List<JsonNode> list(String path) {
        List<JsonNode> items = new ArrayList<>();
        String first = "/api/v1" + path + (path.contains("?") ? "&" : "?") + "limit=1000";
        for (String next = first; ; ) {
            JsonNode page = Site.json(get(next).expect(200).text());
            page.required("items").forEach(items::add);
            if (page.required("next").isNull()) {
                return items;
            }
            next = first + "&cursor=" + URLEncoder.encode(page.required("next").asString(), UTF_8);
        }
    }

    /** A counter from the Prometheus page, with its labels if it has any. It counts from the start of the process. */
    public double counter(String counter) {
        return get("/actuator/prometheus")
                .expect(200)
                .text()
                .lines()
                .filter(line -> line.startsWith(counter + " "))
                .mapToDouble(line -> Double.parseDouble(line.substring(counter.length())))
                .findFirst()
                .orElseThrow(() -> new AssertionError(name + " has no counter " + counter));
    }

    /** Has the process collect its garbage, and gives the bytes that are left. */
    public double liveHeap() {
        // The serial collector leaves some dead objects in place at three full collections in four.
        return IntStream.range(0, 4).mapToDouble(unused -> collect()).min().orElseThrow();
    }

    private double collect() {
        Tool.run(
                        Path.of(System.getProperty("java.home"), "bin", "jcmd").toString(),
                        "-J-XX:TieredStopAtLevel=1",
                        "" + pid(),
                        "GC.run")
                .require();
        return counter("jvm_gc_live_data_size_bytes");
    }

    @Override
    public String toString() {
        return name;
    }
}
