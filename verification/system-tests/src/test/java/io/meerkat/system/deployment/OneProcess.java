package io.meerkat.system.deployment;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** {@code meerkat up}, from a copy of the jar that has nothing of the build beside it. */
public final class OneProcess extends Deployment {
    public OneProcess() {
        super("up");
    }

    @Override
    void launchAll(boolean firstTime) {
        Path jar = folder.resolve("meerkat.jar");
        if (firstTime) {
            try {
                Files.copy(PROJECT.resolve("standalone/target/meerkat.jar"), jar);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        launch("up", jar, List.of("up", "--port", "0", "--data-dir", "data"), Service.values());
    }

    @Override
    public Path dataDir(Service service) {
        return folder.resolve("data");
    }
}
