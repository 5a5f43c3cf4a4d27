package io.meerkat.connectors.testing.mqtt;

import static io.meerkat.host.testing.Waiting.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.meerkat.connectors.testing.Programs;
import io.meerkat.connectors.testing.SelfSigned;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A real Mosquitto on a free loopback port. It keeps nothing on disk, so a restart forgets sessions and retained messages. */
public final class Mosquitto implements AutoCloseable {
    private final Path folder;
    private final Path home;
    private final int port;
    private final List<String> settings = new ArrayList<>();
    private Process process;

    /** It has not started yet. */
    public Mosquitto(Path folder) throws IOException {
        this.folder = Files.createDirectories(folder);
        home = Path.of(run(System.getProperty("meerkat.root") + "/scripts/provide-mosquitto", "--find"));
        try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        settings.addAll(List.of(
                "user " + System.getProperty("user.name"),
                "listener " + port + " 127.0.0.1",
                "set_tcp_nodelay true",
                "allow_anonymous true"));
    }

    public int port() {
        return port;
    }

    public String url() {
        return "tcp://127.0.0.1:" + port;
    }

    /** Adds a line to its configuration, for the next start. */
    public Mosquitto with(String setting) {
        settings.add(setting);
        return this;
    }

    /** Lets in only this user, and only to the topics of this filter. */
    public void requireLogin(String user, String password, String topics) throws IOException {
        Path passwords = folder.resolve("passwords");
        run(home + "/bin/mosquitto_passwd", "-c", "-b", passwords.toString(), user, password);
        Path rights = Files.writeString(folder.resolve("rights"), "user " + user + "\ntopic " + topics + "\n");
        settings.remove("allow_anonymous true");
        settings.addAll(List.of("password_file " + passwords, "acl_file " + rights));
    }

    /** Speaks only TLS, with a new self-signed certificate for this host name, which is returned as PEM. */
    public String requireTls(String host) throws IOException, GeneralSecurityException {
        SelfSigned identity = SelfSigned.of("dns:" + host, folder);
        settings.add("certfile " + Files.writeString(folder.resolve("broker.crt"), identity.certificate()));
        settings.add("keyfile " + Files.writeString(folder.resolve("broker.key"), identity.key()));
        return identity.certificate();
    }

    /** Adds a listener on a free loopback port, with settings of its own, and returns that port. */
    public int addListener(String... own) throws IOException {
        try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            settings.addAll(List.of("listener " + free.getLocalPort() + " 127.0.0.1", "socket_domain ipv4"));
            settings.addAll(List.of(own));
            return free.getLocalPort();
        }
    }

    /** Sends a message of MQTT 5 with properties, each given as a name and its value. */
    public void publishWith(String topic, String payload, String... properties) {
        List<String> words = new ArrayList<>(client("mosquitto_pub", topic));
        words.addAll(List.of("-V", "5", "-m", payload));
        for (String property : properties) {
            words.addAll(List.of(("-D publish " + property).split(" ", -1)));
        }
        run(words.toArray(String[]::new));
    }

    /** Returns once it listens. */
    public Mosquitto start() throws IOException {
        Path log = folder.resolve("mosquitto.log");
        Path file = Files.write(folder.resolve("mosquitto.conf"), settings);
        process = command(home + "/sbin/mosquitto", "-c", file.toString())
                .redirectOutput(log.toFile())
                .start();
        await().atMost(PATIENCE)
                .pollInterval(Duration.ofMillis(10))
                .until(() -> !process.isAlive() || log().contains(" running"));
        assertThat(process.isAlive()).as(log()).isTrue();
        return this;
    }

    /** What it has logged since it last started. */
    public String log() throws IOException {
        return Files.readString(folder.resolve("mosquitto.log"));
    }

    /** Kills it. */
    public void stop() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
    }

    /** Sends with QoS 1 as another client, and returns once the broker has the message. */
    public void publish(String topic, String payload, boolean retain) {
        List<String> words = new ArrayList<>(client("mosquitto_pub", topic));
        words.addAll(payload.isEmpty() ? List.of("-n") : List.of("-m", payload));
        words.addAll(retain ? List.of("-r") : List.of());
        run(words.toArray(String[]::new));
    }

    /** Has the broker keep a filter's messages from now on, for {@link #readSession}. */
    public void openSession(String filter) {
        Programs.run(inSession(filter, "-E"));
    }

    /** Returns once {@code mosquitto_sub} has taken so many of the messages that were kept. */
    public void readSession(String filter, int count) {
        Programs.run(inSession(filter, "-C", "" + count).redirectOutput(ProcessBuilder.Redirect.DISCARD));
    }

    private ProcessBuilder inSession(String filter, String... options) {
        List<String> words = new ArrayList<>(client("mosquitto_sub", filter));
        words.addAll(List.of("-c", "-i", "session"));
        words.addAll(List.of(options));
        return command(words.toArray(String[]::new));
    }

    /** What a subscriber that comes now is given first, for this many topics: payloads by topic. */
    public Map<String, String> firstMessages(String filter, int count) {
        List<String> words = new ArrayList<>(client("mosquitto_sub", filter));
        words.addAll(List.of("-C", "" + count, "-W", "" + PATIENCE.toSeconds(), "-F", "%t\\t%p"));
        return run(words.toArray(String[]::new))
                .lines()
                .map(line -> line.split("\t", 2))
                .collect(Collectors.toMap(line -> line[0], line -> line[1], (older, newer) -> newer));
    }

    @Override
    public void close() {
        stop();
    }

    private List<String> client(String program, String topic) {
        return List.of(home + "/bin/" + program, "-h", "127.0.0.1", "-p", "" + port, "-q", "1", "-t", topic);
    }

    private ProcessBuilder command(String... words) {
        var command = new ProcessBuilder(words).redirectErrorStream(true);
        if (home != null && home.endsWith("mosquitto-debian")) {
            command.environment().put("LD_LIBRARY_PATH", home + "/lib");
        }
        return command;
    }

    private String run(String... words) {
        return Programs.run(command(words));
    }
}
