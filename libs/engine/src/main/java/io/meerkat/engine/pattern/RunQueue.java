package io.meerkat.engine.pattern;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * One key's runs in one state, ordered by their first event. Expiry, skipping and shedding all take the oldest runs, so
 * each is a cut at the front.
 */
final class RunQueue {
    private static final Comparator<@Nullable Run> BY_START =
            Comparator.comparingLong(run -> requireNonNull(run).start());

    private @Nullable Run[] runs = new Run[2];
    private int head;
    private int tail;
    private boolean sorted = true;

    /** Whether some run here must see the next event even if that fits no step. */
    boolean awaitsNextEvent;

    int size() {
        return tail - head;
    }

    Run get(int index) {
        return requireNonNull(runs[head + index]);
    }

    void set(int index, Run run) {
        runs[head + index] = run;
    }

    /** Appends a run. {@link #sort} must follow before the order is relied on. */
    void add(Run run) {
        if (tail == runs.length) {
            resize(size() + size() / 2 + 2);
        }
        sorted &= tail == head || get(size() - 1).start() <= run.start();
        runs[tail++] = run;
    }

    /** Sorts the queue if it is out of order, and returns how many runs that had to look at. */
    int sort() {
        if (sorted) {
            return 0;
        }
        Arrays.sort(runs, head, tail, BY_START);
        sorted = true;
        return size();
    }

    /** Returns how many runs start at or before an ordinal. */
    int countThrough(long ordinal) {
        int low = 0;
        int high = size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (get(middle).start() <= ordinal) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** Removes the runs from index {@code from} up to {@code to}, by moving the earlier runs up. */
    void remove(int from, int to) {
        if (from == to) {
            return;
        }
        if (from > 0) {
            System.arraycopy(runs, head, runs, head + to - from, from);
        }
        for (int left = to - from; left > 0; left--) {
            runs[head++] = null;
        }
        if (runs.length > 64 && size() < runs.length / 8) {
            resize(size() * 2 + 2);
        } else if (head == tail) {
            head = 0;
            tail = 0;
        }
    }

    private void resize(int capacity) {
        runs = Arrays.copyOfRange(runs, head, head + capacity);
        tail -= head;
        head = 0;
    }
}
