package io.meerkat.service.database;

import static java.util.Objects.requireNonNull;

import io.meerkat.replication.following.Bookmarks;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.h2.mvstore.MVStore;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Transactions, which {@code JdbcClient} and {@link Bookmarks}
 * join. One inside another is part of the outer one. Thread-safe.
 *
 * <p>H2 writes a commit to its file a moment later, so a crash can undo the last few, each as a whole. That is harmless
 * for state that moves with its bookmark, as the messages are read again. Before doing something that cannot be taken
 * back, use {@link #writeDurably} or {@link #flush}. A failed write undoes them too, while the process lives on: see {@link
 * Reopening}.
 */
public final class Database {
    private final TransactionTemplate transactions;
    private final JdbcTemplate jdbc;

    /** It has a transaction manager of its own, so that it works the same whether or not JPA's is in the context. */
    Database(DataSource source) {
        this.transactions = new TransactionTemplate(new JdbcTransactionManager(source));
        this.jdbc = new JdbcTemplate(source);
    }

    /** Runs the work in a transaction, and returns its result. */
    public <T> T call(Supplier<T> work) {
        return requireNonNull(transactions.execute(status -> work.get()));
    }

    /** Runs the work in a transaction. */
    public void write(Runnable work) {
        transactions.executeWithoutResult(status -> work.run());
    }

    /** Runs the work in a transaction, and returns once that is on the disk. */
    public void writeDurably(Runnable work) {
        // On the transaction's own connection, which fails if the file has been reopened without the commit.
        write(() -> {
            work.run();
            flush();
        });
    }

    /** Forces everything committed so far to the disk. Inside a transaction, does so right after its commit. */
    public void flush() {
        if (!TransactionSynchronizationManager.isActualTransactionActive()) {
            sync();
            return;
        }
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void afterCommit() {
                sync();
            }
        });
    }

    /**
     * {@code CHECKPOINT SYNC} alone is not enough: if H2's background writer has just taken the commit, it finds nothing
     * to write and returns while that write is still queued. No SQL waits for the queue, so the store is asked directly.
     */
    private void sync() {
        jdbc.execute((ConnectionCallback<Boolean>) connection -> {
            MVStore store = ConnectionPool.storeOf(connection);
            store.commit();
            store.executeFilestoreOperation(() -> {});
            store.sync();
            if (store.getPanicException() != null) {
                throw new DatabaseClosedException(store.getPanicException());
            }
            return true;
        });
    }
}
