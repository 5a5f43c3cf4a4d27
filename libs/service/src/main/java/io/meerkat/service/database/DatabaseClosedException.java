package io.meerkat.service.database;

import io.meerkat.host.RefusedException;
import java.sql.SQLTransientConnectionException;
import org.jspecify.annotations.Nullable;

/** The database has failed, and gives no connection until it has been opened again. In a route, that is a 503. */
public final class DatabaseClosedException extends SQLTransientConnectionException {
    private static final long serialVersionUID = 1L;

    private static final String MESSAGE =
            "the database is closed after a failure, such as a full disk; it opens again by itself";

    DatabaseClosedException(@Nullable Throwable cause) {
        super(MESSAGE, new RefusedException(RefusedException.Reason.UNAVAILABLE, MESSAGE, cause));
    }
}
