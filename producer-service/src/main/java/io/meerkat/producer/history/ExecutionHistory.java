package io.meerkat.producer.history;

import io.meerkat.bus.Bookmark;
import io.meerkat.producer.backlog.Backlog;
import io.meerkat.web.Order;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** Where finished executions are kept. Calls go on while it is slow or away, until those fill the backlog. Thread-safe. */
public interface ExecutionHistory {
    /** The generation of the journal that it was last marked with, or nothing if it is new. */
    String generation();

    /** Marks it as that journal's, for good, and drops what {@link #format1} has given. */
    void adopt(String generation);

    /** The highest number of a row, or 0. */
    long lastSeq();

    /** Returns once the rows are on the disk. It may have the {@code replaced} numbers already, and no others. */
    void save(List<HistoryRow> rows, List<Long> replaced);

    /** It need not look at the rows whose numbers are below {@code fromSeq}. */
    List<HistoryRow> ofComposites(Collection<String> compositeIds, long fromSeq);

    /** The rows whose numbers come after {@code seq} in that order. */
    List<HistoryRow> list(ExecutionFilter filter, Order order, long seq, int atMost);

    /** Removes rows that last changed before the time, and returns how many. */
    int removeBefore(long time, int atMost);

    /** Gives the time {@code now} to the rows that changed before the other. */
    void redate(long before, long now);

    /** Writes the rows for a peer. It runs {@code pinned} once later changes can no longer show. */
    void writeTo(OutputStream out, Runnable pinned) throws IOException;

    /** Takes what {@link #writeTo} wrote, and is then no journal's until it is {@link #adopt adopted}. */
    void replaceFrom(InputStream in) throws IOException;

    /** The same, for the whole state of a producer of format 1. */
    void replaceFromFormat1(InputStream in, Bookmark bookmark) throws IOException;

    /** The working state that a producer of format 1 has left here, if any. */
    Optional<Backlog> format1();
}
