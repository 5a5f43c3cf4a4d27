package io.meerkat.forwarder.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.bus.Bookmark;
import io.meerkat.messages.Message;
import io.meerkat.service.database.Tables;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.ConfigurableApplicationContext;

class DatabaseStoreTest extends StoreContract {
    private final List<ConfigurableApplicationContext> contexts = new ArrayList<>();

    @TempDir
    Path folder;

    @Override
    ForwarderStore open() {
        contexts.add(StoreContext.start(folder.resolve("data" + contexts.size())));
        return contexts.get(contexts.size() - 1).getBean(ForwarderStore.class);
    }

    @AfterEach
    void close() {
        contexts.forEach(ConfigurableApplicationContext::close);
    }

    @Test
    void aCopyThatHasItsDeadLettersAmongItsNotesGivesThemAll() throws IOException {
        ForwarderStore store = open();
        Message.Composite event = at(10, "dry", "a");
        store.putNotes(Map.of(
                "letter sink archive i1 c10", StoredNotes.encode(letter("archive", event)),
                "copy sink archive i1 c10", StoredNotes.encode(event),
                "letter sink pager i1 c10", StoredNotes.encode(letter("pager", event)),
                "sink archive i1", StoredNotes.encode(1)));
        var copy = new ByteArrayOutputStream();
        contexts.get(0)
                .getBean(Tables.class)
                .write(
                        List.of(Tables.Rows.of("forwarder_composite"), Tables.Rows.of("forwarder_note")),
                        copy,
                        () -> {});
        store.putDeadLetter(letter("own", event), event);

        store.replaceFrom(new ByteArrayInputStream(copy.toByteArray()), Bookmark.START, StoredNotes::check);

        assertThat(store.deadLetters()).containsExactlyInAnyOrder(letter("archive", event), letter("pager", event));
        assertThat(store.copyOf(letter("archive", event))).contains(event);
        assertThat(store.notes("")).containsOnlyKeys("sink archive i1");
    }
}
