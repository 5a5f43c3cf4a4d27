package io.meerkat.sequencer;

import static io.meerkat.sequencer.ClockVote.AGREEMENT_MILLIS;

import io.meerkat.messages.LogRecord.Spooled;
import io.meerkat.messages.Stamp;
import io.meerkat.model.event.Reading;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Puts the stamps of all receivers on one timeline, called the log's time, and keeps the site's wall clock along it.
 */
final class SiteTime {
    static final long GRACE = Spooled.GRACE.toMillis();
    static final long LONGEST_PAUSE = Stamp.LONGEST_PAUSE.toMillis();

    /** Every start of a receiver is a new session, so the longest silent are forgotten. */
    private static final int MOST_SESSIONS = 1_000;

    /** A receiver reads its two clocks one after the other, so the distance between them wavers. */
    private static final long JITTER = 20;

    private final Map<String, ReceiverSession> sessions = new LinkedHashMap<>();

    /** The winner of the last vote, whose wall clock is the site's. */
    private @Nullable ReceiverSession reference;

    private long latest;
    private long listened;
    private long wallOffset;
    private long untoldStep;

    static boolean agree(long one, long other) {
        return Math.abs(one - other) < AGREEMENT_MILLIS;
    }

    boolean hasStarted() {
        return !sessions.isEmpty();
    }

    /** The time of the newest live stamp. */
    long latest() {
        return latest;
    }

    /**
     * Advances with {@link #latest}, but not while no receiver is heard. So an outage does not make any receiver seem
     * dead.
     */
    long listened() {
        return listened;
    }

    void listenUntil(long time) {
        listened = Math.max(listened, time);
    }

    long wallAt(long time) {
        return time + wallOffset;
    }

    /** The time of a stamp if its wall clock is right. */
    long byWall(Stamp stamp) {
        return stamp.wall() - wallOffset;
    }

    /** Whether both the stamp's wall clock and the site's have been set. */
    boolean canCompare(Stamp stamp) {
        return Math.min(stamp.wall(), wallAt(latest)) >= Reading.EARLIEST_TRUSTED;
    }

    /** By how much the wall clock has been set forward since this was last asked. */
    long takeStep() {
        long step = untoldStep;
        untoldStep = 0;
        return step;
    }

    @Nullable
    ReceiverSession find(String id) {
        return sessions.get(id);
    }

    List<ReceiverSession> alive() {
        return sessions.values().stream().filter(this::isAlive).toList();
    }

    /** Stops waiting for the sessions that the sender has succeeded. */
    void endSessionsBefore(Spooled record) {
        for (ReceiverSession session : sessions.values()) {
            boolean ended = record.alone() || record.succeeds().contains(session.id);
            if (ended && !session.id.equals(record.stamp().receiver())) {
                session.heardAt = ReceiverSession.NEVER;
            }
        }
    }

    /** Adds a session, one of whose stamps is known to be from this time. */
    ReceiverSession admit(Stamp stamp, long time) {
        if (sessions.isEmpty()) {
            wallOffset = stamp.wall() - time;
        } else if (sessions.size() >= MOST_SESSIONS) {
            ReceiverSession stalest =
                    Collections.min(sessions.values(), Comparator.comparingLong(session -> session.lastRecordAt));
            sessions.remove(stalest.id);
            reference = stalest.equals(reference) ? null : reference;
        }
        ReceiverSession session = new ReceiverSession(stamp.receiver());
        session.anchor = time - stamp.elapsed();
        session.wallOffset = stamp.wall() - time;
        session.lastRecordAt = latest;
        sessions.put(session.id, session);
        return session;
    }

    /**
     * The log's time of any stamp of a session. Where wall clocks agree, they give the finer order between receivers.
     */
    long timeOf(ReceiverSession session, Stamp stamp) {
        long time = stamp.elapsed() + session.anchor;
        return Math.abs(byWall(stamp) - time) < JITTER ? byWall(stamp) : time;
    }

    /** The time of a stamp from a spool. Its session's anchor may be a rough one, from before that session's clock was set. */
    long acceptanceOf(ReceiverSession session, Stamp stamp) {
        long time = stamp.elapsed() + session.anchor;
        return !session.equals(reference) && agree(byWall(stamp), time) ? byWall(stamp) : timeOf(session, stamp);
    }

    /**
     * Moves a session's anchor if its newest stamp shows that to be wrong.
     *
     * @param afterLastRecord the stamp was taken after its last record had been stored, so delay cannot explain a lag
     */
    void reanchor(ReceiverSession session, Stamp stamp, boolean afterLastRecord) {
        long anchored = stamp.elapsed() + session.anchor;
        long byWall = byWall(stamp);
        boolean wasSuspended = anchored <= latest - AGREEMENT_MILLIS && agree(byWall, latest);
        boolean followsSite = !session.equals(reference) && agree(byWall, anchored);
        long time = (wasSuspended || followsSite) && Math.abs(byWall - anchored) >= JITTER ? byWall : anchored;
        if (afterLastRecord && time < session.lastRecordAt - AGREEMENT_MILLIS) {
            time = session.lastRecordAt;
        }
        session.anchor = time - stamp.elapsed();
    }

    /** Takes a session's newest live stamp, and returns its time. */
    long hear(ReceiverSession session, Stamp stamp) {
        long time = timeOf(session, stamp);
        advanceTo(time);
        session.wallOffset = stamp.wall() - time;
        session.lastElapsed = stamp.elapsed();
        session.lastRecordAt = latest;
        session.heardAt = listened;
        if (reference == null || !isAlive(reference) || !agree(session.wallOffset, wallOffset)) {
            vote();
        } else if (session.equals(reference)) {
            wallOffset = session.wallOffset;
        }
        return time;
    }

    void advanceTo(long time) {
        if (time > latest) {
            listened += time - latest > LONGEST_PAUSE ? 0 : time - latest;
            latest = time;
        }
    }

    /** The stamp as the site's wall clock would have made it. The correction is constant, so intervals stay exact. */
    Stamp corrected(Stamp stamp, long time) {
        if (agree(stamp.wall(), wallAt(time))) {
            return stamp;
        }
        long wall = wallAt(time);
        ReceiverSession session = sessions.get(stamp.receiver());
        if (session != null) {
            wall = agree(stamp.wall() + session.correction, wall) ? stamp.wall() + session.correction : wall;
            session.correction = wall - stamp.wall();
        }
        return new Stamp(
                stamp.receiver(),
                wall,
                stamp.elapsed(),
                stamp.inputs(),
                stamp.awaited(),
                stamp.rejecting(),
                stamp.slowing());
    }

    private boolean isAlive(ReceiverSession session) {
        return listened - session.heardAt <= GRACE;
    }

    private void vote() {
        List<ClockVote.Voter> voters = alive().stream()
                .map(session -> new ClockVote.Voter(session.id, latest + session.wallOffset, latest - session.anchor))
                .toList();
        ClockVote.Voter winner = ClockVote.winner(voters).orElseThrow();
        long change = winner.wall() - wallAt(latest);
        untoldStep += agree(change, 0) ? 0 : change;
        wallOffset += change;
        reference = sessions.get(winner.id());
    }

    void writeTo(DataOutputStream out) throws IOException {
        out.writeLong(latest);
        out.writeLong(listened);
        out.writeLong(wallOffset);
        out.writeLong(untoldStep);
        out.writeInt(sessions.size());
        for (ReceiverSession session : sessions.values()) {
            session.writeTo(out);
            out.writeBoolean(session.equals(reference));
        }
    }

    void readFrom(DataInputStream in) throws IOException {
        latest = in.readLong();
        listened = in.readLong();
        wallOffset = in.readLong();
        untoldStep = in.readLong();
        for (int left = in.readInt(); left > 0; left--) {
            ReceiverSession session = ReceiverSession.readFrom(in);
            sessions.put(session.id, session);
            reference = in.readBoolean() ? session : reference;
        }
    }
}
