package io.meerkat.bus.testing;

import static io.meerkat.bus.testing.PrivateBroker.LOOPBACK;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One node of a {@link PrivateBroker}. It keeps its data and its address through every fault. */
public final class PrivateNode {
    record Ports(int amqp, int distribution, int mapper) {}

    private final Installation installation;
    private final Path folder;
    private final Ports ports;
    private Tethered server;
    private boolean frozen;

    PrivateNode(Installation installation, Path folder, Ports ports) {
        this.installation = installation;
        this.folder = folder;
        this.ports = ports;
    }

    void configure(String settings, String... plugins) throws IOException {
        Files.createDirectories(folder);
        Files.writeString(folder.resolve("plugins"), "[" + String.join(",", plugins) + "].\n");
        Files.writeString(folder.resolve("rabbitmq.conf"), """
                listeners.tcp.1 = %s
                distribution.listener.interface = %s
                %s""".formatted(address(), LOOPBACK, settings));
    }

    Map<String, String> environment() {
        var variables = new HashMap<String, String>();
        variables.put("PATH", installation.home().resolve("bin") + File.pathSeparator + System.getenv("PATH"));
        variables.put("HOME", folder.getParent().toString());
        variables.put("LANG", "C.UTF-8");
        variables.put("ERL_EPMD_ADDRESS", LOOPBACK);
        variables.put("ERL_EPMD_PORT", Integer.toString(ports.mapper()));
        variables.put(
                "ERL_FLAGS",
                "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1} +sbwt none +sbwtdcpu none"
                        + " +sbwtdio none");
        variables.put("RABBITMQ_NODENAME", name());
        variables.put("RABBITMQ_DIST_PORT", Integer.toString(ports.distribution()));
        // While a node is frozen, the others wait this long for it in several steps of an election or a subscription.
        variables.put("RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS", "-kernel net_setuptime 2");
        // The start script then becomes the server, so that signals reach the server itself.
        variables.put("RUNNING_UNDER_SYSTEMD", "true");
        Map.of(
                        "RABBITMQ_CONFIG_FILE", "rabbitmq.conf",
                        "RABBITMQ_CONFIG_FILES", "conf.d",
                        "RABBITMQ_ADVANCED_CONFIG_FILE", "advanced.config",
                        "RABBITMQ_CONF_ENV_FILE", "none",
                        "RABBITMQ_ENABLED_PLUGINS_FILE", "plugins",
                        "RABBITMQ_MNESIA_BASE", "data",
                        "RABBITMQ_LOG_BASE", "log",
                        "RABBITMQ_PID_FILE", "pid")
                .forEach(
                        (name, file) -> variables.put(name, folder.resolve(file).toString()));
        return variables;
    }

    public String name() {
        return folder.getFileName() + "@localhost";
    }

    public Path folder() {
        return folder;
    }

    /** Once it has started. */
    public long pid() {
        try {
            return Long.parseLong(Files.readString(folder.resolve("pid")).strip());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public int port() {
        return ports.amqp();
    }

    public String address() {
        return LOOPBACK + ":" + port();
    }

    /** Started, and not frozen. */
    public boolean isRunning() {
        return server != null && !frozen;
    }

    void launch() {
        if (server == null) {
            server = Tethered.start(
                    List.of(installation.script("rabbitmq-server").orElseThrow()),
                    environment(),
                    folder.resolve("server.out"));
        }
    }

    /** Starts the node unless it runs, and returns once it takes connections. */
    public void start() {
        launch();
        server.awaitListening(port());
    }

    /** Shuts it down in good order. */
    public void stop() {
        if (server != null) {
            server.stop();
        }
        server = null;
        frozen = false;
    }

    /** Ends it as {@code kill -9} does, frozen or not. */
    public void kill() {
        if (server != null) {
            server.kill();
        }
        server = null;
        frozen = false;
    }

    /** Like a node that has lost its power or its cable: it closes no socket, and answers nothing. */
    public void freeze() {
        server.signal("STOP");
        frozen = true;
    }

    public void thaw() {
        server.signal("CONT");
        frozen = false;
    }

    /**
     * Takes from a stopped node what a power failure would: all that was written to a stream from this time on. In a
     * cluster, cut every node alike.
     *
     * @return the first offset that is lost
     */
    public long cutTail(String stream, Instant since) {
        return streamFiles(stream).cutFrom(chunk -> chunk.writtenAtMillis() >= since.toEpochMilli());
    }

    /** The same from an offset on. Messages that were written together with an earlier one stay. */
    public long cutTail(String stream, long fromOffset) {
        return streamFiles(stream).cutFrom(chunk -> chunk.offset() >= fromOffset);
    }

    private StreamFiles streamFiles(String stream) {
        if (server != null) {
            throw new IllegalStateException("Stop or kill " + name() + " before cutting its files");
        }
        return StreamFiles.find(folder.resolve("data").resolve(name()).resolve("stream"), stream);
    }

    /** Runs {@code rabbitmqctl} on this node and returns what it printed. */
    public String control(String... arguments) {
        var words = new ArrayList<>(List.of(installation.script("rabbitmqctl").orElseThrow()));
        words.addAll(List.of(arguments));
        try {
            return Tethered.run(words, environment(), Files.createTempFile(folder, "control", ".out"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public String toString() {
        return name();
    }
}
