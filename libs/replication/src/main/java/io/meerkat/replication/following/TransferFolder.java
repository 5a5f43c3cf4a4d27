package io.meerkat.replication.following;

import io.meerkat.host.Host;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The folder in which one follower's snapshots lie on their way to or from a peer. */
record TransferFolder(Path folder, Host host) {
    private static final Logger LOG = LoggerFactory.getLogger(TransferFolder.class);

    Path newFile() throws IOException {
        return Files.createFile(Files.createDirectories(folder).resolve(host.newId()));
    }

    void remove(Path file) {
        try {
            Files.deleteIfExists(file);
        } catch (IOException e) {
            LOG.warn("Cannot remove {}: {}", file, e.toString());
        }
    }

    /** Removes what an earlier process left. */
    void clear() {
        if (Files.isDirectory(folder)) {
            try (Stream<Path> files = Files.list(folder)) {
                files.forEach(this::remove);
            } catch (IOException e) {
                LOG.warn("Cannot clear {}: {}", folder, e.toString());
            }
        }
    }
}
