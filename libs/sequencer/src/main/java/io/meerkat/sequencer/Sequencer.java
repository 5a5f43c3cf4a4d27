package io.meerkat.sequencer;

import static io.meerkat.sequencer.ClockVote.AGREEMENT_MILLIS;

import io.meerkat.messages.LogRecord.EventBatch;
import io.meerkat.messages.LogRecord.Spooled;
import io.meerkat.messages.LogRecord.Stamped;
import io.meerkat.messages.LogRecord.Tick;
import io.meerkat.messages.Stamp;
import io.meerkat.model.event.Reading;
import io.meerkat.sequencer.ReorderBuffer.Placed;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/**
 * Turns the receivers' records into one sequence of events on one clock, with no repeats. Equal records in equal order
 * give equal releases. Not thread-safe.
 *
 * <p>Normally a record is released at once. A backlog, or a hole in a receiver's sequence numbers, starts a {@link
 * ReorderBuffer}, so that what several receivers spooled comes out in the order in which they accepted it. The buffer
 * waits for each receiver that was alive before, unless that stays silent for {@link Spooled#GRACE} or time has long
 * passed its backlog.
 */
public final class Sequencer {
    /** A shorter pause is no more than lies between two ticks. */
    private static final long QUICKEST_RESTART_MILLIS = 1_000;

    private final SiteTime site = new SiteTime();
    private final UnplacedSessions newcomers = new UnplacedSessions(site);
    private final ReorderBuffer reorderBuffer = new ReorderBuffer();
    private final Redeliveries redeliveries = new Redeliveries();
    private final List<Release> ready = new ArrayList<>();

    /** The log's time at the first release, and at the last. */
    private long origin = ReceiverSession.NEVER;

    private long released = ReceiverSession.NEVER;

    /** The receiver whose record was released last. */
    private String lastReceiver = "";

    /** Returns the releases that this record allows. There may be none, or many that were held back before it. */
    public List<Release> apply(Stamped record) {
        if (record instanceof Spooled spooled) {
            site.endSessionsBefore(spooled);
        }
        ReceiverSession session = site.find(record.stamp().receiver());
        if (session != null) {
            hearKnown(session, record);
        } else {
            hearUnknown(record);
        }
        if (reorderBuffer.isOn() && newcomers.isEmpty()) {
            releaseHeld();
        }
        List<Release> releases = List.copyOf(ready);
        ready.clear();
        return releases;
    }

    /** The {@link Release#now} of the last release. */
    public long now() {
        return released - origin;
    }

    /** The site's wall clock at {@link #now}. It is empty until a receiver has been heard. */
    public OptionalLong wall() {
        return site.hasStarted() ? OptionalLong.of(site.wallAt(released)) : OptionalLong.empty();
    }

    private void hearKnown(ReceiverSession session, Stamped record) {
        long before = site.latest();
        boolean fresh = record.stamp().elapsed() >= session.lastElapsed;
        if (fresh) {
            site.reanchor(
                    session,
                    record.stamp(),
                    !(record instanceof Spooled) && session.lastElapsed != ReceiverSession.NEVER);
        }
        if (newcomers.isEmpty()) {
            take(session, record);
            return;
        }
        reorderBuffer.begin(before, site.listened());
        take(session, record);
        if (fresh) {
            takeAll(newcomers.admitSince(before));
        }
    }

    private void hearUnknown(Stamped record) {
        Stamp stamp = record.stamp();
        boolean agrees = SiteTime.agree(site.byWall(stamp), site.latest());
        // A session begins with a Spooled record. One that is first met in any other way began before the log's oldest
        // record.
        boolean doubtful = record instanceof Spooled
                ? site.hasStarted() && !(agrees && newcomers.isEmpty())
                : newcomers.has(stamp.receiver());
        if (!doubtful) {
            take(site.admit(stamp, agrees && site.hasStarted() ? site.byWall(stamp) : site.latest()), record);
            return;
        }
        newcomers.add(record);
        if (newcomers.areOnTheirOwn()) {
            takeAll(newcomers.admitByVote());
        }
    }

    private void takeAll(List<Stamped> waited) {
        reorderBuffer.begin(site.latest() - AGREEMENT_MILLIS, site.listened());
        for (Stamped record : waited) {
            if (record instanceof Spooled spooled) {
                site.endSessionsBefore(spooled);
            }
            ReceiverSession session = site.find(record.stamp().receiver());
            take(session != null ? session : site.admit(record.stamp(), site.latest()), record);
        }
    }

    private void take(ReceiverSession session, Stamped record) {
        Stamp stamp = record.stamp();
        long before = site.latest();
        boolean fresh = stamp.elapsed() >= session.lastElapsed;
        long time = fresh ? site.hear(session, stamp) : Math.min(before, site.timeOf(session, stamp));
        if (record instanceof Spooled spooled) {
            inherit(session, spooled);
            boolean owes = (spooled.more() || !spooled.batches().isEmpty()) && !isFarBehind(session);
            if (time - before >= AGREEMENT_MILLIS || (owes && !reorderBuffer.isOn())) {
                reorderBuffer.begin(time, site.listened());
            }
            for (EventBatch batch : spooled.batches()) {
                ReceiverSession author = authorOf(batch.stamp(), session, time);
                long accepted = Math.min(time, site.acceptanceOf(author, batch.stamp()));
                pass(author, new Placed(accepted, batch, true));
                advanceFrontier(session, accepted);
            }
            session.hasBacklog = fresh ? spooled.more() : session.hasBacklog;
            if (!spooled.more()) {
                pass(session, new Placed(time, new Tick(stamp), false));
                advanceFrontier(session, time);
            }
        } else {
            session.hasBacklog &= !fresh;
            pass(session, new Placed(time, record, false));
            advanceFrontier(session, time);
        }
    }

    private void inherit(ReceiverSession session, Spooled record) {
        session.alone = record.alone();
        for (String id : record.succeeds()) {
            ReceiverSession earlier = site.find(id);
            if (earlier != null) {
                session.frontier = Math.max(session.frontier, earlier.frontier);
            }
        }
    }

    /**
     * The session that made a stamp. One that began and ended during an outage is seen only in its successor's backlog,
     * and shares the successor's wall clock.
     */
    private ReceiverSession authorOf(Stamp stamp, ReceiverSession sender, long sentAt) {
        ReceiverSession author = site.find(stamp.receiver());
        if (author != null) {
            author.lastRecordAt = site.latest();
            return author;
        }
        long byWall = stamp.wall() - sender.wallOffset;
        boolean credible = stamp.wall() >= Reading.EARLIEST_TRUSTED && byWall <= sentAt;
        return site.admit(
                stamp, credible ? byWall : sender.frontier != ReceiverSession.NEVER ? sender.frontier : sender.anchor);
    }

    private void advanceFrontier(ReceiverSession session, long time) {
        if (!session.hasHole(site.listened())) {
            session.frontier = Math.max(session.frontier, time);
        }
    }

    private void pass(ReceiverSession author, Placed placed) {
        if (placed.record() instanceof EventBatch batch && !batch.readings().isEmpty() && !isNew(author, batch)) {
            return;
        }
        long elapsed = placed.record().stamp().elapsed();
        long time = placed.time();
        if (elapsed >= author.placedElapsed) {
            // Its anchor may have moved back, but its own order must stand.
            time = Math.max(time, author.placedAt);
            author.placedElapsed = elapsed;
            author.placedAt = time;
        }
        Placed ordered = time == placed.time() ? placed : new Placed(time, placed.record(), placed.spooled());
        if (reorderBuffer.isOn()) {
            reorderBuffer.add(ordered);
        } else {
            release(ordered);
        }
    }

    /** A batch is sent again whole, so its first number stands for all. */
    private boolean isNew(ReceiverSession author, EventBatch batch) {
        Ranges seen = author.seen;
        long first = batch.firstSequence();
        if (seen.contains(first)) {
            return false;
        }
        if (first > seen.end() && !seen.isEmpty() && !author.alone && !author.hasHole(site.listened())) {
            author.hole = seen.end();
            author.holeUntil = site.listened() + SiteTime.GRACE;
            if (!reorderBuffer.isOn()) {
                reorderBuffer.begin(site.latest(), site.listened());
            }
        }
        seen.add(first, first + batch.readings().size());
        return true;
    }

    private boolean isFarBehind(ReceiverSession session) {
        return session.frontier < released - SiteTime.GRACE;
    }

    private void releaseHeld() {
        long frontier = Long.MAX_VALUE;
        boolean moreToCome = false;
        for (ReceiverSession session : site.alive()) {
            if (!isFarBehind(session)) {
                frontier = Math.min(frontier, session.frontier);
                moreToCome |= session.hasBacklog || session.hasHole(site.listened());
            }
        }
        reorderBuffer.release(frontier, moreToCome, site.listened(), this::release);
    }

    private void release(Placed placed) {
        if (origin == ReceiverSession.NEVER) {
            origin = placed.time();
            released = origin;
        }
        long pause = placed.time() - released;
        released = Math.max(released, placed.time());
        String receiver = placed.record().stamp().receiver();
        boolean deaf =
                pause > SiteTime.LONGEST_PAUSE || (pause > QUICKEST_RESTART_MILLIS && isAloneAfterARestart(receiver));
        lastReceiver = receiver;
        EventBatch events = null;
        if (placed.record() instanceof EventBatch batch && !batch.readings().isEmpty()) {
            Stamp stamp = site.corrected(batch.stamp(), placed.time());
            List<Reading> unseen = redeliveries.unseen(batch);
            events = unseen.isEmpty()
                    ? null
                    : new EventBatch(
                            stamp, batch.firstSequence(), unseen, batch.actions(), batch.via(), batch.preview());
        }
        ready.add(new Release(
                released - origin,
                site.wallAt(released),
                deaf ? pause : 0,
                site.takeStep(),
                events,
                events != null && placed.spooled() && pause <= -AGREEMENT_MILLIS,
                pause <= -AGREEMENT_MILLIS ? null : placed.record().stamp()));
    }

    /** A sensor may have tried in vain during a restart that was over before the longest pause. */
    private boolean isAloneAfterARestart(String receiver) {
        return !receiver.equals(lastReceiver)
                && site.find(lastReceiver) != null
                && site.alive().stream().allMatch(session -> session.id.equals(receiver));
    }

    /** Writes no version: it is part of a snapshot that has one. */
    public void writeTo(DataOutputStream out) throws IOException {
        out.writeLong(origin);
        out.writeLong(released);
        out.writeUTF(lastReceiver);
        site.writeTo(out);
        newcomers.writeTo(out);
        reorderBuffer.writeTo(out);
        redeliveries.writeTo(out);
    }

    /** Fills a new instance. */
    public void readFrom(DataInputStream in) throws IOException {
        origin = in.readLong();
        released = in.readLong();
        lastReceiver = in.readUTF();
        site.readFrom(in);
        newcomers.readFrom(in);
        reorderBuffer.readFrom(in);
        redeliveries.readFrom(in);
    }
}
