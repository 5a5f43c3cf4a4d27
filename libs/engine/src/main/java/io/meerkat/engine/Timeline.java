package io.meerkat.engine;

import io.meerkat.engine.store.SnapshotReader;
import io.meerkat.engine.store.SnapshotWriter;
import io.meerkat.model.event.Reading;
import io.meerkat.model.message.Stamp;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;

/** Turns the receivers' stamps into one elapsed time that never goes backwards, and finds gaps and steps. */
final class Timeline {
    private static final int MOST_RECEIVERS = 64;

    /** Less than this between a receiver's two clocks is drift or jitter, not a step. */
    private static final long SMALLEST_STEP = 2_000;

    /**
     * What a stamp showed besides the passing of time.
     *
     * @param gap for how long nobody was listening before it
     * @param step by how much the wall clock had been set forward
     */
    record Irregularity(long gap, long step) {}

    /** What to add to a receiver's elapsed time to get the engine's, and to get its own wall clock. */
    private record Offsets(long toNow, long toWall) {}

    /** By receiver, with the one heard last at the end. */
    private final Map<String, Offsets> offsets = new LinkedHashMap<>();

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

    Irregularity observe(Stamp stamp) {
        Offsets known = offsets.remove(stamp.receiver());
        Offsets expected = known != null ? known : guess(stamp);
        offsets.put(stamp.receiver(), new Offsets(expected.toNow(), stamp.wall() - stamp.elapsed()));
        if (offsets.size() > MOST_RECEIVERS) {
            offsets.remove(offsets.keySet().iterator().next());
        }
        long pause = Math.max(0, expected.toNow() + stamp.elapsed() - now);
        long step = stamp.wall() - (expected.toWall() + stamp.elapsed());
        moveTo(now + pause, stamp.wall());
        boolean absent = known == null || pause > Stamp.LONGEST_PAUSE.toMillis();
        return new Irregularity(absent ? pause : 0, Math.abs(step) < SMALLEST_STEP ? 0 : step);
    }

    /** A new process's elapsed time says nothing about the pause before it, so only there do wall clocks count. */
    private Offsets guess(Stamp stamp) {
        boolean comparable = started && Math.min(wall, stamp.wall()) >= Reading.EARLIEST_TRUSTED;
        long pause = comparable ? Math.max(0, stamp.wall() - wall) : 0;
        return new Offsets(now + pause - stamp.elapsed(), (started ? wall + pause : stamp.wall()) - stamp.elapsed());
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
            out.writeLong(receiver.getValue().toNow());
            out.writeLong(receiver.getValue().toWall());
        });
    }

    void read(SnapshotReader in) throws IOException {
        started = in.readBoolean();
        now = in.readLong();
        wall = in.readLong();
        in.readEach(() -> offsets.put(in.readText(), new Offsets(in.readLong(), in.readLong())));
    }
}
