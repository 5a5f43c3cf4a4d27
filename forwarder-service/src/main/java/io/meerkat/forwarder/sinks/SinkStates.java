package io.meerkat.forwarder.sinks;

import io.meerkat.forwarder.history.CompositeHistory;
import io.meerkat.forwarder.store.ForwarderStore;
import io.meerkat.forwarder.store.StoredNotes;
import io.meerkat.host.Host;
import io.meerkat.messages.DeadLetter;
import io.meerkat.messages.SinkMessage;
import io.meerkat.messages.SinkState;
import io.meerkat.messages.catalog.Registered;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.stream.Collectors;

/**
 * The position and failures of every sink, as the stream of composite events has reported them. The definitions come
 * through another stream, so this can hold sinks that are not defined here yet, or any more. Thread-safe, and reading
 * never waits.
 */
public final class SinkStates {
    private static final String PREFIX = "sink ";

    private final ForwarderStore store;
    private final CompositeHistory history;
    private final DeadLetters letters;
    private final Set<String> toRestate = new ConcurrentSkipListSet<>();
    private volatile Map<String, SinkState> states = Map.of();

    public SinkStates(ForwarderStore store, CompositeHistory history) {
        this.store = store;
        this.history = history;
        this.letters = new DeadLetters(store, history);
        load();
    }

    static String keyOf(String name, String incarnation) {
        return PREFIX + name + " " + incarnation;
    }

    static String keyOf(SinkState state) {
        return keyOf(state.name(), state.incarnation());
    }

    static String keyOf(Registered entry) {
        return keyOf(entry.definition().name(), entry.incarnation());
    }

    /** Starts afresh from what the store has. */
    public void load() {
        Map<String, SinkState> stored = new TreeMap<>();
        store.notes(PREFIX).forEach((key, note) -> stored.put(key, StoredNotes.decode(note, SinkState.class)));
        letters.load();
        synchronized (this) {
            states = stored;
        }
    }

    /** Only the follower calls this. Doing it twice is harmless. */
    public void apply(SinkMessage message) {
        if (message instanceof SinkMessage.Defined defined) {
            put(List.of(define(defined)));
        } else if (message instanceof SinkMessage.Progress progress) {
            // The letters come first, as retention may take their composite events once the sink has moved on.
            Set<String> told = progress.sinks().stream().map(SinkStates::keyOf).collect(Collectors.toSet());
            for (DeadLetter letter : progress.letters()) {
                if (told.contains(DeadLetters.sinkOf(letter)) || states.containsKey(DeadLetters.sinkOf(letter))) {
                    letters.apply(letter);
                }
            }
            put(progress.sinks().stream().map(this::merge).toList());
        }
    }

    /** Marks every sink's state for publishing again, since the stream may have lost it. */
    public void restateAll() {
        toRestate.addAll(states.keySet());
    }

    /** Returns the states that are marked for publishing again, and clears the marks. */
    List<SinkState> takeRestatements() {
        List<SinkState> taken = new ArrayList<>();
        for (String key : List.copyOf(toRestate)) {
            toRestate.remove(key);
            find(key).ifPresent(taken::add);
        }
        return taken;
    }

    StandingAlarms standingAlarms(String key) {
        return new StandingAlarms(store, history, key);
    }

    Withdrawals withdrawals(Host host, Duration pause) {
        return new Withdrawals(store, this::standingAlarms, host, pause);
    }

    DeadLetters letters() {
        return letters;
    }

    Optional<SinkState> find(String key) {
        return Optional.ofNullable(states.get(key));
    }

    Collection<SinkState> all() {
        return states.values();
    }

    synchronized void remove(String key) {
        letters.removeAll(key);
        standingAlarms(key).forget();
        store.removeNote(key);
        Map<String, SinkState> rest = new TreeMap<>(states);
        rest.remove(key);
        states = rest;
    }

    private SinkState define(SinkMessage.Defined defined) {
        String key = keyOf(defined.name(), defined.incarnation());
        SinkState known = states.get(key);
        if (known == null) {
            return SinkState.starting(defined, Objects.requireNonNullElse(defined.after(), history.end()));
        }
        if (!known.origin().equals(defined.id())) {
            // The sender may have missed the sink's earlier start, and would then skip composite events. So it is told
            // of that start.
            toRestate.add(key);
        }
        return known.knowing(defined.source());
    }

    /** A sink only moves forward, except that of two starts the one that is further back wins, so nothing is skipped. */
    private SinkState merge(SinkState told) {
        SinkState known = states.get(keyOf(told));
        if (known == null) {
            return told;
        }
        int order = history.compare(told.passed(), known.passed());
        int origins = told.origin().compareTo(known.origin());
        boolean wins = origins == 0 ? order >= 0 : order < 0 || (order == 0 && origins < 0);
        if (!wins && origins != 0) {
            toRestate.add(keyOf(known));
        }
        return wins ? told.knowing(known.source()) : known.knowing(told.source());
    }

    private synchronized void put(List<SinkState> now) {
        Map<String, SinkState> next = new TreeMap<>(states);
        Map<String, byte[]> notes = new TreeMap<>();
        for (SinkState state : now) {
            if (!state.equals(next.put(keyOf(state), state))) {
                notes.put(keyOf(state), StoredNotes.encode(state));
            }
        }
        if (!notes.isEmpty()) {
            store.putNotes(notes);
            states = next;
        }
    }
}
