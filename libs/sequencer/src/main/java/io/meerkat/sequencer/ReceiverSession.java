package io.meerkat.sequencer;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;

/**
 * What the log has shown of one session, which is one receiver process from its start to its end. Times are on the
 * log's timeline (see {@link SiteTime}), unless they are called its own.
 */
final class ReceiverSession {
    /** Before any time, and safe to subtract from one. */
    static final long NEVER = Long.MIN_VALUE / 4;

    final String id;
    final Ranges seen = new Ranges();

    /** Adding this to its own elapsed time gives the log's time. */
    long anchor;

    /** Turns the log's time into its own wall clock. */
    long wallOffset;

    /** Turns its own wall clock into the site's. */
    long correction;

    /** Its own elapsed time in its newest live stamp. */
    long lastElapsed = NEVER;

    /** The log's time just after its last record. */
    long lastRecordAt;

    /** When its last record came, in {@link SiteTime#listened} time. */
    long heardAt = NEVER;

    /** Its newest batch or tick, by its own elapsed time and by the log's. */
    long placedElapsed = NEVER;

    long placedAt = NEVER;

    /** It has nothing more to send from before this time. */
    long frontier = NEVER;

    boolean hasBacklog;

    /** It keeps no spool, so a hole in its sequence will never be filled. */
    boolean alone;

    /**
     * A sequence number that it has skipped, and until when, in {@link SiteTime#listened} time, that number is waited
     * for.
     */
    long hole;

    long holeUntil = NEVER;

    ReceiverSession(String id) {
        this.id = id;
    }

    boolean hasHole(long listened) {
        return listened <= holeUntil && !seen.contains(hole);
    }

    void writeTo(DataOutputStream out) throws IOException {
        out.writeUTF(id);
        seen.writeTo(out);
        out.writeLong(anchor);
        out.writeLong(wallOffset);
        out.writeLong(correction);
        out.writeLong(lastElapsed);
        out.writeLong(lastRecordAt);
        out.writeLong(heardAt);
        out.writeLong(placedElapsed);
        out.writeLong(placedAt);
        out.writeLong(frontier);
        out.writeBoolean(hasBacklog);
        out.writeBoolean(alone);
        out.writeLong(hole);
        out.writeLong(holeUntil);
    }

    static ReceiverSession readFrom(DataInputStream in) throws IOException {
        ReceiverSession session = new ReceiverSession(in.readUTF());
        session.seen.readFrom(in);
        session.anchor = in.readLong();
        session.wallOffset = in.readLong();
        session.correction = in.readLong();
        session.lastElapsed = in.readLong();
        session.lastRecordAt = in.readLong();
        session.heardAt = in.readLong();
        session.placedElapsed = in.readLong();
        session.placedAt = in.readLong();
        session.frontier = in.readLong();
        session.hasBacklog = in.readBoolean();
        session.alone = in.readBoolean();
        session.hole = in.readLong();
        session.holeUntil = in.readLong();
        return session;
    }
}
