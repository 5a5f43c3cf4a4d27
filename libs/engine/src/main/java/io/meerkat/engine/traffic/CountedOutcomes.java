package io.meerkat.engine.traffic;

import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import io.meerkat.model.Digest;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Remembers the executions whose outcome has been counted. A producer that takes over may report one again, perhaps
 * with another result.
 */
public final class CountedOutcomes {
    /** This many executions take about 3 MiB. Beyond it, the oldest are forgotten. */
    private static final int CAPACITY = 50_000;

    private final Set<Long> counted = new LinkedHashSet<>();

    /** Remembers an execution, and returns whether it is new. */
    public boolean isFirst(String execution) {
        boolean first = counted.add(new Digest().add(execution).toLong());
        if (counted.size() > CAPACITY) {
            counted.remove(counted.iterator().next());
        }
        return first;
    }

    public void write(SnapshotWriter out) throws IOException {
        out.writeAll(counted, out::writeLong);
    }

    public void read(SnapshotReader in) throws IOException {
        in.readEach(() -> counted.add(in.readLong()));
    }
}
