package io.meerkat.model.event;

/**
 * A set of well-distributed hashes with their times of arrival, oldest first. It uses primitive arrays, and takes 32
 * bytes for each entry that it has room for.
 */
final class Fingerprints {
    private static final int SMALLEST = 16;

    /** A ring, in order of arrival. */
    private long[] hashes = new long[SMALLEST];

    private long[] times = new long[SMALLEST];
    private int head;
    private int size;

    /** The same hashes under linear probing, with 0 for a free place. */
    private long[] table = new long[2 * SMALLEST];

    int size() {
        return size;
    }

    /** Index 0 is the oldest. */
    long hash(int index) {
        return hashes[(head + index) & (hashes.length - 1)];
    }

    long time(int index) {
        return times[(head + index) & (times.length - 1)];
    }

    /** Returns false if it was there already. */
    boolean add(long fingerprint, long time) {
        long hash = fingerprint == 0 ? 1 : fingerprint;
        if (table[slotOf(hash)] == hash) {
            return false;
        }
        if (size == hashes.length) {
            resize(size * 2);
        }
        int tail = (head + size++) & (hashes.length - 1);
        hashes[tail] = hash;
        times[tail] = time;
        table[slotOf(hash)] = hash;
        return true;
    }

    void removeOldest() {
        int mask = table.length - 1;
        int hole = slotOf(hashes[head]);
        // Entries that probed past the freed slot move back into it. Otherwise a search for them would stop at the gap.
        for (int at = (hole + 1) & mask; table[at] != 0; at = (at + 1) & mask) {
            if (((at - (int) table[at]) & mask) >= ((at - hole) & mask)) {
                table[hole] = table[at];
                hole = at;
            }
        }
        table[hole] = 0;
        head = (head + 1) & (hashes.length - 1);
        if (--size * 4 < hashes.length && hashes.length > SMALLEST) {
            resize(hashes.length / 2);
        }
    }

    private int slotOf(long hash) {
        int at = (int) hash & (table.length - 1);
        while (table[at] != 0 && table[at] != hash) {
            at = (at + 1) & (table.length - 1);
        }
        return at;
    }

    private void resize(int capacity) {
        long[] newHashes = new long[capacity];
        long[] newTimes = new long[capacity];
        table = new long[2 * capacity];
        for (int i = 0; i < size; i++) {
            newHashes[i] = hash(i);
            newTimes[i] = time(i);
            table[slotOf(newHashes[i])] = newHashes[i];
        }
        hashes = newHashes;
        times = newTimes;
        head = 0;
    }
}
