package io.meerkat.formats;

import io.meerkat.model.BadInputException;
import io.meerkat.model.Problem;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Handles the rows of one file that cannot be read. Either the first one stops the reading, or all are skipped and
 * counted.
 */
public final class BadRows {
    private static final int SHOWN = 5;

    private final boolean skipped;
    private final List<Problem> first = new ArrayList<>();
    private long count;

    public BadRows(boolean skipped) {
        this.skipped = skipped;
    }

    public static BadRows refused() {
        return new BadRows(/* skipped= */ false);
    }

    public boolean areSkipped() {
        return skipped;
    }

    /** Counts a bad row, or throws its error if bad rows are not skipped or the whole file is unreadable. */
    public void add(BadInputException error) {
        if (!skipped || error instanceof UnreadableException) {
            throw error;
        }
        count++;
        // Readers look ahead, so faults are not always found in the order of their lines.
        first.add(error.problem());
        first.sort(Comparator.comparingLong(Problem::line));
        if (first.size() > SHOWN) {
            first.remove(SHOWN);
        }
    }

    public long count() {
        return count;
    }

    /** The faults of the first few. */
    public List<Problem> first() {
        return List.copyOf(first);
    }
}
