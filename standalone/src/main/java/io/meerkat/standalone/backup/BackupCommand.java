package io.meerkat.standalone.backup;

import static java.util.Objects.requireNonNull;

import io.meerkat.model.BadInputException;
import io.meerkat.model.Times;
import io.meerkat.replication.backup.BackupFile;
import io.meerkat.standalone.cli.CommandFailedException;
import io.meerkat.standalone.cli.Terminal;
import io.meerkat.standalone.remote.ApiRequest;
import io.meerkat.standalone.remote.SiteOptions;
import io.meerkat.storage.AtomicFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code meerkat backup}. */
@Command(
        name = "backup",
        description = {
            "Save the definitions and state of a running site in one file.",
            "Nothing is stopped. 'meerkat up --restore FILE' or the setting meerkat.restore brings them back."
        },
        footer = {
            "  meerkat backup --url https://farm.example --token-file admin-token farm.backup",
            "  meerkat backup --check farm.backup"
        })
public final class BackupCommand implements Runnable {
    /** The site sends nothing until it has copied its history, which can take long on an SD card. */
    private static final Duration TIMEOUT = Duration.ofMinutes(30);

    private final Terminal terminal;

    @Mixin
    private SiteOptions options = new SiteOptions();

    @Option(
            names = "--without",
            paramLabel = "SERVICE",
            split = ",",
            description = "Leaves out a service, such as one that the site does not run.")
    private List<String> without = new ArrayList<>();

    @Option(names = "--check", description = "Takes no backup, but verifies and describes FILE.")
    private boolean check;

    @Parameters(paramLabel = "FILE", description = "An earlier backup there is replaced once the new one is verified.")
    @SuppressWarnings("NullAway.Init")
    private Path file;

    public BackupCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public void run() {
        BackupFile archive = check ? BackupFile.open(file) : save();
        terminal.result(file + ": a sound backup of the site '" + archive.site() + "' at "
                + Times.format(archive.takenAt()) + ", with " + String.join(", ", archive.services()));
    }

    private BackupFile save() {
        try {
            Path target = target();
            // Only its owner can read a temporary file, which suits one that may hold the passwords of actions.
            Path draft = Files.createTempFile(requireNonNull(target.getParent()), ".meerkat-", ".part");
            try {
                BackupFile archive = download(draft);
                AtomicFile.commit(draft, target);
                return archive;
            } finally {
                Files.deleteIfExists(draft);
            }
        } catch (IOException e) {
            throw new CommandFailedException("no backup was saved to " + file + ": " + e, e);
        }
    }

    private Path target() throws IOException {
        if (!Files.exists(file)) {
            if (!Files.isDirectory(requireNonNull(file.toAbsolutePath().getParent()))) {
                throw new BadInputException(file.toString(), "its folder does not exist");
            }
            return file.toAbsolutePath();
        }
        if (!Files.isRegularFile(file) || !BackupFile.mayBeOne(file)) {
            throw new BadInputException(file.toString(), "exists and is not a backup; name another file");
        }
        return file.toRealPath();
    }

    private BackupFile download(Path draft) throws IOException {
        ApiRequest request = ApiRequest.get("/backup")
                .with("without", without.isEmpty() ? null : String.join(",", without))
                .waiting(TIMEOUT);
        try (InputStream body = options.site().open(request);
                OutputStream out = Files.newOutputStream(draft)) {
            body.transferTo(out);
        }
        try {
            return BackupFile.open(draft);
        } catch (BadInputException e) {
            throw new CommandFailedException(
                    "no backup was saved: what the server sent " + e.problem().cause(), e);
        }
    }
}
