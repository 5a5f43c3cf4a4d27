package io.meerkat.replication.testing;

import io.meerkat.bus.Bookmark;
import java.util.HashMap;
import java.util.Map;

/** Bookmarks that a simulated process keeps through its death. */
public final class MemoryBookmarks {
    private final Map<String, Bookmark> places = new HashMap<>();

    public Bookmark load(String reader) {
        return places.getOrDefault(reader, Bookmark.START);
    }

    public void save(String reader, Bookmark bookmark) {
        places.put(reader, bookmark);
    }
}
