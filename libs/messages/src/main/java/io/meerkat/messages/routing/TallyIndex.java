package io.meerkat.messages.routing;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * Says in which tally an alarm is counted, by a fingerprint of its route and subject. It is a hash table with linear
 * probing, since a {@code HashMap} would take four times the memory. It notes each change. Not thread-safe.
 */
final class TallyIndex {

    /** In place of a tally's number. */
    static final int NONE = 0;

    private static final int FIRST_SLOTS = 16;

    /**
     * Changes, as they are stored.
     *
     * @param entries pairs of a fingerprint and its value, which is 0 for one that was removed
     * @param moves what was then given to {@link #move}
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Changes(long[] entries, Map<Integer, Integer> moves) {}

    private final List<Changes> unsaved = new ArrayList<>();
    private LongStream.Builder unsavedEntries = LongStream.builder();
    private long[] fingerprints = new long[FIRST_SLOTS];

    /** The hash of the alarm's id in the high half, and its tally in the low one. An empty slot has 0. */
    private long[] values = new long[FIRST_SLOTS];

    private int size;

    int size() {
        return size;
    }

    int tallyOf(long fingerprint) {
        return (int) values[slotOf(fingerprint)];
    }

    boolean isAlarm(long fingerprint, String alarmId) {
        return (int) (values[slotOf(fingerprint)] >> Integer.SIZE) == alarmId.hashCode();
    }

    void put(long fingerprint, String alarmId, int tally) {
        change(fingerprint, withTally((long) alarmId.hashCode() << Integer.SIZE, tally));
    }

    /** Has the same alarm counted in another tally, or in none. */
    void reassign(long fingerprint, int tally) {
        change(fingerprint, withTally(values[slotOf(fingerprint)], tally));
    }

    /** Moves all the alarms of some tallies into others, or into none, in one pass. No tally may both give and take. */
    void move(Map<Integer, Integer> moves) {
        unsaved.add(new Changes(takeUnsavedEntries(), Map.copyOf(moves)));
        applyMoves(moves);
    }

    List<Changes> takeUnsaved() {
        List<Changes> taken = new ArrayList<>(unsaved);
        long[] last = takeUnsavedEntries();
        if (last.length > 0) {
            taken.add(new Changes(last, Map.of()));
        }
        unsaved.clear();
        return taken;
    }

    /** All of it, in parts of at most so many alarms. */
    List<Changes> all(int atMost) {
        long[] sorted = new long[size];
        for (int slot = 0, next = 0; slot < values.length; slot++) {
            if (values[slot] != 0) {
                sorted[next++] = fingerprints[slot];
            }
        }
        // In the order of their slots, they would pile up in one corner of a table that is still growing.
        Arrays.sort(sorted);
        List<Changes> parts = new ArrayList<>();
        for (int from = 0; from < size; from += atMost) {
            long[] entries = new long[2 * Math.min(atMost, size - from)];
            for (int i = 0; i < entries.length; i += 2) {
                entries[i] = sorted[from + i / 2];
                entries[i + 1] = values[slotOf(entries[i])];
            }
            parts.add(new Changes(entries, Map.of()));
        }
        return parts;
    }

    void restore(Changes changes) {
        for (int i = 0; i < changes.entries().length; i += 2) {
            set(changes.entries()[i], changes.entries()[i + 1]);
        }
        if (!changes.moves().isEmpty()) {
            applyMoves(changes.moves());
        }
    }

    private static long withTally(long value, int tally) {
        return tally == NONE ? 0 : (value & 0xFFFF_FFFF_0000_0000L) | Integer.toUnsignedLong(tally);
    }

    private long[] takeUnsavedEntries() {
        long[] taken = unsavedEntries.build().toArray();
        unsavedEntries = LongStream.builder();
        return taken;
    }

    private void change(long fingerprint, long value) {
        unsavedEntries.add(fingerprint).add(value);
        set(fingerprint, value);
    }

    private void set(long fingerprint, long value) {
        int slot = slotOf(fingerprint);
        if (value != 0) {
            size += values[slot] == 0 ? 1 : 0;
            fingerprints[slot] = fingerprint;
            values[slot] = value;
        } else if (values[slot] != 0) {
            vacate(slot);
        }
        if (size > values.length / 5 * 4) {
            resize(2 * values.length);
        }
    }

    private void applyMoves(Map<Integer, Integer> moves) {
        for (int slot = 0; slot < values.length; ) {
            Integer target = values[slot] == 0 ? null : moves.get((int) values[slot]);
            if (target == null) {
                slot++;
            } else if (target == NONE) {
                // Another entry may take its place, so the slot is looked at again.
                vacate(slot);
            } else {
                values[slot] = withTally(values[slot], target);
                slot++;
            }
        }
        if (size == 0) {
            resize(FIRST_SLOTS);
        }
    }

    /** The slot that has the fingerprint, or the empty one where it would go. */
    private int slotOf(long fingerprint) {
        int mask = values.length - 1;
        int slot = (int) fingerprint & mask;
        while (values[slot] != 0 && fingerprints[slot] != fingerprint) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }

    /** Closes the gap with later entries, so that no search stops short at it. */
    private void vacate(int slot) {
        int mask = values.length - 1;
        int gap = slot;
        for (int next = (gap + 1) & mask; values[next] != 0; next = (next + 1) & mask) {
            if (((next - (int) fingerprints[next]) & mask) >= ((next - gap) & mask)) {
                fingerprints[gap] = fingerprints[next];
                values[gap] = values[next];
                gap = next;
            }
        }
        values[gap] = 0;
        size--;
    }

    private void resize(int slots) {
        long[] oldFingerprints = fingerprints;
        long[] oldValues = values;
        fingerprints = new long[slots];
        values = new long[slots];
        for (int old = 0; old < oldValues.length; old++) {
            if (oldValues[old] != 0) {
                int slot = slotOf(oldFingerprints[old]);
                fingerprints[slot] = oldFingerprints[old];
                values[slot] = oldValues[old];
            }
        }
    }
}
