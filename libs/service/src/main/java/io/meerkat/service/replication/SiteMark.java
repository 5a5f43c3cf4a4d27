package io.meerkat.service.replication;

import io.meerkat.host.CannotStartException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Ties a data folder to its site. Under another, it would offer that site its definitions and state. */
final class SiteMark {
    private static final String FORMAT = "1 ";

    private SiteMark() {}

    static void require(Path dataDir, String site) {
        Path file = dataDir.resolve("site");
        try {
            // An empty file is what a power cut leaves of one just written.
            String mark = Files.exists(file) ? Files.readString(file).strip() : "";
            if (mark.isEmpty()) {
                Files.createDirectories(dataDir);
                Files.writeString(file, FORMAT + site + "\n");
            } else if (!mark.startsWith(FORMAT)) {
                throw new CannotStartException(
                        file + " is damaged, or comes from a later release of Meerkat",
                        "Start the release that wrote it, or delete that file.");
            } else if (!mark.equals(FORMAT + site)) {
                throw new CannotStartException(
                        dataDir + " belongs to the site '" + mark.substring(FORMAT.length()) + "', not '" + site + "'",
                        "Give each site its own meerkat.data-dir. To rename a site, delete " + file + ".");
            }
        } catch (IOException e) {
            throw new CannotStartException(
                    file + " cannot be used: " + e, "Check the folder's permissions and its disk.", e);
        }
    }
}
