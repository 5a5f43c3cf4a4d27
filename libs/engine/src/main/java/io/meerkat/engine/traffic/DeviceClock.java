package io.meerkat.engine.traffic;

import io.meerkat.engine.store.SnapshotReader;
import io.meerkat.engine.store.SnapshotWriter;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.Reading;
import java.io.IOException;
import java.time.Duration;

/**
 * Follows a source that reports behind its own newest time. If its times go on about as fast as its readings arrive, it
 * has a new clock. If they race ahead, stand still or repeat earlier readings, they are a backlog.
 */
final class DeviceClock {
    static final int BYTES = 56;

    private static final int READINGS_NEEDED = 3;

    /** Between two readings a clock may advance twice as much as real time, and this much more for the network's delays. */
    private static final long JITTER = 250;

    /** A live source hardly has a backlog this old, so less evidence will do. */
    private static final long FAR = Duration.ofDays(30).toMillis();

    private static final int READINGS_NEEDED_IF_FAR = 2;
    private static final long JITTER_IF_FAR = 5_000;

    /** Most real-time clocks start in January 2000, and one that restarts at every waking does not even advance. */
    private static final long UNSET_BEFORE = Reading.EARLIEST_TRUSTED + FAR;

    /** What is added to its times, so that a clock that restarted in 2000 gives the present. */
    long correction;

    boolean restarted;

    /** How many readings in a row have kept pace. */
    private int readings;

    /** The first and the newest device time of the last arrival, which may have been a batch, and when that came. */
    private long first;

    private long newest;
    private long received;

    /** {@code earliest} is the source's newest corrected time. */
    Source.Standing judge(Event event, long earliest, boolean imported, RecentReadings recent) {
        long time = event.deviceTime() + correction;
        if (correction != 0 && time > event.received() + Reading.CLOCK_TOLERANCE) {
            return restartAt(event);
        }
        if (time >= earliest) {
            readings = 0;
            return Source.Standing.IN_ORDER;
        }
        return keepsPace(event, !imported && earliest - time > FAR, recent) ? restartAt(event) : Source.Standing.LATE;
    }

    boolean isIdle() {
        return readings == 0 && !restarted;
    }

    void write(SnapshotWriter out) throws IOException {
        out.writeBoolean(restarted);
        out.writeInt(readings);
        for (long number : new long[] {correction, first, newest, received}) {
            out.writeLong(number);
        }
    }

    static DeviceClock read(SnapshotReader in) throws IOException {
        DeviceClock clock = new DeviceClock();
        clock.restarted = in.readBoolean();
        clock.readings = in.readInt();
        clock.correction = in.readLong();
        clock.first = in.readLong();
        clock.newest = in.readLong();
        clock.received = in.readLong();
        return clock;
    }

    private boolean keepsPace(Event event, boolean far, RecentReadings recent) {
        long time = event.deviceTime();
        boolean unset = time < UNSET_BEFORE;
        if (unset && restarted && correction > FAR) {
            return true;
        }
        if (readings > 0 && (event.received() == received || (time == newest && !unset))) {
            readings += time > newest ? 1 : 0;
            newest = Math.max(newest, time);
            return false;
        }
        boolean paced = readings > 0
                && (time > newest || unset)
                && time - first <= 2 * (event.received() - received) + (far ? JITTER_IF_FAR : JITTER);
        readings = !paced ? 1 : recent.contain(event) ? 0 : readings + 1;
        first = time;
        newest = time;
        received = event.received();
        return readings >= (far ? READINGS_NEEDED_IF_FAR : READINGS_NEEDED);
    }

    private Source.Standing restartAt(Event event) {
        long behind = event.received() - event.deviceTime();
        correction = Math.abs(behind) <= Reading.CLOCK_TOLERANCE ? 0 : behind;
        restarted = true;
        readings = 0;
        return Source.Standing.NEW_CLOCK;
    }
}
