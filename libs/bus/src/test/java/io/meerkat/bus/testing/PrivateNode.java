package io.meerkat.bus.testing;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A RabbitMQ node with its own folder, port mapper and loopback ports, which shares nothing with any other. */
final class PrivateNode implements TestBroker {
    private static final String LOOPBACK = "127.0.0.1";

    private final Path home;
    private final Path folder;
    private final int port;
    private final int distributionPort;
    private final int mapperPort;
    private Tethered mapper;
    private Tethered server;

    private PrivateNode(Path home) throws IOException {
        this.home = home;
        this.folder = Files.createTempDirectory("meerkat-rabbitmq");
        try (var a = freePort();
                var b = freePort();
                var c = freePort()) {
            port = a.getLocalPort();
            distributionPort = b.getLocalPort();
            mapperPort = c.getLocalPort();
        }
    }

    private static ServerSocket freePort() throws IOException {
        return new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    }

    static PrivateNode start() throws IOException {
        var node = new PrivateNode(findHome());
        try {
            node.boot();
            return node;
        } catch (IOException | RuntimeException e) {
            node.close();
            throw e;
        }
    }

    static Optional<Path> chosenHome() {
        return variable("MEERKAT_RABBITMQ_HOME");
    }

    private static Optional<Path> variable(String name) {
        return Optional.ofNullable(System.getenv(name))
                .filter(value -> !value.isEmpty())
                .map(value -> Path.of(value).toAbsolutePath());
    }

    /** The places of {@code scripts/provide-rabbitmq}. */
    private static Path findHome() {
        Path cache = variable("XDG_CACHE_HOME")
                .orElse(Path.of(System.getProperty("user.home"), ".cache"))
                .resolve("meerkat");
        List<Path> homes = chosenHome()
                .map(List::of)
                .orElse(List.of(
                        cache.resolve("rabbitmq-4.2.5"),
                        cache.resolve("rabbitmq-debian"),
                        Path.of("/usr"),
                        Path.of("/opt/homebrew/opt/rabbitmq"),
                        Path.of("/usr/local/opt/rabbitmq")));
        return homes.stream()
                .filter(home -> script(home).isPresent() && !Files.exists(Path.of(home + ".unfinished")))
                .findFirst()
                .orElseThrow(
                        () -> new IllegalStateException("These tests need Docker or RabbitMQ, and there is none in "
                                + homes + ". Run ./meerkat verify, which installs one."));
    }

    private static Optional<Path> script(Path home) {
        return Stream.of("lib/rabbitmq/bin", "lib/rabbitmq/sbin", "sbin")
                .map(place -> home.resolve(place).resolve("rabbitmq-server"))
                .filter(Files::isExecutable)
                .findFirst();
    }

    private void boot() throws IOException {
        Files.writeString(folder.resolve("plugins"), "[].\n");
        Files.writeString(folder.resolve("rabbitmq.conf"), """
                listeners.tcp.1 = %s
                distribution.listener.interface = %s
                """.formatted(address(), LOOPBACK));
        // Erlang would start the port mapper as a daemon, which nothing would ever stop.
        mapper = Tethered.start(
                List.of("epmd", "-address", LOOPBACK, "-port", Integer.toString(mapperPort)),
                environment(),
                folder.resolve("epmd.out"),
                mapperPort);
        restart();
    }

    private Map<String, String> environment() {
        var variables = new HashMap<String, String>();
        variables.put("PATH", home.resolve("bin") + File.pathSeparator + System.getenv("PATH"));
        variables.put("HOME", folder.toString());
        variables.put("LANG", "C.UTF-8");
        variables.put("ERL_EPMD_ADDRESS", LOOPBACK);
        variables.put("ERL_EPMD_PORT", Integer.toString(mapperPort));
        variables.put("ERL_FLAGS", "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}");
        variables.put("RABBITMQ_NODENAME", "test@localhost");
        variables.put("RABBITMQ_DIST_PORT", Integer.toString(distributionPort));
        variables.put("RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS", "+sbwt none +sbwtdcpu none +sbwtdio none");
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

    @Override
    public String host() {
        return LOOPBACK;
    }

    @Override
    public int port() {
        return port;
    }

    @Override
    public void stop() {
        if (server != null) {
            server.stop();
            server = null;
        }
    }

    @Override
    public void restart() {
        stop();
        try {
            server = Tethered.start(
                    List.of(script(home).orElseThrow().toString()), environment(), folder.resolve("server.out"), port);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        Stream.of(server, mapper).filter(process -> process != null).forEach(Tethered::stop);
        if (Files.exists(folder)) {
            try (Stream<Path> files = Files.walk(folder)) {
                files.sorted(Comparator.reverseOrder())
                        .forEach(file -> file.toFile().delete());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    @Override
    public String toString() {
        return "a private RabbitMQ node from " + home;
    }
}
