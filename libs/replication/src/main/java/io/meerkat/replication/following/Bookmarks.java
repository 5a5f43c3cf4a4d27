package io.meerkat.replication.following;

import io.meerkat.bus.Bookmark;

/** Readers' places in their topics, by name, in the same database as the state that they build. Thread-safe. */
public interface Bookmarks {
    /** {@link Bookmark#START} if none was saved. */
    Bookmark load(String reader);

    /** Joins the caller's transaction if there is one, so that state and bookmark move together. */
    void save(String reader, Bookmark bookmark);
}
