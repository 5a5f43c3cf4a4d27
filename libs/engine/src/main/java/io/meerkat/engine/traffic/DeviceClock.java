package io.meerkat.engine.traffic;

import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.Reading;
import java.io.IOException;
import java.time.Duration;

/**
 * Decides whether a source that reports times behind its own newest has restarted its clock, or is sending a backlog. A
 * new clock advances about as fast as its readings arrive. A backlog's times race ahead, stand still or repeat earlier
 * readings.
 */
final class DeviceClock {
    static final int BYTES = 64;

    private static final int READINGS_NEEDED = 3;

    /** A clock may advance twice as fast as real time, plus this many milliseconds for network delays. */
    private static final long JITTER = 100;

    /**
     * Messages within this time that do not keep pace count as one arrival, as when a device empties a small buffer.
     */
    private static final long BURST = 2_000;

    /** A live source rarely has a backlog this old, so beyond it fewer readings are needed to accept a new clock. */
    private static final long FAR_BEHIND = Duration.ofDays(30).toMillis();

    private static final int READINGS_NEEDED_IF_FAR = 2;
    private static final long JITTER_IF_FAR = 2_000;

    /** A device that sleeps between readings sends within this time of waking. */
    private static final long WAKE_UP_MILLIS = Duration.ofMinutes(1).toMillis();

    /** Most real-time clocks start in January 2000. */
    private static final long UNSET_BEFORE = Reading.EARLIEST_TRUSTED + FAR_BEHIND;

    /** What is added to the source's times, so that a clock that restarted in 2000 gives the present time. */
    long correction;

    boolean restarted;

    /** How many readings in a row have advanced at about the pace of real time. */
    private int readings;

    /**
     * The first and the newest device time of the last arrival, which may have been a batch, and when it was received.
     */
    private long first;

    private long newest;
    private long received;

    /** When the last reading was received, and the hash of its values. */
    private long lastReceived;

    private int lastValues;

    /** Classifies a reading. {@code earliest} is the source's newest time, after correction. */
    SourceState.Order classify(Event event, long earliest, boolean imported, RecentReadings recent) {
        long time = event.deviceTime() + correction;
        boolean ahead = correction != 0 && time > event.received() + Reading.CLOCK_TOLERANCE;
        SourceState.Order order = SourceState.Order.IN_ORDER;
        if (time >= earliest && !ahead) {
            readings = 0;
        } else {
            boolean far = !imported && Math.abs(earliest - time) > FAR_BEHIND;
            order = (restarted && needsNewCorrection(event, ahead, recent)) || keepsPace(event, far, recent)
                    ? restartAt(event)
                    : SourceState.Order.LATE;
        }
        lastReceived = event.received();
        lastValues = event.data().hashOfValues();
        return order;
    }

    boolean isIdle() {
        return readings == 0 && !restarted;
    }

    void write(SnapshotWriter out) throws IOException {
        out.writeBoolean(restarted);
        out.writeInt(readings);
        out.writeInt(lastValues);
        out.writeLongs(correction, first, newest, received, lastReceived);
    }

    static DeviceClock read(SnapshotReader in) throws IOException {
        DeviceClock clock = new DeviceClock();
        clock.restarted = in.readBoolean();
        clock.readings = in.readInt();
        clock.lastValues = in.readInt();
        clock.correction = in.readLong();
        clock.first = in.readLong();
        clock.newest = in.readLong();
        clock.received = in.readLong();
        clock.lastReceived = in.readLong();
        return clock;
    }

    /**
     * Returns whether this one reading shows that a clock which is already being corrected needs another correction.
     */
    private boolean needsNewCorrection(Event event, boolean ahead, RecentReadings recent) {
        boolean setRight = Math.abs(event.received() - event.deviceTime()) <= Reading.CLOCK_TOLERANCE;
        // In this case the correction was taken from the oldest reading of a long batch, and is too large.
        boolean restOfBatch = readings == 0 && event.received() == lastReceived;
        boolean unsetAgain = correction > FAR_BEHIND && event.deviceTime() < UNSET_BEFORE;
        return (ahead ? setRight || restOfBatch : unsetAgain) && !recent.contains(event);
    }

    private boolean keepsPace(Event event, boolean far, RecentReadings recent) {
        long time = event.deviceTime();
        long waited = event.received() - received;
        // A clock that restarts whenever its device wakes shows about the same time in each reading, with new values.
        boolean wakes = far
                && waited >= BURST
                && Math.abs(time - first) <= WAKE_UP_MILLIS
                && (time < UNSET_BEFORE || event.data().hashOfValues() != lastValues);
        boolean paced = readings > 0
                && event.received() != lastReceived
                && (wakes || (time > newest && time - first <= 2 * waited + (far ? JITTER_IF_FAR : JITTER)));
        if (!paced && readings > 0 && (waited < BURST || time == newest)) {
            readings += time > newest ? 1 : 0;
            newest = Math.max(newest, time);
            return false;
        }
        readings = !paced ? 1 : recent.contains(event) ? 0 : readings + 1;
        newest = time;
        if (readings <= 1 || waited >= BURST) {
            first = time;
            received = event.received();
        }
        return readings >= (far ? READINGS_NEEDED_IF_FAR : READINGS_NEEDED);
    }

    private SourceState.Order restartAt(Event event) {
        long behind = event.received() - event.deviceTime();
        correction = Math.abs(behind) <= Reading.CLOCK_TOLERANCE ? 0 : behind;
        restarted = true;
        readings = 0;
        return SourceState.Order.NEW_CLOCK;
    }
}
