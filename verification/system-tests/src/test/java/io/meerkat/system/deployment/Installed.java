package io.meerkat.system.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;

/** A new copy of a release's launcher and jar, away from the sources, so that the launcher builds nothing and has prepared nothing. */
public final class Installed {
    private final Release release;
    private final Path folder;

    public Installed(Release release, String name) {
        this.release = release;
        folder = Deployment.empty(Deployment.FOLDERS.resolve(name));
        try {
            Files.copy(release.launcher(), launcher(), StandardCopyOption.COPY_ATTRIBUTES);
            Path jar = Files.copy(Deployment.packaged(release.jar()), folder.resolve("meerkat.jar"));
            // Where the launcher of 0.1.0 looks for it.
            Files.createLink(
                    Files.createDirectories(folder.resolve("standalone/target")).resolve("meerkat.jar"), jar);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Path launcher() {
        return folder.resolve("meerkat");
    }

    /** The flags that the release's systemd unit gives Java. */
    public List<String> unitFlags() {
        return Shipped.unitFlags(release);
    }

    /** The variables under which the launcher runs this JVM's Java, with those flags added to its own. */
    public static Map<String, String> variables(List<String> flags) {
        return Map.of("JAVA_HOME", System.getProperty("java.home"), "JAVA_OPTS", String.join(" ", flags));
    }

    /** Waits for the class archive that a first {@code up} makes in the background, if this release makes one. */
    public void awaitRehearsal() {
        Path unpacked = folder.resolve("unpacked");
        if (Files.isDirectory(unpacked)) {
            try {
                // The launcher holds this lock while it rehearses.
                Process wait = new ProcessBuilder("sh", "-c", "flock build-*/lib true && ls build-*/*.jsa")
                        .directory(unpacked.toFile())
                        .start();
                assertThat(wait.onExit().join().exitValue())
                        .as("whether there is an archive in " + unpacked)
                        .isZero();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
