package io.meerkat.engine.pattern;

import io.meerkat.engine.rule.EvaluationContext;
import io.meerkat.engine.rule.Rule;
import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import java.io.IOException;

/**
 * Stops a pattern whose own cost is absurd. Each event or deadline pays for some work, and what a rule does beyond that
 * is a debt, which cheaper events pay off. So one large burst is allowed, but not one after another.
 */
final class PatternCostLimit {
    /** A step is one run looked at. A composite event has to be made, sent and stored. */
    static final int STEPS_PER_MATCH = 1_000;

    static final int STEPS_PER_NEW_RUN = 20;

    /** Enough to look at every run that the default {@code maxRuns} allows, or to give a hundred matches. */
    private static final int ALLOWANCE = 120_000;

    private final EvaluationContext context;
    private long cause = -1;
    private long debt;
    private int matches;

    PatternCostLimit(EvaluationContext context) {
        this.context = context;
    }

    /** Throws once the debt is past the site's limit. */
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

    /** Counts a match, and returns how many the present event or deadline has completed. */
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
