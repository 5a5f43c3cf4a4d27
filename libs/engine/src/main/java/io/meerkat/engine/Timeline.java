package io.meerkat.engine;

import io.meerkat.engine.store.SnapshotReader;
import io.meerkat.engine.store.SnapshotWriter;
import io.meerkat.model.event.Reading;
import io.meerkat.model.message.Stamp;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;

/** Turns the receivers' stamps into one elapsed time that never goes backwards, and finds the gaps in it. */
final class Timeline {
    private static final int MOST_RECEIVERS = 64;

    /** What to add to each receiver's elapsed time to get the engine's, with the one heard last at the end. */
    private final Map<String, Long> offsets = new LinkedHashMap<>();

    private boolean started;
    private long now;
    private long wall;

    boolean hasStarted() {
        return started;
    }

    long now() {
        return now;
    }

    /** The newest stamp's wall clock. */
    long wall() {
        return wall;
    }

    /** Moves on to a stamp, and returns for how long nobody was listening before it. */
    long observe(Stamp stamp) {
        Long known = offsets.remove(stamp.receiver());
        // A new process's elapsed time says nothing about the pause before it, so only there do wall clocks count.
        boolean comparable = started && Math.min(wall, stamp.wall()) >= Reading.EARLIEST_TRUSTED;
        long offset =
                known != null ? known : now + (comparable ? Math.max(0, stamp.wall() - wall) : 0) - stamp.elapsed();
        offsets.put(stamp.receiver(), offset);
        if (offsets.size() > MOST_RECEIVERS) {
            offsets.remove(offsets.keySet().iterator().next());
        }
        long pause = Math.max(0, offset + stamp.elapsed() - now);
        moveTo(now + pause, stamp.wall());
        return known == null || pause > Stamp.LONGEST_PAUSE.toMillis() ? pause : 0;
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
        out.writeAll(offsets.entrySet(), receiver -> {
            out.writeText(receiver.getKey());
            out.writeLong(receiver.getValue());
        });
    }

    void read(SnapshotReader in) throws IOException {
        started = in.readBoolean();
        now = in.readLong();
        wall = in.readLong();
        in.readEach(() -> offsets.put(in.readText(), in.readLong()));
    }
}
