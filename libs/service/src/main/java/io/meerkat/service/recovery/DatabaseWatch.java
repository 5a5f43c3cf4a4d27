package io.meerkat.service.recovery;

import io.meerkat.service.database.Reopening;
import io.meerkat.service.recovery.DiskWatch.Room;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/**
 * Opens a failed database again once its disk takes writes, and has the process exit if that does not help. It never
 * does so while the disk is full: a new process could not start, and this one may have a pump to switch off. Thread-safe,
 * though only one thread may step it.
 */
final class DatabaseWatch implements HealthIndicator {
    private static final Logger LOG = LoggerFactory.getLogger(DatabaseWatch.class);
    private static final int MOST_ATTEMPTS = 10;

    /** A database that fails again within this many steps was not mended by its reopening. */
    private static final int STEPS_TO_TRUST = 60;

    private final Reopening reopening;
    private final Runnable exit;
    private boolean told;
    private boolean exiting;
    private int attempts;
    private int soundSteps;

    DatabaseWatch(Reopening reopening, Runnable exit) {
        this.reopening = reopening;
        this.exit = exit;
    }

    Optional<String> problem() {
        return reopening
                .failure()
                .map(reason -> "the database has closed (" + reason + "); it is opened again once its disk has room");
    }

    @Override
    public Health health() {
        return problem()
                .map(reason -> Health.down().withDetail("reason", reason))
                .orElseGet(Health::up)
                .build();
    }

    void step(Room room) {
        Optional<String> problem = problem();
        soundSteps = problem.isPresent() ? 0 : Math.min(soundSteps + 1, STEPS_TO_TRUST);
        if (room != Room.ENOUGH || soundSteps == STEPS_TO_TRUST) {
            attempts = 0;
        }
        if (problem.isEmpty() || exiting) {
            return;
        }
        if (!told) {
            told = true;
            LOG.error("{}", problem.get());
        }
        if (attempts == MOST_ATTEMPTS) {
            exit("its database keeps failing though the disk has room");
        } else if (room != Room.NONE) {
            attempts++;
            reopen();
        }
    }

    private void reopen() {
        try {
            if (reopening.attempt()) {
                told = false;
                LOG.info("The database is open again");
            } else {
                exit("its database was damaged, and is rebuilt at the next start");
            }
        } catch (IOException | SQLException | RuntimeException e) {
            LOG.warn("The database cannot be opened yet: {}", e.toString());
        }
    }

    private void exit(String because) {
        exiting = true;
        LOG.error("This process exits, to be started again, because {}", because);
        exit.run();
    }
}
