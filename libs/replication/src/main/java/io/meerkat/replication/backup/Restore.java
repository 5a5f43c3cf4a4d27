package io.meerkat.replication.backup;

import static java.util.Objects.requireNonNullElse;

import io.meerkat.host.CannotStartException;
import io.meerkat.model.BadInputException;
import io.meerkat.model.Times;
import io.meerkat.replication.cluster.Replica;
import io.meerkat.replication.following.Followers;
import io.meerkat.replication.following.StateTransfer;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fills an empty data folder from a {@link BackupFile}, where no peer has a state to give. No follower that it fills reads
 * on until all of the process's have a state, and until then a file marks the folder as unfinished. Thread-safe.
 */
public final class Restore {
    private static final Logger LOG = LoggerFactory.getLogger(Restore.class);

    private final @Nullable Path file;
    private final Path dataDir;
    private final Path mark;
    private List<StateTransfer> blank = List.of();
    private @Nullable BackupFile archive;
    private boolean done;

    /** Build it before the followers start. With no file, it only refuses a folder that is half restored. */
    public Restore(@Nullable Path file, Path dataDir, Followers followers, Replica replica) {
        this.file = file;
        this.dataDir = dataDir;
        this.mark = dataDir.resolve("restoring");
        followers.runAround(() -> start(followers.transfers(), replica.isAlone()), () -> {});
    }

    private synchronized void start(List<StateTransfer> all, boolean alone) {
        blank = all.stream().filter(StateTransfer::startsBlank).toList();
        try {
            if (blank.isEmpty()) {
                Files.deleteIfExists(mark);
            }
            boolean unfinished = Files.exists(mark);
            if (file == null) {
                if (unfinished) {
                    throw new IOException("A restore into " + dataDir + " was begun and not finished");
                }
            } else if (blank.size() < all.size() && !unfinished) {
                LOG.warn("{} is not restored, because {} has state of its own", file, dataDir);
            } else if (alone) {
                for (StateTransfer transfer : blank) {
                    fill(file, transfer);
                }
            } else {
                Path source = file;
                blank.forEach(each -> each.fallBackOn(transfer -> fill(source, transfer)));
            }
        } catch (IOException e) {
            throw new CannotStartException(
                    String.valueOf(e.getMessage()),
                    Files.exists(mark)
                            ? "Give meerkat.restore the same backup again, with the release that took it, or empty "
                                    + dataDir + "."
                            : "Nothing was restored. Give meerkat.restore a sound backup, or leave it out.",
                    e);
        }
    }

    private synchronized boolean fill(Path source, StateTransfer transfer) throws IOException {
        BackupFile opened = archive != null ? archive : open(source);
        archive = opened;
        if (isAwaited(transfer, opened)) {
            try (DataInputStream in = opened.read(transfer.name())) {
                transfer.restore(in);
            } catch (IOException | RuntimeException e) {
                throw new IOException(
                        transfer.name() + " cannot be restored from " + source + ": "
                                + requireNonNullElse(e.getMessage(), e.toString()),
                        e);
            }
        }
        if (!done && blank.stream().noneMatch(each -> isAwaited(each, opened))) {
            Files.deleteIfExists(mark);
            done = true;
            report(source, opened);
        }
        return done;
    }

    private BackupFile open(Path source) throws IOException {
        BackupFile opened;
        try {
            opened = BackupFile.open(source);
        } catch (BadInputException e) {
            throw new IOException("The backup cannot be restored: " + e.getMessage(), e);
        }
        // An empty mark is what a power cut leaves of one just made.
        String begun = Files.exists(mark) ? Files.readString(mark) : "";
        if (begun.isEmpty()) {
            Files.createDirectories(dataDir);
            Files.writeString(mark, opened.checksum(), StandardOpenOption.CREATE, StandardOpenOption.SYNC);
        } else if (!begun.equals(opened.checksum())) {
            throw new IOException(dataDir + " is half restored from another backup than " + source);
        }
        return opened;
    }

    private static boolean isAwaited(StateTransfer transfer, BackupFile from) {
        return !transfer.isFilled() && from.holds(transfer.name());
    }

    private void report(Path source, BackupFile from) {
        blank.stream()
                .filter(transfer -> !transfer.isFilled())
                .forEach(transfer -> LOG.warn("{} starts empty: it was left out of {}", transfer.name(), source));
        if (blank.stream().anyMatch(StateTransfer::isFilled)) {
            LOG.info(
                    "Restored {}, which was taken of the site '{}' at {}",
                    source,
                    from.site(),
                    Times.format(from.takenAt()));
        }
    }
}
