package io.meerkat.forwarder.sinks;

import io.meerkat.forwarder.history.CompositeHistory;
import io.meerkat.forwarder.store.ForwarderStore;
import io.meerkat.forwarder.store.StoredNotes;
import io.meerkat.messages.DeadLetter;
import io.meerkat.messages.Message;
import io.meerkat.model.event.CompositeEvent;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Every sink's dead letters, as the stream has told them. Each has a copy of its composite event, so that it outlasts
 * history without holding that back. Sinks are named by their keys in the {@link SinkStates}. Thread-safe.
 */
final class DeadLetters {
    /** A sink with this many waits instead, since by then the fault is hardly in its composite events. */
    static final int MOST = 1_000;

    private static final String LETTER = "letter ";
    private static final String COPY = "copy ";
    private static final Comparator<DeadLetter> OLDEST_FIRST = Comparator.comparing(
                    (DeadLetter letter) -> letter.mark().position())
            .thenComparing(letter -> letter.mark().id());

    private final ForwarderStore store;
    private final CompositeHistory history;
    private volatile Map<String, Map<String, DeadLetter>> bySink = new ConcurrentHashMap<>();

    DeadLetters(ForwarderStore store, CompositeHistory history) {
        this.store = store;
        this.history = history;
    }

    void load() {
        Map<String, Map<String, DeadLetter>> stored = new ConcurrentHashMap<>();
        store.notes(LETTER).values().forEach(note -> remember(stored, StoredNotes.decode(note, DeadLetter.class)));
        bySink = stored;
    }

    List<DeadLetter> of(String sink) {
        return byId(sink).values().stream().sorted(OLDEST_FIRST).toList();
    }

    int count(String sink) {
        return byId(sink).size();
    }

    /** The oldest that is to be sent again, other than those with these ids. */
    Optional<DeadLetter> nextToResend(String sink, Map<String, ?> done) {
        return byId(sink).values().stream()
                .filter(letter -> letter.phase() == DeadLetter.Phase.RESENDING)
                .filter(letter -> !done.containsKey(letter.mark().id()))
                .min(OLDEST_FIRST);
    }

    /** Empty only if this replica never had it. */
    Optional<CompositeEvent> eventOf(DeadLetter letter) {
        return store.note(COPY + nameOf(letter))
                .map(note -> StoredNotes.decode(note, Message.Composite.class))
                .or(() -> history.find(letter.mark().id()))
                .map(Message.Composite::event);
    }

    /** Whether the stream has told this or something later. Nothing is kept of one that has gone. */
    boolean hasHeard(DeadLetter word) {
        return find(word).map(known -> !word.supersedes(known)).orElse(word.turn() > 0);
    }

    /** Doing it twice is harmless. A word that comes very late can bring back one that has gone, and never loses one. */
    void apply(DeadLetter told) {
        Optional<DeadLetter> known = find(told);
        if (known.isPresent() && !told.supersedes(known.get())) {
            return;
        }
        if (told.phase() == DeadLetter.Phase.GONE) {
            known.ifPresent(this::remove);
            return;
        }
        Map<String, byte[]> notes = new HashMap<>(Map.of(LETTER + nameOf(told), StoredNotes.encode(told)));
        if (known.isEmpty()) {
            history.find(told.mark().id()).ifPresent(copy -> notes.put(COPY + nameOf(told), StoredNotes.encode(copy)));
        }
        store.putNotes(notes);
        remember(bySink, told);
    }

    void removeAll(String sink) {
        of(sink).forEach(this::remove);
        bySink.remove(sink);
    }

    static String sinkOf(DeadLetter letter) {
        return SinkStates.keyOf(letter.sink(), letter.incarnation());
    }

    private void remove(DeadLetter letter) {
        store.removeNote(COPY + nameOf(letter));
        store.removeNote(LETTER + nameOf(letter));
        Optional.ofNullable(bySink.get(sinkOf(letter)))
                .ifPresent(letters -> letters.remove(letter.mark().id()));
    }

    private Optional<DeadLetter> find(DeadLetter like) {
        return Optional.ofNullable(byId(sinkOf(like)).get(like.mark().id()));
    }

    private Map<String, DeadLetter> byId(String sink) {
        return bySink.getOrDefault(sink, Map.of());
    }

    private static void remember(Map<String, Map<String, DeadLetter>> all, DeadLetter letter) {
        all.computeIfAbsent(sinkOf(letter), sink -> new ConcurrentHashMap<>())
                .put(letter.mark().id(), letter);
    }

    private static String nameOf(DeadLetter letter) {
        return sinkOf(letter) + " " + letter.mark().id();
    }
}
