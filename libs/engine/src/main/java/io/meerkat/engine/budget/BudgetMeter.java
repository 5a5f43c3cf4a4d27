package io.meerkat.engine.budget;

import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import io.meerkat.messages.LogRecord;
import java.io.IOException;

/**
 * Says when the engine's state must be measured again. Measuring walks the whole state, so between measurements the
 * meter only adds up upper bounds on its growth.
 */
public final class BudgetMeter {
    /** A budget far beyond any real use, yet small enough that sums cannot overflow. */
    public static final LogRecord.Budget UNLIMITED = new LogRecord.Budget("", 1L << 56, 1L << 56);

    private LogRecord.Budget limits = UNLIMITED;
    private long headroom = UNLIMITED.bytes();

    public LogRecord.Budget limits() {
        return limits;
    }

    public void setLimits(LogRecord.Budget budget) {
        limits = new LogRecord.Budget("", budget.bytes(), budget.steps());
        headroom = 0;
    }

    /** False until limits are set, which has the state measured afresh. Till then, growth need not be worked out. */
    @SuppressWarnings("ReferenceEquality")
    public boolean hasLimits() {
        return limits != UNLIMITED;
    }

    /** Records that the state may have grown by this much. */
    public void grew(long bytes) {
        headroom -= bytes;
    }

    public boolean isMeasurementDue() {
        return headroom <= 0;
    }

    /** Returns whether one event or change has taken the state well past the budget, before anything could be shed. */
    public boolean isFarOverBudget() {
        return headroom < -limits.bytes() / 4;
    }

    /** Sets how much the state may grow before it is measured again. */
    public void setHeadroom(long bytes) {
        headroom = bytes;
    }

    public void write(SnapshotWriter out) throws IOException {
        out.writeLong(limits.bytes());
        out.writeLong(limits.steps());
        out.writeLong(headroom);
    }

    public void read(SnapshotReader in) throws IOException {
        setLimits(new LogRecord.Budget("", in.readLong(), in.readLong()));
        headroom = in.readLong();
    }
}
