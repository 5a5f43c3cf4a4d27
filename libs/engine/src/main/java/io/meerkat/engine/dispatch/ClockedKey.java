package io.meerkat.engine.dispatch;

import io.meerkat.engine.budget.Census;
import io.meerkat.engine.budget.Weights;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.store.SnapshotReader;
import io.meerkat.engine.store.SnapshotWriter;
import io.meerkat.engine.traffic.Source;
import io.meerkat.model.event.Event;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** A key with its own clock, and its place among the timers. */
final class ClockedKey extends Key implements Source.Namesake {
    /** An event that waits for {@code lateness} to pass. */
    record Held(Event event, long arrival, boolean actionsAllowed) {
        static final Comparator<Held> ORDER =
                Comparator.<Held>comparingLong(held -> held.event().time()).thenComparingLong(Held::arrival);
    }

    private static final long STALE_AFTER = Duration.ofMinutes(1).toMillis();

    /** What a key weighs, with its entries among the partition's keys and the timers. */
    static final int BYTES = 176;

    static final int HELD_BYTES = 32;

    final Partition partition;

    /** Breaks ties between keys whose deadlines fall together. */
    final long serial;

    /** The time of its newest event, and the elapsed time at which that arrived. */
    long newest;

    long arrivedAt;

    /** Whether it has sent nothing yet, so that its clock is only the receiver's. */
    boolean provisional = true;

    boolean onReceiverTime = true;

    /** The newest time at which an event has been matched. */
    long settled = LONG_AGO;

    /** Whether its last event may run actions. Its deadlines inherit this, so an old file cannot start a pump later. */
    boolean actionsAllowed = true;

    /** What its last event came through, and how much of the time that was down its deadlines have moved by. */
    Line line = Line.NONE;

    long credited;

    long lastOrdinal;

    @Nullable
    Event lastEvent;

    long lastTime;
    int alarms;

    /** Whether the strict rules must see its next event. */
    boolean awaiting;

    @Nullable
    PriorityQueue<Held> held;

    /** No deadline of this key is earlier. It is lowered at once but raised only when reached, which spares the timers. */
    long earliest = NEVER;

    /** Its entry among the timers: when, in elapsed time, and where in the heap. */
    long due = NEVER;

    int heapIndex = -1;

    /** The source that leads here. Of several types with one name, only the first does. */
    private @Nullable Source linked;

    ClockedKey(Partition partition, String id, long serial) {
        super(id);
        this.partition = partition;
        this.serial = serial;
    }

    void link(Source source) {
        // A skimmed event is not weighed, so its source must weigh nothing.
        if (linked == null && Weights.ofSource(id()) == 0) {
            linked = source;
            source.link(this);
        }
    }

    @Override
    public void unlink() {
        if (linked != null) {
            linked.link(null);
            linked = null;
        }
    }

    @Override
    public long clock() {
        return clockAt(partition.moment.now());
    }

    long clockAt(long now) {
        return newest + (now - arrivedAt) - partition.lateness;
    }

    /** The elapsed time at which its clock shows a time. */
    long elapsedAt(long time) {
        return time == NEVER ? NEVER : time + partition.lateness - newest + arrivedAt;
    }

    void arrive(long time, long now, boolean receiverTime) {
        if (provisional || time > newest) {
            onReceiverTime = receiverTime;
            newest = time;
            arrivedAt = now;
            provisional = false;
        }
    }

    /** An event counts at this time. */
    void settle(long time) {
        settled = time;
        lastOrdinal = partition.moment.ordinal();
        actionsAllowed = partition.moment.actionsAllowed();
    }

    void remember(Event event, long time) {
        lastEvent = event;
        lastTime = time;
    }

    /** A first event from a device whose clock is ahead must not seem to end a wait that was timed by the receiver's. */
    void setForwardTo(long time) {
        long ahead = time - (clock() + partition.lateness);
        if (ahead > 0) {
            shift(ahead);
        }
    }

    /**
     * The time at which an event counts: its own, or the key's newest if it is no newer. If the key's clock has run well
     * past that, because this source is far behind another or its own clock is stuck, the clock is the newest time.
     * Otherwise a hold or an absence that the event starts would be over before it began.
     */
    long timeFor(Event event) {
        if (event.time() > settled) {
            return event.time();
        }
        return clock() - settled > STALE_AFTER && nextRelease() == NEVER ? clock() : settled;
    }

    /** Sets its clock forward or back, with everything that it holds, so that no interval changes. */
    void shift(long millis) {
        newest += millis;
        lastTime += millis;
        settled = shifted(settled, millis);
        shiftStates(millis);
    }

    @Override
    public boolean isOnReceiverTime() {
        return onReceiverTime;
    }

    @Override
    public @Nullable String unheardInput() {
        return line.down ? line.input : null;
    }

    /** Whether {@link #useLine} would change nothing. Every event asks. */
    @SuppressWarnings("ReferenceEquality") // A line is only ever itself.
    boolean isOn(Line other) {
        return line == other && credited == other.unheard;
    }

    /** Moves its deadlines by the time that its line was down, and goes on with that line or another. */
    void useLine(Line next) {
        long owed = line.unheard - credited;
        if (owed > 0) {
            partition.holders(this).forEach(handler -> handler.onUnheard(this, owed, lastOrdinal));
        }
        boolean waited = owed > 0 || line.down;
        line = next;
        credited = next.unheard;
        if (waited) {
            partition.reschedule(this);
        }
    }

    /** Lets its deadlines run again, if its line has come back or been forgotten. */
    void resume(Lines lines) {
        if (!lines.has(line)) {
            useLine(Line.NONE);
        } else if (!line.down && !line.equals(Line.NONE)) {
            useLine(line);
            partition.reschedule(this);
        }
    }

    @Override
    protected void onOccupied() {
        partition.moment.meter().grew(slotBytes());
    }

    /** Enters what it holds apart from its rules' states. */
    void weigh(Census.Account account) {
        account.add(BYTES + Weights.ofText(id()) + (isIdle() ? 0 : slotBytes()));
        account.add(lastEvent);
        if (held != null) {
            account.add((long) HELD_BYTES * held.size());
            held.forEach(each -> account.add(each.event()));
        }
    }

    private long slotBytes() {
        return 16 + 4L * partition.handlers.size();
    }

    long nextRelease() {
        return held == null || held.isEmpty() ? NEVER : held.element().event().time();
    }

    void hold(Held event) {
        held = held == null ? new PriorityQueue<>(Held.ORDER) : held;
        held.add(event);
        partition.moment.meter().grew(HELD_BYTES);
        partition.moment.meter().keep();
    }

    @Override
    public @Nullable Event lastEvent() {
        return lastEvent;
    }

    @Override
    public long lastTime() {
        return lastTime;
    }

    @Override
    public void awaitNextEvent() {
        awaiting = true;
    }

    @Override
    public void countAlarms(int change) {
        partition.alarmedKeys += Integer.signum(alarms + change) - Integer.signum(alarms);
        alarms += change;
    }

    /** Takes on the clock of the key that a changed rule had before, unless its own is further on. */
    void catchUpWith(ClockedKey other) {
        if (provisional || other.newest > newest) {
            newest = other.newest;
            arrivedAt = other.arrivedAt;
            provisional = other.provisional;
            onReceiverTime = other.onReceiverTime;
            actionsAllowed = other.actionsAllowed;
            line = other.line;
            credited = other.credited;
            lastEvent = other.lastEvent;
            lastTime = other.lastTime;
        }
        awaiting |= other.awaiting;
        settled = Math.max(settled, other.settled);
        lastOrdinal = Math.max(lastOrdinal, other.lastOrdinal);
    }

    void write(SnapshotWriter out) throws IOException {
        for (long number : new long[] {newest, arrivedAt, settled, lastOrdinal, lastTime, credited}) {
            out.writeLong(number);
        }
        out.writeText(line.input);
        out.writeBoolean(provisional);
        out.writeBoolean(onReceiverTime);
        out.writeBoolean(actionsAllowed);
        out.writeBoolean(awaiting);
        out.writeEvent(lastEvent);
        out.writeAll(held == null ? List.of() : held.stream().sorted(Held.ORDER).toList(), each -> {
            out.writeEvent(each.event());
            out.writeLong(each.arrival());
            out.writeBoolean(each.actionsAllowed());
        });
    }

    void read(SnapshotReader in, Lines lines) throws IOException {
        newest = in.readLong();
        arrivedAt = in.readLong();
        settled = in.readLong();
        lastOrdinal = in.readLong();
        lastTime = in.readLong();
        credited = in.readLong();
        line = lines.find(in.readText());
        provisional = in.readBoolean();
        onReceiverTime = in.readBoolean();
        actionsAllowed = in.readBoolean();
        awaiting = in.readBoolean();
        lastEvent = in.readEventOrNull();
        in.readEach(() -> hold(new Held(in.readEvent(), in.readLong(), in.readBoolean())));
    }
}
