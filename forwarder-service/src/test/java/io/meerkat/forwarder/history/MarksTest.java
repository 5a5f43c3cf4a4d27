package io.meerkat.forwarder.history;

import static io.meerkat.connectors.testing.Composites.composite;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.meerkat.bus.Bookmark;
import io.meerkat.forwarder.store.CompositeFilter;
import io.meerkat.forwarder.store.StoredNotes;
import io.meerkat.forwarder.testing.MemoryStore;
import io.meerkat.host.Host;
import io.meerkat.messages.HistoryPosition;
import io.meerkat.messages.Message;
import io.meerkat.messages.Position;
import io.meerkat.model.BadInputException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MarksTest {
    private final MemoryStore store = new MemoryStore();
    private final CompositeHistory history = new CompositeHistory(store, Host.SYSTEM);

    private static Message.Composite at(int offset) {
        return new Message.Composite(new Position(1, offset, 0), composite("c:" + offset, "dry", "7"));
    }

    private static void add(CompositeHistory to, int... offsets) {
        to.add(IntStream.of(offsets).mapToObj(MarksTest::at).toList());
    }

    private List<Long> after(HistoryPosition mark) {
        return history.read(CompositeFilter.ofRules(List.of()), mark, 9).found().stream()
                .map(composite -> composite.position().offset())
                .toList();
    }

    @Test
    void whatWasStoredBeforeTheClockWasSetIsAsOldAsWhatFollowsIt() {
        var in1970 = (Host) Proxy.newProxyInstance(
                Host.class.getClassLoader(), new Class<?>[] {Host.class}, (host, wall, none) -> 60_000L);
        add(new CompositeHistory(store, in1970), 1);
        var later = new CompositeHistory(store, Host.SYSTEM);
        add(later, 2);

        assertThat(later.prune(Host.SYSTEM.wall() - 3_600_000, List::of, 9)).isZero();
        assertThat(later.prune(Host.SYSTEM.wall() + 3_600_000, List::of, 9)).isEqualTo(2);
    }

    @Test
    void aMarkHoldsWhetherItsEventIsGoneLostOrYetToCome() {
        add(history, 1, 2, 2, 3);
        add(history, 3, 5);
        history.prune(Long.MAX_VALUE, () -> List.of(HistoryPosition.after(at(2))), 9);

        assertThat(after(HistoryPosition.after(at(1)))).containsExactly(3L, 5L);
        assertThat(after(HistoryPosition.after(at(4)))).containsExactly(5L);
        assertThat(after(HistoryPosition.after(at(7)))).isEmpty();
        add(history, 6, 7, 8);
        assertThat(after(HistoryPosition.after(at(7)))).containsExactly(8L);
    }

    @Test
    void aReaderKeepsItsPlaceWhenASyncRenumbersTheRows() throws IOException {
        add(history, 4, 5);
        HistoryPosition place = history.end();
        var donor = new MemoryStore();
        add(new CompositeHistory(donor, Host.SYSTEM), 1, 2, 3, 4, 5, 6);
        var copy = new ByteArrayOutputStream();
        donor.writeTo(copy, () -> {});

        history.replace(() ->
                store.replaceFrom(new ByteArrayInputStream(copy.toByteArray()), Bookmark.START, StoredNotes::check));
        add(history, 6, 7);

        assertThat(after(place)).containsExactly(6L, 7L);
    }

    @Property(seed = "1", tries = 200)
    void aCursorGivesBackItsMark(@ForAll long epoch, @ForAll long offset, @ForAll int index, @ForAll String id) {
        var composite = new Message.Composite(new Position(epoch, offset, index), composite("c" + id, "dry", "7"));
        assertThat(Cursors.markOf(Cursors.keyOf(composite))).isEqualTo(HistoryPosition.after(composite));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "17", "1:2:3:", "1:2:99999999999:c"})
    void anyOtherCursorIsRefused(String key) {
        assertThatThrownBy(() -> Cursors.markOf(key))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("cursor");
    }
}
