package io.meerkat.system.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.jar.JarFile;
import java.util.stream.Stream;

/**
 * {@code meerkat.jar} extracted, with an archive of the classes that a service loads. It holds all five services, and
 * starts one in a third of the time that its own jar takes.
 */
final class Unpacked {
    static final Path JAR = Release.THIS.jar();

    private static final Path FOLDER = Deployment.FOLDERS.resolve("unpacked");
    private static final Path ARCHIVE = FOLDER.resolve("classes.jsa");
    private static final String CLASSES = FOLDER.resolve("app/meerkat.jar").toString();

    private static CompletableFuture<List<String>> options;

    private Unpacked() {}

    /** Begins the work, once, beside whatever else is going on. */
    static synchronized void prepare() {
        if (options == null) {
            options = CompletableFuture.supplyAsync(Unpacked::unpack);
        }
    }

    /** What {@code java} needs to run the same main class as a packaged jar does. */
    static synchronized List<String> programOf(Path jar) {
        prepare();
        return Stream.concat(options.join().stream(), Stream.of(mainClassOf(jar)))
                .toList();
    }

    private static List<String> unpack() {
        if (ARCHIVE.toFile().lastModified() <= Deployment.packaged(JAR).toFile().lastModified()) {
            Deployment.empty(FOLDER);
            run("extract.log", "-Djarmode=tools", "-jar", JAR.toString(), "extract", "--destination", "app");
            run(
                    "archive.log",
                    "-XX:ArchiveClassesAtExit=" + ARCHIVE,
                    "-Xlog:cds*=error",
                    "-Dspring.context.exit=onRefresh",
                    "-cp",
                    CLASSES,
                    mainClassOf(Release.THIS.jar(Service.DECIDER)),
                    "--server.port=0",
                    "--meerkat.bus=embedded",
                    "--meerkat.data-dir=data");
        }
        return List.of("-XX:SharedArchiveFile=" + ARCHIVE, "-cp", CLASSES);
    }

    private static void run(String log, String... arguments) {
        var process = new JavaProcess(
                Stream.concat(JavaProcess.SMALL.stream(), Stream.of(arguments)).toList(),
                Map.of(),
                FOLDER.resolve(log));
        assertThat(process.awaitExit()).as(process::tail).isZero();
    }

    private static String mainClassOf(Path jar) {
        try (var file = new JarFile(Deployment.packaged(jar).toFile())) {
            return file.getManifest().getMainAttributes().getValue("Start-Class");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
