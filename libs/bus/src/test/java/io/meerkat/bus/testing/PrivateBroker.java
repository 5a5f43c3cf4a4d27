package io.meerkat.bus.testing;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One RabbitMQ node or a cluster of three, with a folder, a port mapper and loopback ports of its own, for tests that
 * do it harm. As a {@link TestBroker} it stops and starts all nodes together.
 */
public final class PrivateBroker implements TestBroker {
    /** For tests that call {@link #cluster()}. The build leaves them out unless it is given {@code -Pcluster}. */
    public static final String CLUSTER_TAG = "cluster";

    static final String LOOPBACK = "127.0.0.1";

    private final Installation installation = Installation.find();
    private final List<PrivateNode> nodes = new ArrayList<>();
    private final Path folder;
    private Tethered mapper;

    private PrivateBroker() throws IOException {
        folder = Files.createTempDirectory("meerkat-rabbitmq");
    }

    public static PrivateBroker single() {
        return single("");
    }

    /** With more lines for {@code rabbitmq.conf}, and with plugins. */
    public static PrivateBroker single(String settings, String... plugins) {
        return start(1, 1, settings, plugins);
    }

    /** Returns once all three nodes have joined. Refuses to start except under {@code scripts/isolated}. */
    public static PrivateBroker cluster() {
        return start(3, 3, "");
    }

    /** A cluster whose last node has never run, and joins when it is started. */
    public static PrivateBroker clusterWithALatecomer() {
        return start(3, 2, "");
    }

    private static PrivateBroker start(int size, int running, String settings, String... plugins) {
        try {
            if (size > 1) {
                requireIsolation();
            }
            var broker = new PrivateBroker();
            try {
                broker.boot(size, running, settings, plugins);
                return broker;
            } catch (IOException | RuntimeException e) {
                broker.close();
                throw e;
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void requireIsolation() throws IOException {
        for (NetworkInterface device : Collections.list(NetworkInterface.getNetworkInterfaces())) {
            if (!device.isLoopback()) {
                throw new IllegalStateException("A cluster's stream replicas would listen on " + device.getName()
                        + " too. Run this test under scripts/isolated.");
            }
        }
    }

    private void boot(int size, int running, String settings, String... plugins) throws IOException {
        // Nodes that start together would each make a secret of their own.
        Path cookie = Files.writeString(
                folder.resolve(".erlang.cookie"), UUID.randomUUID().toString());
        Files.setPosixFilePermissions(cookie, Set.of(PosixFilePermission.OWNER_READ));
        List<Integer> ports = freePorts(1 + 2 * size);
        int mapperPort = ports.get(0);
        for (int i = 1; i <= size; i++) {
            var own = new PrivateNode.Ports(ports.get(2 * i - 1), ports.get(2 * i), mapperPort);
            nodes.add(new PrivateNode(installation, folder.resolve("n" + i), own));
        }
        for (PrivateNode node : nodes) {
            node.configure(size == 1 ? settings : clusterSettings(), plugins);
        }
        // Erlang would start the port mapper as a daemon, which nothing would ever stop.
        mapper = Tethered.start(
                List.of("epmd", "-address", LOOPBACK, "-port", Integer.toString(mapperPort)),
                nodes.get(0).environment(),
                folder.resolve("epmd.out"));
        mapper.awaitListening(mapperPort);
        startTogether(nodes.subList(0, running));
        if (size > 1) {
            nodes.get(0).control("await_online_nodes", Integer.toString(running));
        }
    }

    private String clusterSettings() {
        return "net_ticktime = 10\ncluster_formation.peer_discovery_backend = classic_config\n"
                + IntStream.range(0, nodes.size())
                        .mapToObj(i -> "cluster_formation.classic_config.nodes.%d = %s\n"
                                .formatted(i + 1, nodes.get(i).name()))
                        .collect(joining());
    }

    private static List<Integer> freePorts(int count) throws IOException {
        var sockets = new ArrayList<ServerSocket>();
        try {
            while (sockets.size() < count) {
                sockets.add(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
            }
            return sockets.stream().map(ServerSocket::getLocalPort).toList();
        } finally {
            for (ServerSocket socket : sockets) {
                socket.close();
            }
        }
    }

    /** A node of a cluster does not finish starting until a majority runs. */
    private static void startTogether(List<PrivateNode> nodes) {
        nodes.forEach(PrivateNode::launch);
        nodes.forEach(PrivateNode::start);
    }

    public List<PrivateNode> nodes() {
        return List.copyOf(nodes);
    }

    /** The node that takes the writes of a stream, such as {@code meerkat.log}. Asking takes a second or two. */
    public PrivateNode leaderOf(String stream) {
        String leader = ask("node(amqqueue:get_pid(Q))", stream);
        return nodes.stream()
                .filter(node -> leader.contains(node.name()))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(stream + " has no leader: " + leader));
    }

    /** The nodes that are meant to hold a copy of a stream, whether they run or not. */
    public List<PrivateNode> replicasOf(String stream) {
        String members = ask("maps:get(nodes, amqqueue:get_type_state(Q))", stream);
        return nodes.stream().filter(node -> members.contains(node.name())).toList();
    }

    private String ask(String question, String stream) {
        PrivateNode asked = nodes.stream()
                .filter(PrivateNode::isRunning)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("No node is running"));
        String lookUp = "{ok, Q} = rabbit_amqqueue:lookup(rabbit_misc:r(<<\"/\">>, queue, <<\"%s\"/utf8>>)), ";
        return asked.control("eval", lookUp.formatted(stream) + question + ".");
    }

    @Override
    public String host() {
        return LOOPBACK;
    }

    /** The first node's. */
    @Override
    public int port() {
        return nodes.get(0).port();
    }

    /** Every node's, with commas between them. */
    @Override
    public String address() {
        return nodes.stream().map(PrivateNode::address).collect(joining(","));
    }

    @Override
    public String control(String... arguments) {
        return nodes.get(0).control(arguments);
    }

    @Override
    public void stop() {
        nodes.forEach(PrivateNode::stop);
    }

    /** Ends every node as {@code kill -9} does. */
    public void kill() {
        nodes.forEach(PrivateNode::kill);
    }

    @Override
    public void restart() {
        stop();
        startTogether(nodes);
    }

    @Override
    public void close() {
        kill();
        if (mapper != null) {
            mapper.kill();
        }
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
        return (nodes.size() == 1 ? "a private RabbitMQ node" : "a private RabbitMQ cluster") + " from "
                + installation.home();
    }
}
