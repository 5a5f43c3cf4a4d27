package io.meerkat.service.database;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A connection that is kept outside the pool for as long as the file is open. It keeps H2 from closing the file when the
 * pool is idle. It also shows whether H2 has closed the file after a failure: a new connection would open the file again,
 * but this one fails from then on. Thread-safe.
 */
final class Anchor implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Anchor.class);

    private final Connection connection;
    private final PreparedStatement probe;
    private @Nullable SQLException failure;

    Anchor(Connection connection) throws SQLException {
        this.connection = connection;
        this.probe = connection.prepareStatement("select 1");
    }

    /** Returns why the file cannot be used, if it cannot. It reads nothing from the disk, and takes microseconds. */
    synchronized Optional<SQLException> failure() {
        if (failure == null) {
            try {
                // Any statement begins a transaction, which H2 refuses once the file is closed.
                probe.executeQuery().close();
            } catch (SQLException e) {
                failure = e;
            }
        }
        return Optional.ofNullable(failure);
    }

    /** Records a failure that H2 itself does not close the file for. */
    synchronized void fail(SQLException cause) {
        failure = cause;
    }

    /** Closes the file without writing to it. */
    void abandon() {
        if (failure().isEmpty()) {
            fail(new SQLException("the file is closed"));
        }
        try (connection;
                Statement statement = connection.createStatement()) {
            statement.execute("shutdown immediately");
        } catch (SQLException e) {
            LOG.debug("H2 has closed the file already", e);
        }
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
