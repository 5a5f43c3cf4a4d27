package io.meerkat.service.database;

import io.meerkat.bus.Bookmark;
import io.meerkat.replication.following.Bookmarks;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Keeps each follower's bookmark in the database, so that it can be saved in one transaction with the follower's state. */
final class StoredBookmarks implements Bookmarks {
    private final JdbcClient jdbc;

    StoredBookmarks(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    @Override
    public Bookmark load(String reader) {
        return jdbc.sql("select place from support_bookmark where reader = ?")
                .param(reader)
                .query((row, n) -> new Bookmark(row.getString(1)))
                .optional()
                .orElse(Bookmark.START);
    }

    @Override
    public void save(String reader, Bookmark bookmark) {
        jdbc.sql("merge into support_bookmark key (reader) values (?, ?)")
                .params(reader, bookmark.text())
                .update();
    }
}
