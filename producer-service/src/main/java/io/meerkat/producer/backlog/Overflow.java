package io.meerkat.producer.backlog;

import static java.util.Objects.requireNonNull;

import io.meerkat.messages.execution.Cause;
import io.meerkat.model.event.CompositeEvent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The FINALs that wait in the journal alone, because memory has no room for them. Each rule has a queue of its own there,
 * so a rule keeps its order and holds up no other. Not thread-safe.
 */
public final class Overflow {
    /** A FINAL, and its number among all that were ever parked. */
    public record Parked(long number, Arrival arrival) {}

    /**
     * Where one rule's FINALs are.
     *
     * @param offset no record of the journal before this one has any that still waits
     * @param admitted the number of the last one that was taken into memory
     * @param executions how many those that wait ask for
     */
    public record Queue(String rule, long offset, long admitted, long last, long executions) {
        Queue after(BacklogJournal.Unparked read) {
            return new Queue(
                    rule,
                    read.offset(),
                    read.finals().get(read.finals().size() - 1).number(),
                    last,
                    executions);
        }

        Queue from(long other) {
            return new Queue(rule, other, admitted, last, executions);
        }
    }

    /** The numbers of the last FINAL, and of the last clear or else 0, that were parked for a lane. */
    record Mark(String rule, String lane, long last, long lastClear) {}

    private final Map<String, Queue> queues = new LinkedHashMap<>();
    private final Map<String, Map<String, Mark>> marks = new HashMap<>();
    private final Map<String, Queue> unsavedQueues = new LinkedHashMap<>();
    private final List<Mark> unsavedMarks = new ArrayList<>();
    private List<Parked> unsaved = new ArrayList<>();

    public boolean has(String rule) {
        return queues.containsKey(rule);
    }

    public List<Queue> queues() {
        return List.copyOf(queues.values());
    }

    public long executions() {
        return queues.values().stream().mapToLong(Queue::executions).sum();
    }

    /** {@code journalEnd} is where the journal ends at present. */
    public void park(Parked parked, long journalEnd) {
        Cause cause = parked.arrival().cause();
        Queue queue = queues.getOrDefault(cause.rule(), new Queue(cause.rule(), journalEnd, parked.number() - 1, 0, 0));
        change(new Queue(
                queue.rule(),
                queue.offset(),
                queue.admitted(),
                parked.number(),
                queue.executions() + parked.arrival().actions().size()));
        unsaved.add(parked);
        Mark before = markOf(cause);
        var mark = new Mark(
                cause.rule(),
                before.lane(),
                parked.number(),
                cause.state() == CompositeEvent.State.CLEARED ? parked.number() : before.lastClear());
        put(mark);
        unsavedMarks.add(mark);
    }

    /** Whether a FINAL of the same rule and key is parked. */
    public boolean hasLaneOf(Cause cause) {
        Queue queue = queues.get(cause.rule());
        return queue != null && markOf(cause).last() > queue.admitted();
    }

    /** Whether a clear of the same key is parked behind it. */
    public boolean isClearedLater(Parked parked) {
        return markOf(parked.arrival().cause()).lastClear() > parked.number();
    }

    /** A rule's FINALs up to this number have left its queue. The rest are in the record at the offset, or later. */
    public void admitted(String rule, long number, long executions, long offset) {
        Queue queue = requireNonNull(queues.get(rule));
        change(new Queue(rule, offset, number, queue.last(), queue.executions() - executions));
    }

    /** For a state that has come from a peer, whose FINALs were written to this journal from that offset on. */
    void moveTo(long offset) {
        queues.replaceAll((rule, queue) -> queue.from(offset));
    }

    boolean hasUnsaved() {
        return !unsavedQueues.isEmpty();
    }

    /** Returns the FINALs themselves, which go beside the change so that a replay need not read them. */
    List<Parked> writeUnsaved(JournalCommit change) {
        change.queues.addAll(unsavedQueues.values());
        change.marks.addAll(unsavedMarks);
        unsavedQueues.clear();
        unsavedMarks.clear();
        List<Parked> parked = unsaved;
        unsaved = new ArrayList<>();
        return parked;
    }

    void writeAll(JournalCommit change) {
        change.queues.addAll(queues.values());
        marks.values().forEach(ofRule -> change.marks.addAll(ofRule.values()));
    }

    void apply(JournalCommit change) {
        change.marks.forEach(this::put);
        change.queues.forEach(this::put);
    }

    private void change(Queue queue) {
        put(queue);
        unsavedQueues.put(queue.rule(), queue);
    }

    private void put(Queue queue) {
        if (queue.admitted() < queue.last()) {
            queues.put(queue.rule(), queue);
        } else {
            queues.remove(queue.rule());
            marks.remove(queue.rule());
        }
    }

    private void put(Mark mark) {
        marks.computeIfAbsent(mark.rule(), unused -> new HashMap<>()).put(mark.lane(), mark);
    }

    private Mark markOf(Cause cause) {
        String lane = cause.lane();
        return marks.getOrDefault(cause.rule(), Map.of()).getOrDefault(lane, new Mark(cause.rule(), lane, 0, 0));
    }
}
