package io.meerkat.system.deployment;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** {@code meerkat up}, from a copy of the jar that has nothing of the build beside it. */
public final class OneProcess extends Deployment {
    private static final List<String> UP = List.of("up", "--port", "0", "--data-dir", "data");

    private final Instance up = new Instance("up", folder.resolve("data"), Service.values());
    private final List<String> arguments;

    public OneProcess() {
        this("up");
    }

    public OneProcess(String name, String... settings) {
        super(name);
        arguments = Stream.concat(UP.stream(), Stream.of(settings)).toList();
        instances.add(up);
    }

    /** Starts as {@code ./meerkat up} does the first time, and returns once the launcher's work in the background is over. */
    public void startAsLaunched() {
        var copy = new Installed(
                release, FOLDERS.relativize(folder.resolve("installed")).toString());
        up.launch(copy.launcher(), arguments, Installed.variables(List.of()));
        awaitReady(running());
        copy.awaitRehearsal();
    }

    @Override
    void launchAll(boolean firstTime) {
        if (!up.isRunning()) {
            launch(up, firstTime ? List.of("-jar", copy().toString()) : programOf(release.jar()), arguments, Map.of());
        }
    }

    private Path copy() {
        try {
            return Files.copy(packaged(release.jar()), folder.resolve("meerkat.jar"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
