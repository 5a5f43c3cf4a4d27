package io.meerkat.connectors.testing.postgres;

import static io.meerkat.host.testing.Waiting.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.meerkat.connectors.testing.Programs;
import io.meerkat.connectors.testing.SelfSigned;
import io.meerkat.connectors.testing.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.springframework.util.FileSystemUtils;

/** A real PostgreSQL on a free loopback port, which offers TLS. It keeps its data and its port across a restart. */
public final class Postgres implements AutoCloseable {
    public static final String USER = "owner";

    private static final int NOBODY = 65_534;
    private static final String SETTINGS = """
            listen_addresses = '127.0.0.1'
            unix_socket_directories = ''
            shared_buffers = 8MB
            fsync = off
            jit = off
            ssl = on
            ssl_cert_file = '../server.crt'
            ssl_key_file = '../server.key'
            """;

    /** Not under JUnit's folder, which only this process's user may enter. */
    private final Path folder = Files.createTempDirectory("meerkat-postgres");

    /** PostgreSQL refuses to run as root. */
    private final boolean root = Files.getAttribute(folder, "unix:uid").equals(0);

    private final int port = Target.unusedPort();
    private final String password;
    private final String home;
    private Process process;
    private Process pooler;

    /** It has not started yet. */
    public Postgres(String password, SelfSigned identity) throws IOException {
        this.password = password;
        home = Programs.run(
                new ProcessBuilder(System.getProperty("meerkat.root") + "/scripts/provide-postgres", "--find"));
        give(folder);
        give(Files.writeString(folder.resolve("server.crt"), identity.certificate()));
        give(Files.writeString(folder.resolve("server.key"), identity.key()));
        give(Files.writeString(folder.resolve("password"), password));
        Programs.run(command(
                Path.of(home, "bin/initdb"),
                "-D data -A scram-sha-256 --pwfile password -E UTF8 --locale C --no-sync -U " + USER));
        Files.writeString(folder.resolve("data/postgresql.conf"), SETTINGS);
    }

    public String url() {
        return "jdbc:postgresql://127.0.0.1:" + port + "/postgres";
    }

    public Connection connect() throws SQLException {
        return DriverManager.getConnection(url(), USER, password);
    }

    /** Returns once it takes connections. */
    public Postgres start() throws IOException {
        process = launch(command(Path.of(home, "bin/postgres"), "-D data -p " + port), "log", "ready to accept");
        return this;
    }

    /**
     * Starts a PgBouncer before it, and returns its URL up to the database. That is {@code session} or
     * {@code transaction}, for the way of pooling. The latter clears a session after each transaction, as if the next got
     * another.
     */
    public String startPgBouncer() throws IOException {
        Path found = Path.of(Programs.run(
                new ProcessBuilder(System.getProperty("meerkat.root") + "/scripts/provide-pgbouncer", "--find")));
        int own = Target.unusedPort();
        give(Files.writeString(
                folder.resolve("users"), "\"%s\" \"%s\"\n".formatted(USER, password.replace("\"", "\"\""))));
        give(Files.writeString(folder.resolve("pgbouncer.ini"), """
                [databases]
                session = host=127.0.0.1 port=%1$d dbname=postgres pool_mode=session
                transaction = host=127.0.0.1 port=%1$d dbname=postgres pool_mode=transaction
                [pgbouncer]
                listen_addr = 127.0.0.1
                listen_port = %2$d
                unix_socket_dir =
                auth_type = scram-sha-256
                auth_file = users
                server_reset_query_always = 1
                """.formatted(port, own)));
        Path program = found.resolve(Files.exists(found.resolve("bin/pgbouncer")) ? "bin/pgbouncer" : "sbin/pgbouncer");
        pooler = launch(command(program, "pgbouncer.ini"), "pgbouncer.log", "process up");
        return "jdbc:postgresql://127.0.0.1:" + own + "/";
    }

    private Process launch(ProcessBuilder command, String logName, String ready) throws IOException {
        Path log = folder.resolve(logName);
        Process started =
                command.redirectErrorStream(true).redirectOutput(log.toFile()).start();
        await().atMost(PATIENCE)
                .pollInterval(Duration.ofMillis(20))
                .until(() -> !started.isAlive() || Files.readString(log).contains(ready));
        assertThat(started.isAlive()).as(Files.readString(log)).isTrue();
        return started;
    }

    /** Shuts it down without waiting for its clients. */
    public void stop() {
        if (process != null && process.isAlive()) {
            Programs.run(new ProcessBuilder("sh", "-c", "kill -INT " + process.pid()));
            process.onExit().join();
        }
    }

    @Override
    public void close() throws IOException {
        if (pooler != null) {
            pooler.destroyForcibly().onExit().join();
        }
        stop();
        FileSystemUtils.deleteRecursively(folder);
    }

    private void give(Path path) throws IOException {
        Files.setPosixFilePermissions(
                path, PosixFilePermissions.fromString(Files.isDirectory(path) ? "rwx------" : "rw-------"));
        if (root) {
            Files.setAttribute(path, "unix:uid", NOBODY);
        }
    }

    private ProcessBuilder command(Path program, String arguments) {
        List<String> words = new ArrayList<>(
                root ? List.of("setpriv", "--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups") : List.of());
        words.add(program.toString());
        words.addAll(List.of(arguments.split(" ", -1)));
        var command = new ProcessBuilder(words).directory(folder.toFile());
        command.environment().keySet().removeIf(name -> name.startsWith("PG"));
        command.environment().put("LC_ALL", "C");
        return command;
    }
}
