package io.meerkat.system.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.jar.JarFile;
import java.util.stream.Stream;

/**
 * {@code meerkat.jar} extracted, with an archive of the classes that a service loads. It holds all five services, and
 * starts one in a third of the time that its own jar takes.
 */
final class Unpacked {
    private static final Map<Release, CompletableFuture<List<String>>> OPTIONS = new ConcurrentHashMap<>();

    private Unpacked() {}

    /** Begins the work, once, beside whatever else is going on. */
    static void prepare(Release release) {
        OPTIONS.computeIfAbsent(release, unused -> CompletableFuture.supplyAsync(() -> unpack(release)));
    }

    /** What {@code java} needs to run the same main class as one of the release's packaged jars does. */
    static List<String> programOf(Release release, Path jar) {
        prepare(release);
        return Stream.concat(OPTIONS.get(release).join().stream(), Stream.of(mainClassOf(jar)))
                .toList();
    }

    private static List<String> unpack(Release release) {
        Path folder = Deployment.FOLDERS.resolve(release.folder("unpacked"));
        Path archive = folder.resolve("classes.jsa");
        String classes = folder.resolve("app/meerkat.jar").toString();
        Path jar = Deployment.packaged(release.jar());
        if (archive.toFile().lastModified() <= jar.toFile().lastModified()) {
            Deployment.empty(folder);
            run(
                    folder.resolve("extract.log"),
                    "-Djarmode=tools",
                    "-jar",
                    jar.toString(),
                    "extract",
                    "--destination",
                    "app");
            run(
                    folder.resolve("archive.log"),
                    "-XX:ArchiveClassesAtExit=" + archive,
                    "-Xlog:cds*=error",
                    "-Dspring.context.exit=onRefresh",
                    "-cp",
                    classes,
                    mainClassOf(release.jar(Service.DECIDER)),
                    "--server.port=0",
                    "--meerkat.bus=embedded",
                    "--meerkat.data-dir=data");
        }
        return List.of("-XX:SharedArchiveFile=" + archive, "-cp", classes);
    }

    private static void run(Path log, String... arguments) {
        var process = new JavaProcess(
                Stream.concat(JavaProcess.SMALL.stream(), Stream.of(arguments)).toList(), Map.of(), log);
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
