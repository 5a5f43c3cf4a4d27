package io.meerkat.support.storage;

import java.sql.SQLTransientConnectionException;
import org.jspecify.annotations.Nullable;

/** The database has failed, and gives no connection until it has been opened again. In a route, that is a 503. */
public final class DatabaseClosedException extends SQLTransientConnectionException {
    private static final long serialVersionUID = 1L;

    DatabaseClosedException(@Nullable Throwable cause) {
        super("the database is closed after a failure, such as a full disk; it opens again by itself", cause);
    }
}
