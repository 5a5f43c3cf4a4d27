package io.meerkat.engine;

import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import java.io.IOException;

/**
 * The engine's current time. That is the time of the sequencer's last release, or in a replay that of the last event.
 */
final class Timeline {
    private boolean started;
    private long now;
    private long wall;

    boolean hasStarted() {
        return started;
    }

    long now() {
        return now;
    }

    /** Returns the receiver's clock at {@link #now}. */
    long wall() {
        return wall;
    }

    void moveTo(long elapsed, long wallClock) {
        started = true;
        now = elapsed;
        wall = wallClock;
    }

    void write(SnapshotWriter out) throws IOException {
        out.writeBoolean(started);
        out.writeLong(now);
        out.writeLong(wall);
    }

    void read(SnapshotReader in) throws IOException {
        started = in.readBoolean();
        now = in.readLong();
        wall = in.readLong();
    }
}
