package io.meerkat.forwarder.store;

import static io.meerkat.connectors.testing.Composites.composite;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.meerkat.bus.Bookmark;
import io.meerkat.messages.HistoryPosition;
import io.meerkat.messages.Message;
import io.meerkat.messages.Position;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What the store in H2 and its twin in memory must both do. */
abstract class StoreContract {
    private static final CompositeFilter ALL = CompositeFilter.ofRules(List.of());

    abstract ForwarderStore open();

    private static Message.Composite at(int offset, String rule, String key) {
        return new Message.Composite(new Position(1, offset, 0), composite("c" + offset, rule, key, offset, Map.of()));
    }

    private static List<String> ids(List<Message.Composite> composites) {
        return composites.stream().map(composite -> composite.event().id()).toList();
    }

    private ForwarderStore filled() {
        ForwarderStore store = open();
        store.append(1, List.of(at(10, "dry", "a"), at(20, "wet", "a")), 100, Map.of("one", StoredNotes.encode(1)));
        store.append(3, List.of(at(30, "dry", "b")), 200, Map.of("one", StoredNotes.encode(2)));
        return store;
    }

    @Test
    void rowsAreFoundAndRemoved() {
        ForwarderStore store = filled();

        assertThat(store.seqsOf(List.of("c30", "none", "c10", "c10"))).isEqualTo(Map.of("c10", 1L, "c30", 3L));
        assertThat(store.seqsOf(List.of())).isEmpty();
        assertThat(store.firstFrom(HistoryPosition.START.position())).hasValue(1);
        assertThat(store.firstFrom(new Position(1, 20, 0))).hasValue(2);
        assertThat(store.firstFrom(new Position(1, 20, 1))).hasValue(3);
        assertThat(store.firstFrom(new Position(2, 0, 0))).isEmpty();
        assertThat(ids(store.read(ALL, 1, 2, 9))).containsExactly("c20");
        assertThat(ids(store.read(CompositeFilter.ofRules(List.of("dry", "hot")), 0, 3, 9)))
                .containsExactly("c10", "c30");
        assertThat(ids(store.read(new CompositeFilter(List.of(), "a", 20L), 0, 3, 9)))
                .containsExactly("c20");
        assertThat(ids(store.read(ALL, 0, 3, 1))).containsExactly("c10");
        assertThat(store.count(CompositeFilter.ofRules(List.of("dry")), 1)).isEqualTo(1);
        assertThat(store.oldest(2)).isEqualTo(Map.of(1L, 100L, 2L, 100L));

        store.removeUpTo(2);
        assertThat(store.oldest(9)).isEqualTo(Map.of(3L, 200L));
        assertThat(store.seqsOf(List.of("c10"))).isEmpty();
    }

    @Test
    void aCopyHasTheDonorsStateAsItWasWhenPinned() throws IOException {
        ForwarderStore donor = filled();
        ForwarderStore taker = open();
        taker.append(1, List.of(at(30, "dry", "b")), 1, Map.of("own", StoredNotes.encode(0)));
        var copy = new ByteArrayOutputStream();
        donor.writeTo(copy, () -> {
            donor.append(4, List.of(at(40, "dry", "a")), 300, Map.of("one", StoredNotes.encode(3)));
            donor.removeUpTo(1);
        });

        taker.replaceFrom(new ByteArrayInputStream(copy.toByteArray()), new Bookmark("there"), StoredNotes::check);

        assertThat(ids(taker.read(ALL, 0, 9, 9))).containsExactly("c10", "c20", "c30");
        assertThat(taker.notes("")).containsOnlyKeys("one");
        assertThat(taker.notes("on")).containsOnlyKeys("one");
        assertThat(taker.notes("ne")).isEmpty();
        assertThat(StoredNotes.decode(taker.note("one").orElseThrow(), Integer.class))
                .isEqualTo(2);
        assertThat(taker.bookmark()).isEqualTo(new Bookmark("there"));
    }

    @Test
    void aLaterReleasesStateIsRefusedAndChangesNothing() throws IOException {
        ForwarderStore donor = open();
        donor.putNotes(Map.of("one", "{\"format\":2}".getBytes(UTF_8)));
        var copy = new ByteArrayOutputStream();
        donor.writeTo(copy, () -> {});
        ForwarderStore taker = filled();

        assertThatThrownBy(() -> taker.replaceFrom(
                        new ByteArrayInputStream(copy.toByteArray()), new Bookmark("there"), StoredNotes::check))
                .hasMessageContaining("format 2");
        assertThat(taker.count(ALL, 0)).isEqualTo(3);
        assertThat(taker.bookmark()).isEqualTo(Bookmark.START);
        taker.removeNote("one");
        assertThat(taker.notes("")).isEmpty();
    }
}
