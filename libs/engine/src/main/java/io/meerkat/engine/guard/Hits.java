package io.meerkat.engine.guard;

import java.util.Arrays;

/** What a search of the index has found. It is reused by the next. */
public final class Hits {
    private int[] targets = new int[8];
    private int size;

    /** The bits of the subjects that were unknown, or that the event said nothing of. */
    int unknown;

    /** How many targets the search may stop at. */
    int enough;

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

    void begin(int unsaid, int most) {
        size = 0;
        unknown = unsaid;
        enough = most;
    }

    void add(int target) {
        if (size == targets.length) {
            targets = Arrays.copyOf(targets, 2 * size);
        }
        targets[size++] = target;
    }
}
