package io.meerkat.bus;

import static io.meerkat.bus.Recorder.eventually;
import static io.meerkat.bus.Recorder.numbered;
import static io.meerkat.bus.Recorder.publish;
import static io.meerkat.bus.Recorder.reading;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What every bus promises of notes and of sites. {@link BusContract} adds the streams. */
@Timeout(180)
public abstract class NotesContract {
    protected static final long KEEP_ALL = 1L << 30;

    private final List<Bus> opened = new ArrayList<>();

    /** Connects to a site that lives as long as the test. */
    protected abstract Bus connect(String site, long retentionBytes);

    protected final Bus open() {
        return open("home", KEEP_ALL);
    }

    protected final Bus open(String site, long retentionBytes) {
        Bus bus = connect(site, retentionBytes);
        opened.add(bus);
        return bus;
    }

    @AfterEach
    final void closeBuses() {
        opened.forEach(Bus::close);
    }

    @Test
    void notesReachEveryListenerAtTheirAddressInOrderThoughOneThrows() {
        Bus bus = open();
        bus.listen("a.b", note -> {
            throw new IllegalStateException("a clumsy listener");
        });
        List<NoteListener> noteListeners = List.of(NoteListener.at(bus, "a.b"), NoteListener.at(bus, "a.b"));
        var other = NoteListener.at(bus, "a.#");
        other.hearsFrom(bus, "other");
        List<String> chunks = numbered("x".repeat(256 << 10), 4);

        chunks.forEach(chunk -> bus.tell("a.b", chunk.getBytes(UTF_8)));

        noteListeners.forEach(noteListener ->
                assertThat(noteListener.onceItHas(chunks.get(3))).isEqualTo(chunks));
        assertThat(other.heard()).containsOnly("other");
    }

    @Test
    void closingAnEarWaitsForItsListenerAndEndsIt() throws Exception {
        Bus bus = open();
        var entered = new CompletableFuture<Void>();
        var release = new CompletableFuture<Void>();
        var closed = NoteListener.at(bus, "all");
        var closer = new Thread(bus.listen("all", note -> {
            entered.complete(null);
            release.join();
        })::close);
        var witness = NoteListener.at(bus, "all");
        var telling = CompletableFuture.runAsync(() -> witness.hearsFrom(bus, "before"));
        try {
            entered.get();
            closer.start();
            eventually().until(() -> closer.getState() == Thread.State.WAITING);
        } finally {
            release.complete(null);
        }
        closer.join();
        telling.join();

        closed.subscription().close();
        witness.hearsFrom(bus, "after");

        assertThat(closed.heard()).containsOnly("before");
    }

    @Test
    void anAddressOrANoteThatIsTooLongIsRefused() {
        Bus bus = open();

        assertThatThrownBy(() -> NoteListener.at(bus, "é".repeat(128))).hasMessageContaining("255 bytes");
        assertThatThrownBy(() -> bus.tell("x".repeat(256), new byte[0])).hasMessageContaining("255 bytes");
        assertThatThrownBy(() -> bus.tell("all", new byte[(1 << 20) + 1])).hasMessageContaining("1048577");
    }

    @Test
    void sitesNeverSeeEachOthersMessagesOrNotesHoweverAlikeTheirNames() {
        List<String> sites = List.of("a", "a.log", "a_log", "a.notes");
        List<Bus> buses = sites.stream().map(site -> open(site, KEEP_ALL)).toList();
        List<NoteListener> noteListeners =
                buses.stream().map(bus -> NoteListener.at(bus, "all")).toList();

        for (String round : List.of("first", "last")) {
            for (int i = 0; i < sites.size(); i++) {
                publish(buses.get(i), round + i);
                noteListeners.get(i).hearsFrom(buses.get(i), round + i);
            }
        }

        for (int i = 0; i < sites.size(); i++) {
            assertThat(reading(buses.get(i), Bookmark.START).textsOnceItHas("last" + i))
                    .containsExactly("first" + i, "last" + i);
            assertThat(noteListeners.get(i).heard()).containsOnly("first" + i, "last" + i);
        }
    }
}
