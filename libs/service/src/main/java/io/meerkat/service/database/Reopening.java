package io.meerkat.service.database;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.core.NestedExceptionUtils;

/**
 * Opens the database again after a failure. It is then as a crash would leave it: without the last commits that were not
 * flushed. Thread-safe, though only one thread may make attempts.
 */
public final class Reopening {
    private final DatabaseFile file;
    private final ConnectionPool pool;
    private final List<Runnable> reloads = new CopyOnWriteArrayList<>();

    Reopening(DatabaseFile file, ConnectionPool pool) {
        this.file = file;
        this.pool = pool;
    }

    /**
     * Registers the reload of a service whose memory can be ahead of what is flushed. It runs at each reopening, while every
     * other thread is still refused. It may run again if any reload throws.
     */
    public void reloadWith(Runnable reload) {
        reloads.add(reload);
    }

    /** Returns why the database is closed, if it is. */
    public Optional<String> failure() {
        return pool.failure()
                .map(failure -> Damage.isShownBy(failure)
                        ? "it seems to be damaged"
                        : String.valueOf(NestedExceptionUtils.getMostSpecificCause(failure)
                                .getMessage()));
    }

    /** Returns false if the file is damaged. It has then been set aside, and only a new process can go on. */
    public boolean attempt() throws IOException, SQLException {
        pool.abandon();
        if (file.setAsideIfDamaged()) {
            return false;
        }
        pool.reopen(() -> reloads.forEach(Runnable::run));
        return true;
    }
}
