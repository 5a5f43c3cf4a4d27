package io.meerkat.forwarder.sinks;

import io.meerkat.forwarder.history.CompositeHistory;
import io.meerkat.forwarder.store.ForwarderStore;
import io.meerkat.messages.DeadLetter;
import io.meerkat.messages.Message;
import io.meerkat.model.event.CompositeEvent;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The dead letters of every sink, as reported in the stream of composite events. Each is stored with a copy of its composite
 * event, so that it outlasts the history without holding retention back. The letters, without those copies, are also kept in
 * memory, because each delivery consults them. Sinks are named by their keys in {@link SinkStates}. Thread-safe.
 */
final class DeadLetters {
    /** A sink that has this many stops and waits instead, since by then the fault is unlikely to be in its composite events. */
    static final int MOST = 1_000;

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
        store.deadLetters().forEach(letter -> remember(stored, letter));
        bySink = stored;
    }

    List<DeadLetter> of(String sink) {
        return byId(sink).values().stream().sorted(OLDEST_FIRST).toList();
    }

    int count(String sink) {
        return byId(sink).size();
    }

    /** Returns the oldest letter that is to be sent again, other than those whose ids are in {@code done}. */
    Optional<DeadLetter> nextToResend(String sink, Map<String, ?> done) {
        return byId(sink).values().stream()
                .filter(letter -> letter.phase() == DeadLetter.Phase.RESENDING)
                .filter(letter -> !done.containsKey(letter.mark().id()))
                .min(OLDEST_FIRST);
    }

    /** The result is empty only if this replica never had the composite event. */
    Optional<CompositeEvent> eventOf(DeadLetter letter) {
        return compositeOf(letter).map(Message.Composite::event);
    }

    /** Whether this update or a later one has been applied. An update of a letter that has been removed counts as applied. */
    boolean hasHeard(DeadLetter update) {
        return find(update).map(known -> !update.supersedes(known)).orElse(update.turn() > 0);
    }

    /** Applying an update twice is harmless. One that comes very late can bring a removed letter back, but never loses one. */
    void apply(DeadLetter update) {
        Optional<DeadLetter> known = find(update);
        if (known.isPresent() && !update.supersedes(known.get())) {
            return;
        }
        if (update.phase() == DeadLetter.Phase.GONE) {
            known.ifPresent(this::remove);
            return;
        }
        store.putDeadLetter(update, compositeOf(update).orElse(null));
        remember(bySink, update);
    }

    void removeAll(String sink) {
        of(sink).forEach(this::remove);
        bySink.remove(sink);
    }

    static String sinkOf(DeadLetter letter) {
        return SinkStates.keyOf(letter.sink(), letter.incarnation());
    }

    private void remove(DeadLetter letter) {
        store.removeDeadLetter(letter);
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

    Optional<Message.Composite> compositeOf(DeadLetter letter) {
        return store.copyOf(letter).or(() -> history.find(letter.mark().id()));
    }
}
