package io.meerkat.clustering.learners;

import io.meerkat.learning.Fit;
import io.meerkat.model.message.LogRecord.Thresholds;
import io.meerkat.model.message.LogRecord.Thresholds.Entry;
import io.meerkat.support.messaging.Publisher;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * One model's thresholds as learned, and as the log has told them to the deciders. A threshold is owed from its fit until
 * it is read back from the log. So one that a crash kept from being published is still owed after the replay, and one
 * that was published is not.
 */
final class Ledger {
    private final Map<Slot, Map<String, Double>> learned = new LinkedHashMap<>();
    private final Map<Slot, Map<String, Double>> told = new LinkedHashMap<>();
    private final Set<Slot> owed = new LinkedHashSet<>();
    private boolean allOwed;

    private record Slot(String key, String context) {
        static Slot of(Entry entry) {
            return new Slot(entry.key(), entry.context());
        }
    }

    /** The stored form. What was learned is stored with the fits. */
    record Saved(List<Entry> told, List<Entry> owed, boolean allOwed) {}

    void fitted(List<Fit> fits) {
        for (Fit fit : fits) {
            Slot slot = new Slot(fit.key(), fit.context());
            set(learned, slot, fit.inForce());
            if (fit.changed() || differs(slot)) {
                owed.add(slot);
            }
        }
    }

    /** Owes a complete set, made of these fits' thresholds and no others. */
    void oweAll(List<Fit> fits) {
        learned.clear();
        fitted(fits);
        allOwed = true;
    }

    /** Takes a record of the model's current revision from the log. */
    void read(Thresholds record) {
        if (record.complete()) {
            told.clear();
        }
        record.entries().forEach(entry -> set(told, Slot.of(entry), entry.values()));
        if (record.complete()) {
            allOwed = false;
            owed.addAll(learned.keySet());
            owed.addAll(told.keySet());
            owed.removeIf(slot -> !differs(slot));
        } else {
            record.entries().stream()
                    .map(Slot::of)
                    .filter(slot -> !differs(slot))
                    .forEach(owed::remove);
        }
    }

    /** Owes again whatever a record that this process sent has left wrong, by landing after a newer one. */
    void audit(Thresholds sent) {
        sent.entries().stream().map(Slot::of).filter(this::differs).forEach(owed::add);
    }

    boolean owes() {
        return allOwed || !owed.isEmpty();
    }

    /** The records that would settle what is owed. Only a complete set too large for one message is divided. */
    List<Thresholds> due(String model, String revision) {
        List<Thresholds> records = new ArrayList<>();
        List<Entry> entries = entries(allOwed ? learned.keySet() : owed, learned);
        for (List<Entry> chunk : Chunks.of(entries, Publisher.MAX_MESSAGE_BYTES / 2)) {
            records.add(new Thresholds(model, revision, allOwed && records.isEmpty(), chunk));
        }
        return allOwed && records.isEmpty() ? List.of(new Thresholds(model, revision, true, List.of())) : records;
    }

    /** What the deciders use; empty if they have nothing. */
    Map<String, Double> told(String key, String context) {
        return told.getOrDefault(new Slot(key, context), Map.of());
    }

    Saved save() {
        return new Saved(entries(told.keySet(), told), entries(owed, Map.of()), allOwed);
    }

    void restore(Saved saved, List<Fit> fits) {
        fits.forEach(fit -> set(learned, new Slot(fit.key(), fit.context()), fit.inForce()));
        saved.told().forEach(entry -> set(told, Slot.of(entry), entry.values()));
        saved.owed().forEach(entry -> owed.add(Slot.of(entry)));
        allOwed = saved.allOwed();
    }

    private boolean differs(Slot slot) {
        return !learned.getOrDefault(slot, Map.of()).equals(told.getOrDefault(slot, Map.of()));
    }

    private static List<Entry> entries(Collection<Slot> slots, Map<Slot, Map<String, Double>> values) {
        return slots.stream()
                .map(slot -> new Entry(slot.key(), slot.context(), values.getOrDefault(slot, Map.of())))
                .toList();
    }

    private static void set(Map<Slot, Map<String, Double>> thresholds, Slot slot, Map<String, Double> values) {
        if (values.isEmpty()) {
            thresholds.remove(slot);
        } else {
            thresholds.put(slot, values);
        }
    }
}
