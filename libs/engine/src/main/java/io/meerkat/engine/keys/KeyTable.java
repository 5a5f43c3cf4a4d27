package io.meerkat.engine.keys;

import static java.util.Objects.requireNonNull;

import io.meerkat.engine.budget.SizeEstimates;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Gives each key of one {@code per} a small number, for as long as some {@link KeyColumn} has an entry for it. The numbers
 * differ after a restore, so no decision may depend on them.
 */
public final class KeyTable {
    public static final int NONE = -1;

    /** The size of a key's share of the arrays, which are on average half empty. */
    private static final int KEY_BYTES = 24;

    private @Nullable String[] ids = new String[8];

    /** How many columns have an entry for each key. For a number that is free, it holds the next free number. */
    private int[] users = new int[8];

    /**
     * A hash table with linear probing, at most half full. A slot holds a key's number plus one, or 0 if it is empty.
     */
    private int[] slots = new int[16];

    private int nextNumber;
    private int free = NONE;

    /** Returns the key's number, or {@link #NONE}. */
    public int find(String id) {
        return slots[slotOf(id)] - 1;
    }

    /** Returns the key's size in this table, divided among the columns that use it. */
    public long bytes(int number) {
        return (KEY_BYTES + SizeEstimates.ofText(ids[number])) / users[number];
    }

    String id(int number) {
        return requireNonNull(ids[number]);
    }

    int acquire(String id) {
        int number = find(id);
        if (number == NONE) {
            number = takeNumber();
            ids[number] = id;
            users[number] = 0;
            slots[slotOf(id)] = number + 1;
        }
        users[number]++;
        return number;
    }

    void release(int number) {
        if (--users[number] > 0) {
            return;
        }
        int mask = slots.length - 1;
        int hole = slotOf(id(number));
        // Entries that probing pushed past the hole move back into it, or a search would stop before reaching them.
        for (int at = (hole + 1) & mask; slots[at] != 0; at = (at + 1) & mask) {
            if (((at - homeSlot(id(slots[at] - 1))) & mask) >= ((at - hole) & mask)) {
                slots[hole] = slots[at];
                hole = at;
            }
        }
        slots[hole] = 0;
        ids[number] = null;
        users[number] = free;
        free = number;
    }

    private int takeNumber() {
        if (free != NONE) {
            int number = free;
            free = users[number];
            return number;
        }
        if (nextNumber == ids.length) {
            ids = Arrays.copyOf(ids, 2 * nextNumber);
            users = Arrays.copyOf(users, 2 * nextNumber);
            slots = new int[4 * nextNumber];
            for (int number = 0; number < nextNumber; number++) {
                slots[slotOf(id(number))] = number + 1;
            }
        }
        return nextNumber++;
    }

    private int slotOf(String id) {
        int at = homeSlot(id);
        while (slots[at] != 0 && !id.equals(ids[slots[at] - 1])) {
            at = (at + 1) & (slots.length - 1);
        }
        return at;
    }

    /**
     * Returns the slot where probing starts. Numbered names have neighbouring hashes, which Fibonacci hashing spreads
     * evenly.
     */
    private int homeSlot(String id) {
        return (id.hashCode() * 0x9E3779B9) >>> (Integer.numberOfLeadingZeros(slots.length) + 1);
    }
}
