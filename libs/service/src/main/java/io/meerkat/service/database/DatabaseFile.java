package io.meerkat.service.database;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.meerkat.host.CannotStartException;
import io.meerkat.storage.AtomicFile;
import io.meerkat.storage.FolderLock;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.flywaydb.core.api.FlywayException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;

/**
 * The H2 file in a data folder, which one process owns at a time. A damaged file is set aside under another name and an empty
 * one takes its place. The services then fill it as a new replica would.
 */
public final class DatabaseFile implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DatabaseFile.class);
    private static final String NAME = "meerkat";
    private static final String DRAFT = "meerkat-migrating";

    /** This covers what the services read as they start, and is quick to read however long the history is. */
    private static final long ROWS_CHECKED_AT_START = 1_000;

    /** A damaged file: where it is kept, and what is wrong with it in words that follow "because". */
    public record DamagedFile(Path file, String reason) {}

    private final Path folder;
    private final FolderLock lock;

    /** This file names the damaged database. It outlives a restart, so that a rebuild is reported whichever process finishes it. */
    private final Path rebuildNote;

    private @Nullable ConnectionPool pool;

    private DatabaseFile(Path folder, FolderLock lock) {
        this.folder = folder;
        this.lock = lock;
        this.rebuildNote = folder.resolve("rebuilding");
    }

    static DatabaseFile in(Path folder) {
        if (folder.toString().contains(";")) {
            throw unusable(folder, "H2 cannot open a path that contains ';'", null);
        }
        try {
            return new DatabaseFile(folder, FolderLock.acquire(folder, "database.lock"));
        } catch (FolderLock.InUseException e) {
            throw unusable(folder, "another Meerkat process is using it", null);
        } catch (IOException e) {
            throw unusable(folder, e);
        }
    }

    /** Opens the database with the services' schemas, and the one that they all share, up to date. */
    ConnectionPool open(List<Schema> ofServices) {
        List<Schema> schemas = Stream.concat(Stream.of(new Schema("support")), ofServices.stream())
                .toList();
        try {
            ConnectionPool current = Files.exists(file(NAME)) ? openIfCurrent(schemas) : null;
            if (current == null) {
                migrate(schemas);
                current = new ConnectionPool(folder.resolve(NAME));
            }
            pool = current;
            return current;
        } catch (IOException | SQLException | FlywayException e) {
            if (Damage.isLaterFormat(e)) {
                throw new CannotStartException(
                        "The database " + file(NAME) + " has a format that this release of Meerkat cannot read.",
                        "Run the release that wrote it, or set meerkat.data-dir to another folder.",
                        e);
            }
            throw unusable(folder, e);
        }
    }

    /** Returns the damaged file that this database replaces, until {@link #rebuilt} is called. */
    public Optional<DamagedFile> beingRebuiltFrom() throws IOException {
        List<String> note = Files.exists(rebuildNote) ? Files.readAllLines(rebuildNote) : List.of();
        // The note is written first, so a crash can leave one about a file that was never moved.
        return note.size() == 2 && Files.exists(folder.resolve(note.get(0)))
                ? Optional.of(new DamagedFile(folder.resolve(note.get(0)), note.get(1)))
                : Optional.empty();
    }

    public void rebuilt() throws IOException {
        Files.deleteIfExists(rebuildNote);
    }

    /**
     * If the failed pool has met what looks like damage, reads the whole file to be sure, and then sets it aside. Returns
     * whether it did. The pool must have abandoned the file.
     */
    boolean setAsideIfDamaged() throws IOException, SQLException {
        if (pool == null || pool.failure().filter(Damage::isShownBy).isEmpty() || !Files.exists(file(NAME))) {
            return false;
        }
        Optional<String> damage = Damage.ofTables(folder.resolve(NAME), Long.MAX_VALUE);
        if (damage.isPresent()) {
            setAside(damage.get());
        }
        return damage.isPresent();
    }

    /** Returns null if the file has to be migrated, or has been set aside. */
    private @Nullable ConnectionPool openIfCurrent(List<Schema> schemas) throws IOException, SQLException {
        if (!Files.isReadable(file(NAME)) || !Files.isWritable(file(NAME))) {
            // H2 would open it read-only, and fail at the first write.
            throw new AccessDeniedException(file(NAME).toString());
        }
        Optional<String> damage = Damage.ofFile(file(NAME));
        ConnectionPool opened = null;
        boolean current = false;
        try {
            if (damage.isEmpty()) {
                opened = new ConnectionPool(folder.resolve(NAME));
                damage = Damage.ofTables(folder.resolve(NAME), ROWS_CHECKED_AT_START);
                current = damage.isEmpty() && !Migrations.arePending(opened, schemas, file(NAME));
            }
        } catch (SQLException e) {
            if (!Damage.isShownBy(e)) {
                throw e;
            }
            damage = Optional.of("its list of tables is corrupt");
        } finally {
            if (opened != null && !current) {
                if (damage.isPresent()) {
                    opened.abandon();
                }
                opened.close();
            }
        }
        if (damage.isPresent()) {
            setAside(damage.get());
        }
        return current ? opened : null;
    }

    private void setAside(String reason) throws IOException {
        int number = 1;
        while (Files.exists(folder.resolve(damagedName(number)))) {
            number++;
        }
        String name = damagedName(number);
        AtomicFile.replace(rebuildNote, out -> out.write((name + "\n" + reason + "\n").getBytes(UTF_8)));
        Files.move(file(NAME), folder.resolve(name));
        LOG.error(
                "The database {} is damaged: {}. It is kept as {}, and a new one is built from the log or a peer",
                file(NAME),
                reason,
                name);
    }

    private static String damagedName(int number) {
        return NAME + ".mv.db.damaged-" + number;
    }

    /** H2 cannot roll back a change of tables, so a copy is migrated, and a crash on the way leaves the original whole. */
    private void migrate(List<Schema> schemas) throws IOException, SQLException {
        Files.deleteIfExists(file(DRAFT));
        boolean fresh = !Files.exists(file(NAME));
        try {
            if (!fresh) {
                Files.copy(file(NAME), file(DRAFT));
            }
            try (var draft = new ConnectionPool(folder.resolve(DRAFT))) {
                Migrations.apply(draft, schemas);
                new Database(draft).flush();
            }
            if (fresh) {
                dropEarlierVersions();
            }
            AtomicFile.commit(file(DRAFT), file(NAME));
        } finally {
            Files.deleteIfExists(file(DRAFT));
        }
    }

    /** H2 takes a file that is cut short back to an earlier version, which must not be one that is half migrated. */
    private void dropEarlierVersions() throws SQLException {
        try (Connection draft = ConnectionPool.connect(folder.resolve(DRAFT));
                Statement statement = draft.createStatement()) {
            statement.execute("shutdown compact");
        }
    }

    private Path file(String name) {
        return folder.resolve(name + ".mv.db");
    }

    private static CannotStartException unusable(Path folder, Exception failure) {
        Throwable root = NestedExceptionUtils.getMostSpecificCause(failure);
        Throwable cause = root.getMessage() == null ? failure : root;
        // The message of a FileSystemException is often a bare path, and only its type gives the cause.
        return unusable(folder, cause instanceof FileSystemException ? cause.toString() : cause.getMessage(), failure);
    }

    private static CannotStartException unusable(Path folder, @Nullable String reason, @Nullable Exception cause) {
        return new CannotStartException(
                "Cannot use the data folder " + folder + ": " + reason,
                "Check that its disk has room, or set meerkat.data-dir to a writable folder that only this process uses.",
                cause);
    }

    /** Close the pool first. If damage made the start fail, the file is set aside here, so that the next start succeeds. */
    @Override
    public void close() throws IOException {
        try (lock) {
            setAsideIfDamaged();
        } catch (SQLException e) {
            throw new IOException(e);
        }
    }
}
