package io.meerkat.support.storage;

import io.meerkat.bus.Bookmark;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;

@Entity
@Table(name = "support_bookmark")
class StoredBookmark {
    @Id
    String reader = "";

    String place = "";

    protected StoredBookmark() {}

    StoredBookmark(String reader, Bookmark bookmark) {
        this.reader = reader;
        this.place = bookmark.text();
    }

    Bookmark bookmark() {
        return new Bookmark(place);
    }
}
