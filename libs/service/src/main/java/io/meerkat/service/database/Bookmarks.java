package io.meerkat.service.database;

import io.meerkat.bus.Bookmark;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Keeps each follower's bookmark in the database, so that it can be saved in one transaction with the follower's state. Thread-safe. */
public final class Bookmarks {
    private final JdbcClient jdbc;

    Bookmarks(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    /** {@link Bookmark#START} if none was saved. */
    public Bookmark load(String reader) {
        return jdbc.sql("select place from support_bookmark where reader = ?")
                .param(reader)
                .query((row, n) -> new Bookmark(row.getString(1)))
                .optional()
                .orElse(Bookmark.START);
    }

    /** Joins the caller's transaction if there is one, so that state and bookmark move together. */
    public void save(String reader, Bookmark bookmark) {
        jdbc.sql("merge into support_bookmark key (reader) values (?, ?)")
                .params(reader, bookmark.text())
                .update();
    }
}
