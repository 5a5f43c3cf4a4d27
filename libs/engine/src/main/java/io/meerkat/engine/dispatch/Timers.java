package io.meerkat.engine.dispatch;

import io.meerkat.engine.rule.Key;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A heap with one entry for each key that has a deadline. An entry may be early, but never late. An event that
 * postpones a deadline therefore does not touch the heap, and the entry is corrected when it reaches the top.
 */
final class Timers {
    private final List<ClockedKey> heap = new ArrayList<>();

    /** Returns the key whose entry is earliest. */
    @Nullable
    ClockedKey first() {
        return heap.isEmpty() ? null : heap.get(0);
    }

    /** Moves the key's entry forward if its earliest deadline has come before it. */
    void bringForward(ClockedKey key) {
        long due = key.elapsedAt(key.earliestDeadline());
        if (due < key.due) {
            move(key, due);
        }
    }

    /** Sets when the key's entry is due. {@link Key#NEVER} removes the entry. */
    void move(ClockedKey key, long due) {
        key.due = due;
        if (due != Key.NEVER) {
            if (key.heapIndex < 0) {
                key.heapIndex = heap.size();
                heap.add(key);
            }
            sift(key, key.heapIndex);
        } else if (key.heapIndex >= 0) {
            ClockedKey last = heap.remove(heap.size() - 1);
            if (key.heapIndex < heap.size()) {
                sift(last, key.heapIndex);
            }
            key.heapIndex = -1;
        }
    }

    private void sift(ClockedKey key, int from) {
        int at = from;
        while (at > 0 && precedes(key, heap.get((at - 1) / 2))) {
            at = place(heap.get((at - 1) / 2), at);
        }
        for (int child = 2 * at + 1; child < heap.size(); child = 2 * at + 1) {
            boolean right = child + 1 < heap.size() && precedes(heap.get(child + 1), heap.get(child));
            ClockedKey least = heap.get(right ? child + 1 : child);
            if (!precedes(least, key)) {
                break;
            }
            at = place(least, at);
        }
        place(key, at);
    }

    /** Puts a key at an index, and returns the index that it had before. */
    private int place(ClockedKey key, int at) {
        int left = key.heapIndex;
        heap.set(at, key);
        key.heapIndex = at;
        return left;
    }

    private static boolean precedes(ClockedKey one, ClockedKey other) {
        return one.due != other.due ? one.due < other.due : one.serial < other.serial;
    }
}
