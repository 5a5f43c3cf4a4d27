package io.meerkat.forwarder.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.bus.Bookmark;
import io.meerkat.forwarder.testing.MemoryStore;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MemoryStoreTest extends StoreContract {
    @Override
    ForwarderStore open() {
        return new MemoryStore();
    }

    @Test
    void aCrashUndoesWhatWasNotFlushed() {
        var store = new MemoryStore();
        store.putNotes(Map.of("kept", StoredNotes.encode(1)));
        store.flush();
        store.putNotes(Map.of("lost", StoredNotes.encode(2)));
        store.save(new Bookmark("lost"));

        store.crash();

        assertThat(store.notes("")).containsOnlyKeys("kept");
        assertThat(store.bookmark()).isEqualTo(Bookmark.START);
    }
}
