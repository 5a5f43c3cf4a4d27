package io.meerkat.engine.budget;

import io.meerkat.engine.store.SnapshotReader;
import io.meerkat.engine.store.SnapshotWriter;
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
    private long room = UNLIMITED.bytes();

    public LogRecord.Budget limits() {
        return limits;
    }

    public void limit(LogRecord.Budget budget) {
        limits = new LogRecord.Budget("", budget.bytes(), budget.steps());
        room = 0;
    }

    /** The state may have grown by so much. */
    public void grew(long bytes) {
        room -= bytes;
    }

    public boolean isCensusDue() {
        return room <= 0;
    }

    /** Whether one event or change has taken the state well past the budget, before anything could be shed. */
    public boolean isBursting() {
        return room < -limits.bytes() / 4;
    }

    /** The state has been weighed, and may grow by so much before it is weighed again. */
    public void allow(long bytes) {
        room = bytes;
    }

    public void write(SnapshotWriter out) throws IOException {
        out.writeLong(limits.bytes());
        out.writeLong(limits.steps());
        out.writeLong(room);
    }

    public void read(SnapshotReader in) throws IOException {
        limit(new LogRecord.Budget("", in.readLong(), in.readLong()));
        room = in.readLong();
    }
}
