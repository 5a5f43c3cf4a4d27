package io.meerkat.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.bus.testing.Program;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the launcher keeps so as to start sooner: the unpacked jar, and the archive of its classes. */
class QuickStartsIT {
    @TempDir
    Path home;

    @BeforeEach
    void install() {
        Work.run("cp", Work.PROJECT + "/meerkat", Work.PROJECT + "/standalone/target/meerkat.jar", home.toString());
    }

    @Test
    void twoFirstCommandsAtOnceShareOneCopyInTheCacheIfTheInstallationCannotHoldIt() throws IOException {
        Files.createFile(home.resolve("unpacked"));

        var other = CompletableFuture.supplyAsync(this::version);

        assertThat(List.of(version(), other.join())).allMatch(line -> line.startsWith("Meerkat "));
        assertThat(home.resolve("my cache/meerkat/unpacked").toFile().list()).hasSize(1);
    }

    @Test
    void itRunsWithNowhereToWrite() throws IOException {
        Files.createFile(home.resolve("unpacked"));
        Files.createFile(home.resolve("my cache"));

        assertThat(version()).startsWith("Meerkat ");
    }

    @Test
    @Tag("long")
    void anotherJarIsUnpackedAnewAndTheOldCopyStaysOnlyWhileItRuns() throws IOException {
        Program up = up("first");
        try {
            changeVersion("7");
            assertThat(version()).startsWith("Meerkat 7,");
            assertThat(copies()).hasSize(2);
        } finally {
            stop(up);
        }

        changeVersion("8");

        assertThat(version()).startsWith("Meerkat 8,");
        assertThat(copies()).hasSize(1);
    }

    @Test
    @Tag("long")
    void laterStartsUseTheArchiveAndOneThatJavaRefusesIsMadeAgain() throws IOException {
        stop(up("first"));
        Path archive = copies()[0].listFiles((folder, name) -> name.endsWith(".jsa"))[0].toPath();
        assertThat(home.resolve("data"))
                .as("the user's settings reach only the site")
                .isNotEmptyDirectory();

        Files.delete(archive);
        Files.writeString(archive, "from another Java");
        assertThat(version()).startsWith("Meerkat ").hasLineCount(1);
        stop(up("second"));

        Program third = up("third");
        try {
            assertThat(Work.read(third.proc().resolve("maps"))).contains(archive.toString());
        } finally {
            stop(third);
        }
    }

    private String version() {
        Work.Result result = Work.attempt(variables(), List.of(home + "/meerkat", "--version"));
        assertThat(result.err()).isEmpty();
        assertThat(result.status()).isZero();
        return result.out().strip();
    }

    private Map<String, String> variables() {
        return Map.of(
                "PATH",
                System.getenv("PATH"),
                "JAVA_HOME",
                System.getProperty("java.home"),
                "XDG_CACHE_HOME",
                home + "/my cache",
                "MEERKAT_DATADIR",
                home + "/data");
    }

    private Program up(String name) {
        int port = Work.freePort();
        return new Program(
                        List.of(home + "/meerkat", "up", "--port", "" + port),
                        variables(),
                        home,
                        home.resolve(name + ".log"))
                .awaitListening(port);
    }

    /** Also waits for the work in the background, which holds a lock. */
    private void stop(Program up) {
        up.kill();
        Stream.of(copies()).forEach(copy -> Work.run("flock", copy + "/lib", "true"));
    }

    private File[] copies() {
        return home.resolve("unpacked").toFile().listFiles();
    }

    /** The jar keeps its time, as one from an archive might. */
    private void changeVersion(String version) throws IOException {
        Path jar = home.resolve("meerkat.jar");
        var time = Files.getLastModifiedTime(jar);
        try (FileSystem inside = FileSystems.newFileSystem(jar)) {
            Files.writeString(
                    inside.getPath("BOOT-INF/classes/io/meerkat/standalone/build.properties"), "version=" + version);
        }
        Files.setLastModifiedTime(jar, time);
    }
}
