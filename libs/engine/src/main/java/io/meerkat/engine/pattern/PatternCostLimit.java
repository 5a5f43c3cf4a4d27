package io.meerkat.engine.pattern;

import io.meerkat.engine.rule.EvaluationContext;
import io.meerkat.engine.rule.Rule;
import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import java.io.IOException;

/**
 * Suspends a pattern that does far too much work. It is a leaky bucket: work adds to a debt, and each event or deadline
 * pays off a fixed allowance. One large burst is therefore allowed, but not one after another.
 */
final class PatternCostLimit {
    /**
     * Work is counted in steps, and looking at one run is one. A match costs more, as it must be made, sent and stored.
     */
    static final int STEPS_PER_MATCH = 1_000;

    static final int STEPS_PER_NEW_RUN = 20;

    /** Each event may look at every run that the default {@code maxRuns} allows, or give a hundred matches. */
    private static final int ALLOWANCE = 120_000;

    private final EvaluationContext context;
    private long cause = -1;
    private long debt;
    private int matches;

    PatternCostLimit(EvaluationContext context) {
        this.context = context;
    }

    /** Adds work to the debt, and throws to suspend the rule once the debt is past the site's limit. */
    void charge(long steps) {
        if (cause != context.cause()) {
            cause = context.cause();
            debt = Math.max(0, debt - ALLOWANCE);
            matches = 0;
        }
        debt += steps;
        context.countSteps(steps);
        if (debt > ALLOWANCE + context.meter().limits().steps()) {
            throw new Rule.SuspendedException(
                    "its runs and matches cost far more than its events pay for; narrow its steps, or use"
                            + " another contiguity or afterMatch");
        }
    }

    /** Counts a match, and returns how many the current event or deadline has completed. */
    int countMatch() {
        charge(1);
        return ++matches;
    }

    void write(SnapshotWriter out) throws IOException {
        out.writeLong(debt);
    }

    void read(SnapshotReader in) throws IOException {
        debt = in.readLong();
    }
}
