package io.meerkat.connectors.jdbc;

import static io.meerkat.connectors.testing.CallFixture.until;

import io.meerkat.connectors.testing.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.h2.tools.Server;

/** H2's server, started. It has a process of its own, since only a property of the whole JVM keeps it to loopback. */
final class H2Server implements AutoCloseable {
    private final Path folder;
    private final int port = Target.unusedPort();
    private Process process;

    H2Server(Path folder) throws IOException {
        this.folder = folder;
        start();
    }

    String url() {
        return "jdbc:h2:tcp://127.0.0.1:" + port + "/served";
    }

    void start() throws IOException {
        Path log = folder.resolve("h2.log");
        process = new ProcessBuilder(List.of(
                        System.getProperty("java.home") + "/bin/java",
                        "-XX:TieredStopAtLevel=1",
                        "-Dh2.bindAddress=127.0.0.1",
                        "-cp",
                        Server.class
                                .getProtectionDomain()
                                .getCodeSource()
                                .getLocation()
                                .getPath(),
                        Server.class.getName(),
                        "-tcp",
                        "-tcpPort",
                        "" + port,
                        "-ifNotExists",
                        "-baseDir",
                        folder.toString()))
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        until(() -> Files.readString(log).contains("running"));
    }

    void stop() {
        process.destroy();
        process.onExit().join();
    }

    @Override
    public void close() {
        stop();
    }
}
