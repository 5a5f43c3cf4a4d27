package io.meerkat.engine.guard;

import java.util.Arrays;

/** The result of a search of the index. The next search reuses the object. */
public final class Hits {
    public static final Hits NONE = new Hits();

    private int[] targets = new int[8];
    private int size;

    /** The bits of the operands that were unknown. */
    int unknown;

    /** The search may stop once it has this many hits. */
    int limit;

    public int size() {
        return size;
    }

    /** Returns the target of a hit. One target can have several hits. */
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
