package io.meerkat.replication.testing;

import io.meerkat.bus.Bookmark;
import io.meerkat.replication.following.Bookmarks;
import java.util.HashMap;
import java.util.Map;

/** Bookmarks that a simulated process keeps through its death. */
public final class MemoryBookmarks implements Bookmarks {
    private final Map<String, Bookmark> places = new HashMap<>();

    @Override
    public Bookmark load(String reader) {
        return places.getOrDefault(reader, Bookmark.START);
    }

    @Override
    public void save(String reader, Bookmark bookmark) {
        places.put(reader, bookmark);
    }
}
