package io.meerkat.forwarder.sinks;

import io.meerkat.forwarder.history.CompositeHistory;
import io.meerkat.forwarder.store.ForwarderStore;
import io.meerkat.forwarder.store.StoredNotes;
import io.meerkat.messages.AlarmNotice;
import io.meerkat.messages.HistoryPosition;
import io.meerkat.messages.Message;
import io.meerkat.model.Digest;
import io.meerkat.model.event.CompositeEvent;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The alarms that are active at one sink's place in the history, for a sink that has to tell them again. Every replica
 * works them out from its own history, and keeps each raise as a note, since an alarm can outlast the history. It holds
 * nothing in memory that a restored store could contradict. Not thread-safe.
 */
final class StandingAlarms {
    private static final int READ_AT_ONCE = 200;

    /** An active alarm, and whether it is to be heard. */
    record Standing(CompositeEvent raise, AlarmNotice notice) {}

    private final ForwarderStore store;
    private final CompositeHistory history;
    private final String positionNote;
    private final String alarmPrefix;
    private final Deque<String> round = new ArrayDeque<>();
    private long nextRoundAt = Long.MIN_VALUE;
    private boolean hurried;

    StandingAlarms(ForwarderStore store, CompositeHistory history, String sinkKey) {
        this.store = store;
        this.history = history;
        this.positionNote = "standing " + sinkKey + " position";
        this.alarmPrefix = "standing " + sinkKey + " alarm ";
    }

    /**
     * Reads a little further towards the sink's place, and returns whether more is left. It begins at the start of the
     * history, so a new sink also learns of the alarms that are active already.
     */
    boolean follow(HistoryPosition passed) {
        return history.withStableNumbers(() -> {
            HistoryPosition from = position();
            HistoryPosition at = from;
            Map<String, byte[]> notes = new TreeMap<>();
            int left = READ_AT_ONCE;
            for (; left > 0 && history.compare(at, passed) < 0; left--) {
                CompositeHistory.ReadResult next = history.next(List.of(), at);
                if (next.found().isEmpty()) {
                    break;
                }
                note(next.found().get(0), notes);
                at = next.passed();
            }
            if (!at.equals(from)) {
                notes.put(positionNote, StoredNotes.encode(at));
                store.putNotes(notes);
            }
            return left == 0;
        });
    }

    /** Returns the event that raised the same alarm, or the event itself if that is not known. */
    CompositeEvent raiseOf(CompositeEvent event) {
        String alarm = event.alarmId();
        if (alarm == null || event.state() == CompositeEvent.State.RAISED) {
            return event;
        }
        return activeRaiseOf(event)
                .or(() -> history.find(alarm).map(Message.Composite::event))
                .orElse(event);
    }

    /** Returns the event that raised the same alarm, if that alarm is active. */
    Optional<CompositeEvent> activeRaiseOf(CompositeEvent event) {
        return stored(nameOf(event)).filter(alarm -> isOf(alarm, event)).map(Standing::raise);
    }

    /** Whether the same rule has an active alarm for the same key. */
    boolean hasAlarmLike(CompositeEvent event) {
        return store.note(nameOf(event)).isPresent();
    }

    /** Returns the raises that a sink with these rules may have shown. One more event may be on its way, so that counts too. */
    List<CompositeEvent> shown(List<String> rules) {
        Stream<CompositeEvent> next = history.next(rules, position()).found().stream()
                .filter(composite -> noticeOf(composite) == AlarmNotice.HEARD)
                .map(Message.Composite::event)
                .filter(event -> event.alarmId() != null)
                .map(this::raiseOf);
        Stream<CompositeEvent> standing = store.notes(alarmPrefix).values().stream()
                .map(note -> StoredNotes.decode(note, Standing.class))
                .filter(alarm -> alarm.notice() == AlarmNotice.HEARD)
                .map(Standing::raise)
                .filter(raise -> rules.isEmpty() || rules.contains(raise.rule()));
        return Stream.concat(standing, next).toList();
    }

    /**
     * Returns the next raise to tell again, if one is due. It gives none unless it has read exactly as far as the
     * sink, so no raise ever follows its own clear.
     *
     * @param rules those of the sink; all if empty
     */
    Optional<CompositeEvent> nextToRepeat(HistoryPosition passed, List<String> rules, Duration every, long now) {
        if ((round.isEmpty() && !hurried && now < nextRoundAt) || history.compare(position(), passed) != 0) {
            return Optional.empty();
        }
        if (round.isEmpty()) {
            round.addAll(store.notes(alarmPrefix).keySet());
            hurried = false;
        }
        nextRoundAt = now + every.toMillis();
        for (; !round.isEmpty(); round.remove()) {
            Optional<CompositeEvent> raise = stored(round.element())
                    .filter(alarm -> alarm.notice() == AlarmNotice.HEARD)
                    .map(Standing::raise)
                    .filter(event -> rules.isEmpty() || rules.contains(event.rule()));
            if (raise.isPresent()) {
                return raise;
            }
        }
        return Optional.empty();
    }

    /** Moves on from the raise that {@link #nextToRepeat} gave. */
    void repeated() {
        round.poll();
    }

    /** Gives up this round, since the target is away. */
    void startAgainAt(long elapsed) {
        round.clear();
        nextRoundAt = elapsed;
    }

    /** Whether sending this old event now would show an alarm that has cleared or is quiet, or hide one that stands. */
    boolean isOutdated(Message.Composite composite) {
        CompositeEvent event = composite.event();
        Standing active = stored(nameOf(event)).orElse(null);
        if (event.state() == CompositeEvent.State.CLEARED) {
            return active != null && !isOf(active, event);
        }
        return active == null
                ? event.alarmId() != null
                : !isOf(active, event) || active.notice() != noticeOf(composite);
    }

    /** Has the next round start at once, or as soon as the present one is over. */
    void hurry() {
        hurried = true;
    }

    void forget() {
        store.removeNote(positionNote);
        store.notes(alarmPrefix).keySet().forEach(store::removeNote);
    }

    private void note(Message.Composite composite, Map<String, byte[]> notes) {
        CompositeEvent event = composite.event();
        if (event.state() == CompositeEvent.State.RAISED) {
            notes.put(nameOf(event), StoredNotes.encode(new Standing(event, noticeOf(composite))));
        } else if (event.state() == CompositeEvent.State.REMINDER) {
            String name = nameOf(event);
            Optional.ofNullable(notes.get(name))
                    .map(note -> StoredNotes.decode(note, Standing.class))
                    .or(() -> stored(name))
                    .filter(alarm -> isOf(alarm, event))
                    .map(Standing::raise)
                    // A reminder stands in for a raise that had left the history before the sink began.
                    .or(() -> Optional.of(event).filter(unused -> composite.notice() == null))
                    .ifPresent(raise -> notes.put(name, StoredNotes.encode(new Standing(raise, noticeOf(composite)))));
        } else if (event.state() == CompositeEvent.State.CLEARED) {
            notes.remove(nameOf(event));
            store.removeNote(nameOf(event));
        }
    }

    private static AlarmNotice noticeOf(Message.Composite composite) {
        return Objects.requireNonNullElse(
                composite.notice(),
                composite.event().inhibitedBy() == null ? AlarmNotice.HEARD : AlarmNotice.INHIBITED);
    }

    private static boolean isOf(Standing alarm, CompositeEvent event) {
        return Objects.equals(alarm.raise().alarmId(), event.alarmId());
    }

    private HistoryPosition position() {
        return store.note(positionNote)
                .map(note -> StoredNotes.decode(note, HistoryPosition.class))
                .orElse(HistoryPosition.START);
    }

    private Optional<Standing> stored(String name) {
        return store.note(name).map(note -> StoredNotes.decode(note, Standing.class));
    }

    private String nameOf(CompositeEvent event) {
        return alarmPrefix + new Digest().add(event.rule()).add(event.key()).toId();
    }
}
