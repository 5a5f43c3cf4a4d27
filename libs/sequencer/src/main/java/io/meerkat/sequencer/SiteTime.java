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

/** Puts every receiver's stamps on one line, the log's time, and keeps the site's wall clock along it. */
final class SiteTime {
    static final long GRACE = Spooled.GRACE.toMillis();
    static final long LONGEST_PAUSE = Stamp.LONGEST_PAUSE.toMillis();

    /** Every start of a receiver is a new life, so the longest silent are forgotten. */
    private static final int MOST_LIVES = 1_000;

    /** A receiver reads its two clocks one after the other, so the distance between them wavers. */
    private static final long JITTER = 20;

    private final Map<String, ReceiverSession> lives = new LinkedHashMap<>();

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
        return !lives.isEmpty();
    }

    /** The time of the newest live stamp. */
    long latest() {
        return latest;
    }

    /** Runs with {@link #latest}, but stands while nobody is heard, so that an outage makes no receiver seem dead. */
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
        return lives.get(id);
    }

    List<ReceiverSession> alive() {
        return lives.values().stream().filter(this::isAlive).toList();
    }

    /** Stops waiting for the lives that the sender has come after. */
    void endLivesBefore(Spooled record) {
        for (ReceiverSession life : lives.values()) {
            boolean ended = record.alone() || record.succeeds().contains(life.id);
            if (ended && !life.id.equals(record.stamp().receiver())) {
                life.heardAt = ReceiverSession.NEVER;
            }
        }
    }

    /** Adds a life, one of whose stamps is known to be from this time. */
    ReceiverSession admit(Stamp stamp, long time) {
        if (lives.isEmpty()) {
            wallOffset = stamp.wall() - time;
        } else if (lives.size() >= MOST_LIVES) {
            ReceiverSession stalest =
                    Collections.min(lives.values(), Comparator.comparingLong(life -> life.lastRecordAt));
            lives.remove(stalest.id);
            reference = stalest.equals(reference) ? null : reference;
        }
        ReceiverSession life = new ReceiverSession(stamp.receiver());
        life.anchor = time - stamp.elapsed();
        life.wallOffset = stamp.wall() - time;
        life.lastRecordAt = latest;
        lives.put(life.id, life);
        return life;
    }

    /** The time of any stamp of a life. Walls that agree give the finer order between receivers. */
    long timeOf(ReceiverSession life, Stamp stamp) {
        long time = stamp.elapsed() + life.anchor;
        return Math.abs(byWall(stamp) - time) < JITTER ? byWall(stamp) : time;
    }

    /** The time of a stamp from a spool. Its life's anchor may be a rough one, from before that life's clock was set. */
    long acceptanceOf(ReceiverSession life, Stamp stamp) {
        long time = stamp.elapsed() + life.anchor;
        return !life.equals(reference) && agree(byWall(stamp), time) ? byWall(stamp) : timeOf(life, stamp);
    }

    /**
     * Moves a life's anchor if its newest stamp shows that to be wrong.
     *
     * @param afterLastRecord the stamp was taken after its last record had been stored, so delay cannot explain a lag
     */
    void reanchor(ReceiverSession life, Stamp stamp, boolean afterLastRecord) {
        long anchored = stamp.elapsed() + life.anchor;
        long byWall = byWall(stamp);
        boolean wasSuspended = anchored <= latest - AGREEMENT_MILLIS && agree(byWall, latest);
        boolean followsSite = !life.equals(reference) && agree(byWall, anchored);
        long time = (wasSuspended || followsSite) && Math.abs(byWall - anchored) >= JITTER ? byWall : anchored;
        if (afterLastRecord && time < life.lastRecordAt - AGREEMENT_MILLIS) {
            time = life.lastRecordAt;
        }
        life.anchor = time - stamp.elapsed();
    }

    /** Takes a life's newest live stamp, and returns its time. */
    long hear(ReceiverSession life, Stamp stamp) {
        long time = timeOf(life, stamp);
        advanceTo(time);
        life.wallOffset = stamp.wall() - time;
        life.lastElapsed = stamp.elapsed();
        life.lastRecordAt = latest;
        life.heardAt = listened;
        if (reference == null || !isAlive(reference) || !agree(life.wallOffset, wallOffset)) {
            vote();
        } else if (life.equals(reference)) {
            wallOffset = life.wallOffset;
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
        ReceiverSession life = lives.get(stamp.receiver());
        if (life != null) {
            wall = agree(stamp.wall() + life.correction, wall) ? stamp.wall() + life.correction : wall;
            life.correction = wall - stamp.wall();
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

    private boolean isAlive(ReceiverSession life) {
        return listened - life.heardAt <= GRACE;
    }

    private void vote() {
        List<ClockVote.Voter> voters = alive().stream()
                .map(life -> new ClockVote.Voter(life.id, latest + life.wallOffset, latest - life.anchor))
                .toList();
        ClockVote.Voter winner = ClockVote.winner(voters).orElseThrow();
        long change = winner.wall() - wallAt(latest);
        untoldStep += agree(change, 0) ? 0 : change;
        wallOffset += change;
        reference = lives.get(winner.id());
    }

    void writeTo(DataOutputStream out) throws IOException {
        out.writeLong(latest);
        out.writeLong(listened);
        out.writeLong(wallOffset);
        out.writeLong(untoldStep);
        out.writeInt(lives.size());
        for (ReceiverSession life : lives.values()) {
            life.writeTo(out);
            out.writeBoolean(life.equals(reference));
        }
    }

    void readFrom(DataInputStream in) throws IOException {
        latest = in.readLong();
        listened = in.readLong();
        wallOffset = in.readLong();
        untoldStep = in.readLong();
        for (int left = in.readInt(); left > 0; left--) {
            ReceiverSession life = ReceiverSession.readFrom(in);
            lives.put(life.id, life);
            reference = in.readBoolean() ? life : reference;
        }
    }
}
