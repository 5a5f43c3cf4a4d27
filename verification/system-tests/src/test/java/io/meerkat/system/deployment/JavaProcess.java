package io.meerkat.system.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** One run of {@code java}, which cannot outlive this JVM even if this JVM is killed. */
final class JavaProcess {
    static final Path JAVA = Path.of(System.getProperty("java.home"), "bin", "java");
    static final List<String> SMALL = List.of(
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-Xmx160m",
            "-Xss512k",
            "-XX:+UnlockDiagnosticVMOptions",
            "-XX:-BytecodeVerificationRemote");
    private static final Pattern PORT = Pattern.compile("(?:http://127\\.0\\.0\\.1:|127\\.0\\.0\\.1 port )(\\d+)\\D");
    private static final int TAIL_LINES = 30;

    private final Path log;
    private final Process process;
    private final Process reaper;
    private volatile boolean killed;

    /** Starts in the log's folder. */
    JavaProcess(List<String> arguments, Map<String, String> environment, Path log) {
        this(JAVA, arguments, environment, log);
    }

    /** The program is Java, or a launcher that becomes it. */
    JavaProcess(Path program, List<String> arguments, Map<String, String> environment, Path log) {
        List<String> command = new ArrayList<>();
        command.add(program.toString());

        command.addAll(arguments);
        var builder = new ProcessBuilder(command)
                .directory(log.getParent().toFile())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
        // Spring would take these as settings, and they may name a broker or a folder that is in real use.
        builder.environment().keySet().removeIf(name -> name.matches("(SPRING|SERVER|MANAGEMENT|MEERKAT)_.*"));
        builder.environment().putAll(environment);
        this.log = log;
        try {
            Files.writeString(log, Instant.now() + " " + String.join(" ", command) + "\n");
            process = builder.start();
            // Its input closes when this JVM ends, however that happens.
            reaper = new ProcessBuilder("sh", "-c", "read -r _; kill -9 " + process.pid()).start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        // The id of a process that has ended may be given to another.
        var unused = process.onExit().thenRun(() -> reaper.toHandle().destroyForcibly());
    }

    /** Empty until the process has said where it listens. */
    Optional<Integer> port() {
        return PORT.matcher(output()).results().findFirst().map(found -> Integer.valueOf(found.group(1)));
    }

    boolean hasCrashed() {
        return !killed && !process.isAlive();
    }

    /** Sends SIGKILL, and does not wait. */
    void kill() {
        killed = true;
        process.destroyForcibly();
    }

    /** Sends SIGTERM, and does not wait. */
    void terminate() {
        killed = true;
        process.destroy();
    }

    /** Gives the exit code. */
    int awaitExit() {
        reaper.onExit().join();
        return process.onExit().join().exitValue();
    }

    long pid() {
        return process.pid();
    }

    String output() {
        try {
            return new String(Files.readAllBytes(log), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    String tail() {
        List<String> lines = output().lines()
                .filter(line -> !line.matches("\\s+at (?!io\\.meerkat).*"))
                .toList();
        String state = process.isAlive() ? "running" : "exit code " + process.exitValue();
        return "--- " + log + " (" + state + ")\n"
                + String.join("\n", lines.subList(Math.max(0, lines.size() - TAIL_LINES), lines.size()));
    }
}
