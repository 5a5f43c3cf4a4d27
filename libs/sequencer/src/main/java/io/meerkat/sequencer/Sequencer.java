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

/**
 * Gives each batch of the log, and each message of a subscription, once, on one clock. Equal records in equal order give equal releases. Not thread-safe.
 *
 * <p>In normal flow a record is released at once. A backlog, or a hole in a receiver's sequence, starts a
 * {@link ReorderBuffer}, so that what several receivers spooled comes out as they accepted it. That waits for each receiver
 * that was alive before, unless it stays silent for {@link Spooled#GRACE} or time has long passed its backlog.
 */
public final class Sequencer {
    /** A shorter pause is no more than lies between two ticks. */
    private static final long QUICKEST_RESTART_MILLIS = 1_000;

    private final SiteTime site = new SiteTime();
    private final UnplacedSessions newcomers = new UnplacedSessions(site);
    private final ReorderBuffer holdBack = new ReorderBuffer();
    private final Redeliveries redeliveries = new Redeliveries();
    private final List<Release> ready = new ArrayList<>();

    /** The log's time at the first release, and at the last. */
    private long origin = ReceiverSession.NEVER;

    private long released = ReceiverSession.NEVER;

    /** The receiver whose record was released last. */
    private String lastReceiver = "";

    /** What this record lets go, which may be nothing, or much that came before it. */
    public List<Release> apply(Stamped record) {
        if (record instanceof Spooled spooled) {
            site.endLivesBefore(spooled);
        }
        ReceiverSession life = site.find(record.stamp().receiver());
        if (life != null) {
            hearKnown(life, record);
        } else {
            hearUnknown(record);
        }
        if (holdBack.isOn() && newcomers.isEmpty()) {
            releaseHeld();
        }
        List<Release> releases = List.copyOf(ready);
        ready.clear();
        return releases;
    }

    private void hearKnown(ReceiverSession life, Stamped record) {
        long before = site.latest();
        boolean fresh = record.stamp().elapsed() >= life.lastElapsed;
        if (fresh) {
            site.reanchor(
                    life, record.stamp(), !(record instanceof Spooled) && life.lastElapsed != ReceiverSession.NEVER);
        }
        if (newcomers.isEmpty()) {
            take(life, record);
            return;
        }
        holdBack.begin(before, site.listened());
        take(life, record);
        if (fresh) {
            takeAll(newcomers.admitSince(before));
        }
    }

    private void hearUnknown(Stamped record) {
        Stamp stamp = record.stamp();
        boolean agrees = SiteTime.agree(site.byWall(stamp), site.latest());
        // A life opens with Spooled, so one that is met in any other way has been there all along.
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
        holdBack.begin(site.latest() - AGREEMENT_MILLIS, site.listened());
        for (Stamped record : waited) {
            if (record instanceof Spooled spooled) {
                site.endLivesBefore(spooled);
            }
            ReceiverSession life = site.find(record.stamp().receiver());
            take(life != null ? life : site.admit(record.stamp(), site.latest()), record);
        }
    }

    private void take(ReceiverSession life, Stamped record) {
        Stamp stamp = record.stamp();
        long before = site.latest();
        boolean fresh = stamp.elapsed() >= life.lastElapsed;
        long time = fresh ? site.hear(life, stamp) : Math.min(before, site.timeOf(life, stamp));
        if (record instanceof Spooled spooled) {
            inherit(life, spooled);
            boolean owes = (spooled.more() || !spooled.batches().isEmpty()) && !isFarBehind(life);
            if (time - before >= AGREEMENT_MILLIS || (owes && !holdBack.isOn())) {
                holdBack.begin(time, site.listened());
            }
            for (EventBatch batch : spooled.batches()) {
                ReceiverSession author = authorOf(batch.stamp(), life, time);
                long accepted = Math.min(time, site.acceptanceOf(author, batch.stamp()));
                pass(author, new Placed(accepted, batch, true));
                advanceFrontier(life, accepted);
            }
            life.hasBacklog = fresh ? spooled.more() : life.hasBacklog;
            if (!spooled.more()) {
                pass(life, new Placed(time, new Tick(stamp), false));
                advanceFrontier(life, time);
            }
        } else {
            life.hasBacklog &= !fresh;
            pass(life, new Placed(time, record, false));
            advanceFrontier(life, time);
        }
    }

    private void inherit(ReceiverSession life, Spooled record) {
        life.alone = record.alone();
        for (String id : record.succeeds()) {
            ReceiverSession earlier = site.find(id);
            if (earlier != null) {
                life.frontier = Math.max(life.frontier, earlier.frontier);
            }
        }
    }

    /** A life that began and ended in an outage is met only in its successor's backlog, and shares that one's wall clock. */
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

    private void advanceFrontier(ReceiverSession life, long time) {
        if (!life.hasHole(site.listened())) {
            life.frontier = Math.max(life.frontier, time);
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
        if (holdBack.isOn()) {
            holdBack.add(ordered);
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
            if (!holdBack.isOn()) {
                holdBack.begin(site.latest(), site.listened());
            }
        }
        seen.add(first, first + batch.readings().size());
        return true;
    }

    private boolean isFarBehind(ReceiverSession life) {
        return life.frontier < released - SiteTime.GRACE;
    }

    private void releaseHeld() {
        long frontier = Long.MAX_VALUE;
        boolean moreToCome = false;
        for (ReceiverSession life : site.alive()) {
            if (!isFarBehind(life)) {
                frontier = Math.min(frontier, life.frontier);
                moreToCome |= life.hasBacklog || life.hasHole(site.listened());
            }
        }
        holdBack.release(frontier, moreToCome, site.listened(), this::release);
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
                    : new EventBatch(stamp, batch.firstSequence(), unseen, batch.actions(), batch.via());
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
                && site.alive().stream().allMatch(life -> life.id.equals(receiver));
    }

    /** Writes no version: it is part of a snapshot that has one. */
    public void writeTo(DataOutputStream out) throws IOException {
        out.writeLong(origin);
        out.writeLong(released);
        out.writeUTF(lastReceiver);
        site.writeTo(out);
        newcomers.writeTo(out);
        holdBack.writeTo(out);
        redeliveries.writeTo(out);
    }

    /** Fills a new instance. */
    public void readFrom(DataInputStream in) throws IOException {
        origin = in.readLong();
        released = in.readLong();
        lastReceiver = in.readUTF();
        site.readFrom(in);
        newcomers.readFrom(in);
        holdBack.readFrom(in);
        redeliveries.readFrom(in);
    }
}
