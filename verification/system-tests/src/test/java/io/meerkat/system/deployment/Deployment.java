package io.meerkat.system.deployment;

import static java.util.stream.Collectors.joining;

import io.meerkat.service.testing.Response;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.springframework.util.FileSystemUtils;

/** Meerkat as an operator runs it: packaged jars, as processes, with their data and logs in a folder under target. */
public abstract class Deployment implements AutoCloseable {
    /** Values for {@link #start}. */
    public static final Duration NEVER = Duration.ofDays(1);

    public static final Duration OFTEN = Duration.ofSeconds(1);

    public static final Duration PATIENCE = Duration.ofSeconds(90);

    /** In a call's template, the name of the process that makes the call. */
    public static final String CALLER = "{secret.CALLER}";

    static final Path PROJECT = Path.of(System.getProperty("meerkat.root"));
    static final Path FOLDERS = PROJECT.resolve("verification/system-tests/target/deployments");

    /** Long enough for ten services to start on a loaded machine. */
    private static final Duration START_PATIENCE = Duration.ofMinutes(5);

    final Path folder;
    final List<Instance> instances = new CopyOnWriteArrayList<>();
    Release release = Release.THIS;
    private Duration saveEvery = OFTEN;
    private boolean started;
    private boolean shipped;

    Deployment(String name) {
        folder = empty(FOLDERS.resolve(name));
    }

    static Path empty(Path folder) {
        try {
            FileSystemUtils.deleteRecursively(folder);
            return Files.createDirectories(folder);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Path packaged(Path jar) {
        if (!Files.isRegularFile(jar)) {
            throw new IllegalStateException(jar + " is missing. Run ./meerkat verify, which packages it first.");
        }
        return jar;
    }

    /** Has every later start take the jars from there, and {@link #startAsShipped} the flags too. */
    public Deployment from(Release other) {
        release = other;
        return this;
    }

    /** Does beforehand what would hold up the first start of its release. */
    public void prepare() {
        programOf(release.jar());
    }

    /** Launches every service, on the data that it had. The first time is from the jars as they are shipped. */
    abstract void launchAll(boolean firstTime);

    /** Launches a process that has been stopped, on the data that it had. */
    void launch(Instance stopped) {
        launchAll(false);
    }

    /** Returns once they are ready. */
    public void start(List<Instance> stopped) {
        stopped.forEach(this::launch);
        awaitReady(stopped);
    }

    /** Has that many of each service run, and does not wait for them. Only {@link Replicas} can have several. */
    public void scale(Map<Service, Integer> counts) {
        if (counts.values().stream().anyMatch(count -> count != 1)) {
            throw new IllegalArgumentException("this deployment has one of each service, not " + counts);
        }
        launchAll(false);
    }

    public Instance named(String name) {
        return instances.stream()
                .filter(instance -> instance.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("there is no " + name));
    }

    /** The processes of a service that are neither killed nor frozen. */
    public List<Instance> all(Service service) {
        return running().stream()
                .filter(instance -> instance.serves(service) && !instance.isFrozen())
                .toList();
    }

    public Instance first(Service service) {
        return all(service).stream()
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("no " + service + " is running"));
    }

    public List<Instance> running() {
        return instances.stream().filter(Instance::isRunning).toList();
    }

    /** Whether the two are in one process. */
    public boolean together(Service one, Service other) {
        return first(one).serves(other);
    }

    /**
     * Returns once every service is ready. What is already running with these settings is left alone.
     *
     * @param saveEvery how often the decider takes a snapshot and the clustering service writes its samples
     */
    public void start(Duration saveEvery) {
        if (!saveEvery.equals(this.saveEvery)) {
            kill();
        }
        this.saveEvery = saveEvery;
        boolean firstTime = !started;
        started = true;
        if (!shipped) {
            Unpacked.prepare(release);
        }
        launchAll(firstTime);
        awaitReady(running());
    }

    /** As {@link #start}, but always from the packaged jars, with the images' JVM flags and no setting of the tests'. */
    public void startAsShipped() {
        shipped = true;
        launchAll(false);
        awaitReady(running());
    }

    /** Launches what is not running, for a test in which that may never be ready. */
    public void launchWithoutWaiting() {
        launchAll(false);
    }

    /** What {@code java} needs to run a jar. */
    List<String> programOf(Path jar) {
        return shipped ? List.of("-jar", packaged(jar).toString()) : Unpacked.programOf(release, jar);
    }

    /** {@code kill -9} for every process at once. */
    public void kill() {
        Instance.kill(running());
    }

    public void awaitReady(List<Instance> starting) {
        awaitListening(starting);
        for (Instance instance : starting) {
            await().atMost(START_PATIENCE)
                    .untilAsserted(
                            () -> instance.get("/actuator/health/readiness").expect(200));
        }
    }

    void awaitListening(List<Instance> starting) {
        await().atMost(START_PATIENCE).until(() -> starting.stream().allMatch(Instance::isListening));
    }

    /** Waits for two writes, because the first may have begun before now. */
    public void awaitSaved(Path... files) {
        LongSupplier newest = () -> Stream.of(files)
                .map(Path::toFile)
                // An append to a file does not change the time of its folder.
                .flatMap(file -> Stream.concat(
                        Stream.of(file), Stream.ofNullable(file.listFiles()).flatMap(Stream::of)))
                .mapToLong(File::lastModified)
                .max()
                .orElseThrow();
        for (int i = 0; i < 2; i++) {
            long last = newest.getAsLong();
            await().until(() -> newest.getAsLong() > last);
        }
    }

    /** Waits generously, but not for a process that has died. */
    public ConditionFactory await() {
        return Awaitility.await()
                .atMost(PATIENCE)
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(100))
                .failFast("a process has died", () -> processes().anyMatch(JavaProcess::hasCrashed));
    }

    public Response get(Service service, String path) {
        return first(service).get(path);
    }

    /** What the running processes have printed. */
    public String output() {
        return processes().map(JavaProcess::output).collect(joining());
    }

    String tails() {
        return processes().map(JavaProcess::tail).collect(joining("\n"));
    }

    private Stream<JavaProcess> processes() {
        return running().stream().map(Instance::process);
    }

    /** The program is a jar or a main class, as {@code java} takes them. */
    void launch(Instance instance, List<String> program, List<String> arguments, Map<String, String> environment) {
        List<String> command = new ArrayList<>();
        Map<String, String> variables = new HashMap<>(environment);
        variables.put("MEERKAT_SECRET_CALLER", instance.name());
        if (shipped) {
            command.addAll(Shipped.flags(release, instance));
            variables.putAll(Shipped.variables(release));
        } else {
            command.addAll(JavaProcess.SMALL);
            command.add("-Dmeerkat.decider.snapshot-every=" + saveEvery);
            command.add("-Dmeerkat.clustering.save-every=" + saveEvery);
        }
        command.addAll(program);
        command.addAll(arguments);
        instance.launch(command, variables);
    }

    @Override
    public void close() {
        kill();
    }
}
