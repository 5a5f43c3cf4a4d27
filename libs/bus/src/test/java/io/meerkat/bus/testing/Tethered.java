package io.meerkat.bus.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** A server process that cannot outlive this JVM, even if the JVM is killed. */
final class Tethered {
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    // The shell's input closes when the JVM dies. The shell then stops the server, and it ends when the server does.
    private static final String TETHER = """
            exec 3<&0
            "$@" 3<&- & server=$!
            (trap '' INT HUP; read -r _ <&3; kill $server) & watcher=$!
            wait $server
            kill $watcher 2>/dev/null
            """;

    private final Process shell;

    private Tethered(Process shell) {
        this.shell = shell;
    }

    /** Returns once the server listens on the loopback port. */
    static Tethered start(List<String> command, Map<String, String> environment, Path output, int port)
            throws IOException {
        var words = new ArrayList<>(List.of("sh", "-c", TETHER, "tether"));
        words.addAll(command);
        var builder = new ProcessBuilder(words)
                .directory(output.getParent().toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("RABBITMQ_") || name.startsWith("ERL_"));
        builder.environment().putAll(environment);
        var server = new Tethered(builder.start());
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!listens(port)) {
            if (!server.shell.isAlive() || System.nanoTime() - deadline > 0) {
                server.kill();
                throw new IOException(command.get(0) + " did not start:\n" + Files.readString(output));
            }
            LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
        }
        return server;
    }

    private static boolean listens(int port) {
        try (var socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.getLocalPort() != port;
        } catch (IOException e) {
            return false;
        }
    }

    /** Asks the server to shut down, and kills it if it does not. */
    void stop() {
        try {
            shell.getOutputStream().close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        shell.onExit().completeOnTimeout(shell, 30, TimeUnit.SECONDS).join();
        if (shell.isAlive()) {
            kill();
        }
    }

    private void kill() {
        shell.descendants().toList().forEach(ProcessHandle::destroyForcibly);
        shell.destroyForcibly().onExit().join();
    }
}
