package io.meerkat.service.database;

import static java.util.Objects.requireNonNullElse;

import com.zaxxer.hikari.HikariDataSource;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import javax.sql.DataSource;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;
import org.h2.jdbcx.JdbcDataSource;
import org.h2.mvstore.MVStore;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/**
 * The connections to one H2 file. H2 closes its file when a write fails, as on a full disk, and loses what it had not
 * flushed. Its next connection would silently open the file again, behind what its users have in memory. So from a
 * failure on, this pool refuses everyone until it is {@link #reopen reopened}. Thread-safe.
 */
final class ConnectionPool extends HikariDataSource {
    private static final Logger LOG = LoggerFactory.getLogger(ConnectionPool.class);

    /** By default H2 keeps only eight statements parsed. */
    private static final String OPTIONS =
            ";DB_CLOSE_ON_EXIT=FALSE;QUERY_CACHE_SIZE=64;TRACE_LEVEL_FILE=0;CACHE_SIZE=8192;LOCK_TIMEOUT=10000";

    /** H2 closes the file with its last connection, so each opening keeps one outside the pool. */
    private record Opening(Connection anchor, MVStore store) {}

    private final Path database;
    private volatile Opening opening;
    private volatile @Nullable Thread reopener;
    private volatile @Nullable Throwable damage;

    /** The path is that of the file without H2's suffix. */
    ConnectionPool(Path database) throws SQLException {
        this.database = database;
        this.opening = open(database);
        setPoolName(String.valueOf(database.getFileName()));
        setMaximumPoolSize(16);
        setMinimumIdle(0);
        setMaxLifetime(0);
        setDataSource(new DelegatingDataSource(sourceOf(database)) {
            @Override
            public Connection getConnection() throws SQLException {
                requireSound();
                return super.getConnection();
            }
        });
        setExceptionOverride(new DamageListener(failure -> damage = failure));
    }

    /** A connection outside any pool. */
    static Connection connect(Path database) throws SQLException {
        return sourceOf(database).getConnection();
    }

    /** No SQL waits for H2's queue of writes, or reliably tells that one has failed, so its store is asked directly. */
    static MVStore storeOf(Connection connection) throws SQLException {
        var session = (SessionLocal) connection.unwrap(JdbcConnection.class).getSession();
        return session.getDatabase().getStore().getMvStore();
    }

    @Override
    public Connection getConnection() throws SQLException {
        requireUsable();
        Connection connection = super.getConnection();
        try {
            // The wait for a connection may have outlasted the opening that it began in.
            requireUsable();
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
        return connection;
    }

    /** What has closed the pool to its users, if anything has. */
    Optional<Throwable> failure() {
        MVStore store = opening.store();
        Throwable failure = damage != null ? damage : store.getPanicException();
        return failure == null && store.isClosed()
                ? Optional.of(new SQLException("the file is closed"))
                : Optional.ofNullable(failure);
    }

    /** Lets go of the file without writing to it. Connections that are in use fail. */
    void abandon() {
        abandon(opening);
    }

    /** Opens an abandoned file again. Until {@code reload} has returned, only this thread is given connections. */
    void reopen(Runnable reload) throws SQLException {
        reopener = Thread.currentThread();
        try {
            if (getHikariPoolMXBean() != null) {
                getHikariPoolMXBean().softEvictConnections();
            }
            opening = open(database);
            damage = null;
            reload.run();
        } catch (SQLException | RuntimeException | Error e) {
            abandon();
            throw e;
        } finally {
            reopener = null;
        }
    }

    @Override
    public void close() {
        super.close();
        if (failure().isPresent()) {
            abandon();
            return;
        }
        try {
            opening.anchor().close();
        } catch (SQLException e) {
            LOG.warn("The database did not close cleanly, and will be recovered at the next start: {}", e.getMessage());
        }
    }

    private void requireUsable() throws SQLException {
        // In this order, since a reopener is named before the failure goes, and stays until all have reloaded.
        requireSound();
        if (!requireNonNullElse(reopener, Thread.currentThread()).equals(Thread.currentThread())) {
            throw new DatabaseClosedException(null);
        }
    }

    private void requireSound() throws SQLException {
        Optional<Throwable> failure = failure();
        if (failure.isPresent()) {
            throw new DatabaseClosedException(failure.get());
        }
    }

    private static DataSource sourceOf(Path database) {
        var source = new JdbcDataSource();
        // With "retry:", an interrupt of one thread does not close the file for all of them.
        source.setURL("jdbc:h2:retry:" + database + OPTIONS);
        source.setUser("sa");
        return source;
    }

    private static Opening open(Path database) throws SQLException {
        Connection anchor = connect(database);
        return new Opening(anchor, storeOf(anchor));
    }

    private static void abandon(Opening failed) {
        failed.store().closeImmediately();
        try (Connection anchor = failed.anchor();
                Statement statement = anchor.createStatement()) {
            statement.execute("shutdown immediately");
        } catch (SQLException e) {
            LOG.debug("H2 has found its store closed, and shut itself down", e);
        }
    }
}
