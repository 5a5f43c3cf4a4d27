package io.meerkat.producer.ledger;

import io.meerkat.support.storage.Database;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.springframework.stereotype.Component;

/** Runs the producer's transactions one at a time, so that rows are numbered in the order of their commits. */
@Component
public class Ledger {
    private final Database database;
    private final ReentrantLock writing = new ReentrantLock(true);
    private final ReentrantLock flushing = new ReentrantLock(true);

    Ledger(Database database) {
        this.database = database;
    }

    /** Commits the work, which a crash may still undo as a whole. Returns what the work did. */
    public boolean write(BooleanSupplier work) {
        writing.lock();
        try {
            return database.call(work::getAsBoolean);
        } finally {
            writing.unlock();
        }
    }

    /** If the work says that it changed something, returns only once that is on the disk. Others write meanwhile. */
    public void writeDurably(BooleanSupplier work) {
        flushing.lock();
        try {
            if (write(work)) {
                database.flush();
            }
        } finally {
            flushing.unlock();
        }
    }

    /** Call this between reading and telling anyone, so that no outcome is reported that a crash could still undo. */
    @SuppressWarnings("LockNotBeforeTry") // Getting the lock is the whole point.
    public void awaitFlush() {
        flushing.lock();
        flushing.unlock();
    }
}
