package io.meerkat.service.database;

import static java.util.Objects.requireNonNullElse;

import com.zaxxer.hikari.HikariDataSource;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import javax.sql.DataSource;
import org.h2.jdbcx.JdbcDataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/**
 * The connections to one H2 file. When a write fails, as on a full disk, H2 closes the file and loses what it had not
 * flushed. Its next connection would silently open the file again, and the services' memory would then be ahead of the
 * database. So after a failure this pool refuses every caller until it is {@link #reopen reopened}. Thread-safe.
 */
final class ConnectionPool extends HikariDataSource {
    private static final Logger LOG = LoggerFactory.getLogger(ConnectionPool.class);

    /** By default H2 keeps only eight statements parsed. */
    private static final String OPTIONS =
            ";DB_CLOSE_ON_EXIT=FALSE;QUERY_CACHE_SIZE=64;TRACE_LEVEL_FILE=0;CACHE_SIZE=8192;LOCK_TIMEOUT=10000";

    private final Path database;
    private volatile Anchor anchor;
    private volatile @Nullable Thread reopener;

    /** The path is that of the file without H2's suffix. */
    ConnectionPool(Path database) throws SQLException {
        this.database = database;
        this.anchor = new Anchor(connect(database));
        setPoolName(String.valueOf(database.getFileName()));
        setMaximumPoolSize(16);
        setMinimumIdle(0);
        setMaxLifetime(0);
        setDataSource(new DelegatingDataSource(sourceOf(database)) {
            @Override
            public Connection getConnection() throws SQLException {
                requireOpen();
                return super.getConnection();
            }
        });
        setExceptionOverride(new DamageListener(damage -> anchor.fail(damage)));
    }

    /** Opens a connection outside any pool. */
    static Connection connect(Path database) throws SQLException {
        return sourceOf(database).getConnection();
    }

    @Override
    public Connection getConnection() throws SQLException {
        Anchor before = requireUsable();
        Connection connection = super.getConnection();
        if (!before.equals(anchor)) {
            // The file failed and was reopened during the wait for a connection.
            connection.close();
            throw new DatabaseClosedException(null);
        }
        return connection;
    }

    /** Returns what has closed the pool to its users, if anything has. */
    Optional<SQLException> failure() {
        return anchor.failure();
    }

    /** Closes the file without writing to it. Connections that are in use fail. */
    void abandon() {
        anchor.abandon();
    }

    /** Opens an abandoned file again. Until {@code reload} has returned, only this thread is given connections. */
    void reopen(Runnable reload) throws SQLException {
        reopener = Thread.currentThread();
        try {
            if (getHikariPoolMXBean() != null) {
                getHikariPoolMXBean().softEvictConnections();
            }
            anchor = new Anchor(connect(database));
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
            anchor.close();
        } catch (SQLException e) {
            LOG.warn("The database did not close cleanly, and will be recovered at the next start: {}", e.getMessage());
        }
    }

    private Anchor requireUsable() throws SQLException {
        // The order matters: the reopener is set before the failed anchor is replaced, and stays until the reload ends.
        Anchor open = requireOpen();
        if (!requireNonNullElse(reopener, Thread.currentThread()).equals(Thread.currentThread())) {
            throw new DatabaseClosedException(null);
        }
        return open;
    }

    private Anchor requireOpen() throws SQLException {
        Anchor current = anchor;
        Optional<SQLException> failure = current.failure();
        if (failure.isPresent()) {
            throw new DatabaseClosedException(failure.get());
        }
        return current;
    }

    private static DataSource sourceOf(Path database) {
        var source = new JdbcDataSource();
        // With "retry:", an interrupt of one thread does not close the file for all of them.
        source.setURL("jdbc:h2:retry:" + database + OPTIONS);
        source.setUser("sa");
        return source;
    }
}
