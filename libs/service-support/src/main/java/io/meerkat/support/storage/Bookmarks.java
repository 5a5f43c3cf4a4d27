package io.meerkat.support.storage;

import io.meerkat.bus.Bookmark;
import jakarta.persistence.EntityManager;

/** Readers' places in their topics, by name, in the same database as the state that they build. Thread-safe. */
public final class Bookmarks {
    private final Database database;
    private final EntityManager entities;

    Bookmarks(Database database, EntityManager entities) {
        this.database = database;
        this.entities = entities;
    }

    /** {@link Bookmark#START} if none was saved. */
    public Bookmark load(String reader) {
        return database.call(() -> {
            StoredBookmark stored = entities.find(StoredBookmark.class, reader);
            return stored == null ? Bookmark.START : stored.bookmark();
        });
    }

    /** Joins the caller's transaction if there is one, so that state and bookmark move together. */
    public void save(String reader, Bookmark bookmark) {
        database.write(() -> entities.merge(new StoredBookmark(reader, bookmark)));
    }
}
