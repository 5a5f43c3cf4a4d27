package io.meerkat.engine.budget;

import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import io.meerkat.messages.LogRecord;
import java.io.IOException;

/**
 * Says when the state must be weighed again. Weighing takes a walk over all of it, so between walks the meter adds up
 * whatever may have been kept.
 */
public final class BudgetMeter {
    /** Far beyond any real use, and far from overflowing. */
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

    /** The state may have grown by so much. */
    public void grew(long bytes) {
        headroom -= bytes;
    }

    public boolean isMeasurementDue() {
        return headroom <= 0;
    }

    /** Whether one event or change has taken the state well past the budget, before anything could be shed. */
    public boolean isFarOverBudget() {
        return headroom < -limits.bytes() / 4;
    }

    /** The state has been weighed, and may grow by so much before it is weighed again. */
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
