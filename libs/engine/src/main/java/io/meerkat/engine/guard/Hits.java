package io.meerkat.engine.guard;

import java.util.Arrays;

/** What a search of the index has found. It is reused by the next. */
public final class Hits {
    public static final Hits NONE = new Hits();

    private int[] targets = new int[8];
    private int size;

    /** The bits of the subjects that were unknown. */
    int unknown;

    /** How many targets the search may stop at. */
    int limit;

    public int size() {
        return size;
    }

    /** A target can come more than once. */
    public int get(int index) {
        return targets[index];
    }

    public int unknown() {
        return unknown;
    }

    void begin(int maxHits) {
        size = 0;
        unknown = 0;
        limit = maxHits;
    }

    void add(int target) {
        if (size == targets.length) {
            targets = Arrays.copyOf(targets, 2 * size);
        }
        targets[size++] = target;
    }
}
