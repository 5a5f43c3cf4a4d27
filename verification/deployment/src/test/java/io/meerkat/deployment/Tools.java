package io.meerkat.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.meerkat.bus.testing.Program;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** The programs of {@code scripts/provide-deployment-tools}, and the system's Buildah. */
final class Tools {
    static final String JAVA = "Java 25";
    static final String BROKER = "RabbitMQ";

    private static final Path CACHE = Optional.ofNullable(System.getenv("XDG_CACHE_HOME"))
            .filter(folder -> !folder.isEmpty())
            .map(Path::of)
            .orElse(Path.of(System.getProperty("user.home"), ".cache"))
            .resolve("meerkat");

    private Tools() {}

    /** Where one is missing, leaves the tests out and says so, or with {@code CI=true} fails. */
    static void require(String checks, String... tools) {
        List<String> missing = Stream.of(tools)
                .filter(tool ->
                        tool.equals(BROKER) ? !Program.hasBroker() : find(tool).isEmpty())
                .toList();
        if (!missing.isEmpty()) {
            String reason = "LEFT OUT: %s, for want of %s. scripts/check-deployment provides what it can."
                    .formatted(checks, String.join(", ", missing));
            if ("true".equals(System.getenv("CI"))) {
                throw new AssertionError(reason + " With CI=true, nothing may be left out.");
            }
            announce(reason);
            Assumptions.abort(reason);
        }
    }

    /** The test runner keeps System.out in its reports, while this goes to the build's own output. */
    static void announce(String text) {
        new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8).println(text);
    }

    static boolean has(String tool) {
        return find(tool).isPresent();
    }

    static String path(String tool) {
        return find(tool).orElseThrow().toString();
    }

    private static Optional<Path> find(String tool) {
        Stream<Path> places = switch (tool) {
            case JAVA ->
                Stream.concat(Work.list(Path.of("/usr/lib/jvm")).stream(), installed("java-25", "lib/jvm"))
                        .filter(home -> Files.exists(home.resolve("release"))
                                && Work.read(home.resolve("release")).matches("(?s).*JAVA_VERSION=\"25[.\"].*"))
                        .map(home -> home.resolve("bin/java"));
            case "buildah" -> onThePath(tool);
            case "prometheus", "promtool" ->
                Stream.concat(installed("prometheus-debian", "bin/" + tool), onThePath(tool));
            default -> installed("deployment-tools-1", "bin/" + tool);
        };
        return places.filter(Files::isExecutable).findFirst();
    }

    private static Stream<Path> onThePath(String tool) {
        return Stream.of(System.getenv("PATH").split(":")).map(folder -> Path.of(folder, tool));
    }

    private static Stream<Path> installed(String name, String inside) {
        return Files.exists(CACHE.resolve(name + ".unfinished"))
                ? Stream.empty()
                : Stream.of(CACHE.resolve(name).resolve(inside));
    }
}
