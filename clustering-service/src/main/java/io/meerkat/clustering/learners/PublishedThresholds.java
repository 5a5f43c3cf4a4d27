package io.meerkat.clustering.learners;

import io.meerkat.learning.ThresholdBook;
import io.meerkat.learning.ThresholdVersion;
import io.meerkat.messages.LogRecord.Thresholds;
import io.meerkat.messages.LogRecord.Thresholds.Entry;
import io.meerkat.replication.following.Publisher;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Compares one model's thresholds with those that the deciders have been given through the log. A threshold is "owed"
 * from the time it changes until it is read back from the log, whichever replica sent it. So every replica knows what
 * is owed, and a new or restarted lease holder sends just what is missing.
 */
final class PublishedThresholds {
    private final ThresholdBook book;
    private final Map<Slot, Map<String, Double>> told = new LinkedHashMap<>();

    /** The owed thresholds, oldest first, each with a serial number that {@link #owesSince} compares. */
    private final Map<Slot, Long> owed = new LinkedHashMap<>();

    private boolean allOwed;
    private long debts;

    private record Slot(String key, String context) {
        static Slot of(Entry entry) {
            return new Slot(entry.key(), entry.context());
        }

        static Slot of(ThresholdVersion version) {
            return new Slot(version.key(), version.context());
        }
    }

    /** The stored form. */
    record Saved(List<Entry> told, List<Entry> owed, boolean allOwed) {}

    PublishedThresholds(ThresholdBook book) {
        this.book = book;
    }

    void changed(List<ThresholdVersion> versions) {
        versions.forEach(version -> owe(Slot.of(version)));
    }

    /** Owes a complete set, which leaves the deciders with the book's thresholds and no others. */
    void oweAll() {
        allOwed = true;
    }

    /** Takes a record of the model's current revision from the log. One that landed after a newer one is owed again. */
    void read(Thresholds record) {
        if (record.complete()) {
            told.clear();
            allOwed = false;
        }
        for (Entry entry : record.entries()) {
            Slot slot = Slot.of(entry);
            if (entry.values().isEmpty()) {
                told.remove(slot);
            } else {
                told.put(slot, entry.values());
            }
            if (!differs(slot)) {
                owed.remove(slot);
            } else if (book.current(slot.key(), slot.context()).isPresent()) {
                // Only thresholds that this replica has are sent again. One that started from a shortened log may lack
                // the others, and must not wipe them.
                owe(slot);
            }
        }
        if (record.complete()) {
            owed.keySet().removeIf(slot -> !differs(slot));
            book.current().stream().map(Slot::of).filter(this::differs).forEach(this::owe);
        }
    }

    boolean owes() {
        return owesSince(Long.MAX_VALUE);
    }

    /** A mark for {@link #owesSince}. */
    long mark() {
        return debts;
    }

    /** Whether anything that was owed at the mark still is. */
    boolean owesSince(long mark) {
        return allOwed || (!owed.isEmpty() && owed.values().iterator().next() <= mark);
    }

    /** The records that would publish all that is owed. They are split only if they are too large for one message. */
    PendingThresholds due(String model, String revision) {
        List<Slot> slots = allOwed ? book.current().stream().map(Slot::of).toList() : List.copyOf(owed.keySet());
        List<Entry> entries = slots.stream()
                .map(slot -> new Entry(slot.key(), slot.context(), booked(slot)))
                .toList();
        List<Thresholds> records = new ArrayList<>();
        for (List<Entry> chunk : Chunks.of(entries, Publisher.MAX_MESSAGE_BYTES / 2)) {
            records.add(new Thresholds(model, revision, allOwed && records.isEmpty(), chunk));
        }
        if (allOwed && records.isEmpty()) {
            records.add(new Thresholds(model, revision, true, List.of()));
        }
        return new PendingThresholds(
                records,
                slots.stream()
                        .flatMap(slot -> book.current(slot.key(), slot.context()).stream())
                        .toList());
    }

    /** What the deciders use; empty if they have nothing. */
    Map<String, Double> told(String key, String context) {
        return told.getOrDefault(new Slot(key, context), Map.of());
    }

    Saved save() {
        return new Saved(entries(told.keySet(), told), entries(owed.keySet(), Map.of()), allOwed);
    }

    void restore(Saved saved) {
        saved.told().forEach(entry -> told.put(Slot.of(entry), entry.values()));
        saved.owed().forEach(entry -> owed.put(Slot.of(entry), 0L));
        allOwed = saved.allOwed();
    }

    private void owe(Slot slot) {
        owed.putIfAbsent(slot, ++debts);
    }

    private Map<String, Double> booked(Slot slot) {
        return book.current(slot.key(), slot.context())
                .map(ThresholdVersion::thresholds)
                .orElse(Map.of());
    }

    private boolean differs(Slot slot) {
        return !booked(slot).equals(told(slot.key(), slot.context()));
    }

    private static List<Entry> entries(Collection<Slot> slots, Map<Slot, Map<String, Double>> values) {
        return slots.stream()
                .map(slot -> new Entry(slot.key(), slot.context(), values.getOrDefault(slot, Map.of())))
                .toList();
    }
}
