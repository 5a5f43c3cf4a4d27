package io.meerkat.engine.dispatch;

import io.meerkat.engine.budget.MemoryEstimate;
import io.meerkat.engine.budget.SizeEstimates;
import io.meerkat.engine.keys.KeyTable;
import io.meerkat.engine.rule.Adjustment;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.store.SnapshotReader;
import io.meerkat.engine.store.SnapshotWriter;
import io.meerkat.model.event.Event;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** A key with its own clock, and its place among the timers. */
public final class ClockedKey extends Key {
    /** An event that waits for {@code lateness} to pass. */
    record Held(Event event, long arrival, boolean actionsAllowed) {
        static final Comparator<Held> ORDER =
                Comparator.<Held>comparingLong(held -> held.event().time()).thenComparingLong(Held::arrival);
    }

    /** What few keys have, apart so that the others are small. */
    static final class Unusual {
        final PriorityQueue<Held> held = new PriorityQueue<>(1, Held.ORDER);

        @Nullable
        Event late;

        long outage;

        /** The subjects of guards that have been unknown in all its readings since a time, and the number of those. */
        int unknown;

        long unknownSince;
        int unknownReadings;

        boolean isEmpty() {
            return held.isEmpty() && late == null && outage == 0 && unknown == 0;
        }
    }

    /** What a key weighs, with its entries among the partition's keys and the timers. */
    public static final int BYTES = 164;

    private static final int UNUSUAL_BYTES = 104;
    private static final int HELD_BYTES = 32;
    private static final long STALE_AFTER = Duration.ofMinutes(1).toMillis();

    final Partition partition;

    /** Breaks ties between keys whose deadlines fall together. */
    final long serial;

    /** The time of its newest event, and the elapsed time at which that arrived. */
    long newest;

    private long arrivedAt;

    /** Whether it has sent nothing yet, so that its clock is only the receiver's. */
    boolean provisional = true;

    private boolean onReceiverTime = true;

    /** The newest time at which an event has been matched. */
    long settled = LONG_AGO;

    /** Whether its last event may run actions. Its deadlines inherit this, so an old file cannot start a pump later. */
    boolean actionsAllowed = true;

    /** Whether its last event's device time could not be used as it was. */
    boolean wrongClock;

    /** Whether the event that is being matched is its first. */
    boolean firstHeard;

    /** What its last event came through, and how much of the time that was down its deadlines have moved by. */
    SubscriptionUptime line = SubscriptionUptime.NONE;

    private long credited;

    @Nullable
    Unusual unusual;

    /** Its entry among the timers: when, in elapsed time, and where in the heap. */
    long due = NEVER;

    int heapIndex = -1;

    ClockedKey(Partition partition, long serial) {
        this.partition = partition;
        this.serial = serial;
        newest = partition.moment.causedAt();
        arrivedAt = partition.moment.now();
    }

    @Override
    public long clock() {
        return clockAt(partition.moment.now());
    }

    @Override
    public boolean isOnReceiverTime() {
        return onReceiverTime;
    }

    @Override
    public @Nullable String whyUnheard() {
        return line.whyUnheard;
    }

    @Override
    public long outage() {
        return unusual == null ? 0 : unusual.outage;
    }

    public long serial() {
        return serial;
    }

    public boolean hadWrongClock() {
        return wrongClock;
    }

    public @Nullable Event lastLate() {
        return unusual == null ? null : unusual.late;
    }

    /** How many of its events are held for {@code lateness}. */
    public int held() {
        return unusual == null ? 0 : unusual.held.size();
    }

    public boolean isRemoved() {
        return number() == KeyTable.NONE;
    }

    long earliest() {
        return earliest;
    }

    void expectAt(long deadline) {
        earliest = Math.min(earliest, deadline);
    }

    void setEarliest(long deadline) {
        earliest = deadline;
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

    /**
     * Returns the time at which an event counts: its own, or the key's newest if it is no newer. If the key's clock has run
     * well past that, because this source is far behind another or its own clock is stuck, the clock is the newest time.
     * Otherwise a hold or an absence that the event starts would be over before it began.
     */
    long settle(Event event) {
        if (event.time() > settled) {
            settled = event.time();
        } else if (clock() - settled > STALE_AFTER && held() == 0) {
            settled = clock();
        }
        actionsAllowed = partition.moment.actionsAllowed();
        return settled;
    }

    /** An event of a type that the rules match has counted at this time. */
    void hear(Event event, long time, Matcher.Layout layout) {
        firstHeard = heard == LONG_AGO;
        heard = partition.moment.ordinal();
        refused = false;
        // An event from a source whose clock is behind its key's is a sign of life now, not back then.
        silentSince = partition.lateness > 0 && event.time() == time ? time : Math.max(time, clock());
        if (unusual != null) {
            unusual.outage = 0;
            unusual = unusual.isEmpty() ? null : unusual;
        }
        remember(event, time, actionsAllowed, layout.token(), partition.plan);
    }

    /** Makes its clock show a time, with everything that it holds moved too, so that no interval changes. */
    void setTo(long time) {
        shift(time - (clock() + partition.lateness));
    }

    void shift(long millis) {
        newest += millis;
        silentSince += millis;
        settled = shifted(settled, millis);
        shiftValues(millis);
        states().forEach(state -> state.shift(millis));
        if (unusual != null) {
            unusual.unknownSince += millis;
        }
        adjust(new Adjustment.ClockSet());
    }

    /** Nobody was listening for so long, which is no silence. */
    void passGap(long millis) {
        silentSince += millis;
        adjust(new Adjustment.Gap(millis));
    }

    /** Whether {@link #useLine} would change nothing. Every event asks. */
    @SuppressWarnings("ReferenceEquality") // A line is only ever itself.
    boolean isOn(SubscriptionUptime other) {
        return line == other && credited == other.unheard;
    }

    /** Moves its deadlines by the time that its line was down, and goes on with that line or another. */
    void useLine(SubscriptionUptime next) {
        long owed = line.unheard - credited;
        line = next;
        credited = next.unheard;
        if (owed > 0) {
            unusual().outage += owed;
        }
        adjust(new Adjustment.Outage(owed));
    }

    long nextRelease() {
        return held() == 0 ? NEVER : unusual().held.element().event().time();
    }

    void hold(Held event) {
        unusual().held.add(event);
        partition.moment.meter().grew(UNUSUAL_BYTES + HELD_BYTES + SizeEstimates.withNames(event.event()));
    }

    void noteLate(Event event) {
        Event before = lastLate();
        partition
                .moment
                .meter()
                .grew(Math.max(
                        0,
                        SizeEstimates.withNames(event)
                                - (before == null ? -UNUSUAL_BYTES : SizeEstimates.withNames(before))));
        unusual().late = event;
    }

    public void forgetLate() {
        if (unusual != null) {
            unusual.late = null;
        }
    }

    Unusual unusual() {
        unusual = unusual == null ? new Unusual() : unusual;
        return unusual;
    }

    /** Takes on the clock that the key has in another partition, if that is further on. */
    void catchUpWith(ClockedKey other) {
        if (provisional || (!other.provisional && other.newest > newest)) {
            newest = other.newest;
            arrivedAt = other.arrivedAt;
            provisional = other.provisional;
            onReceiverTime = other.onReceiverTime;
            actionsAllowed = other.actionsAllowed;
            line = other.line;
            credited = other.credited;
        }
        settled = Math.max(settled, other.settled);
    }

    /** Takes on when the key was last heard in another partition, if that is later. */
    void hearAs(ClockedKey other, long time) {
        if (other.heard > heard) {
            heard = other.heard;
            silentSince = time;
            if (other.outage() != outage()) {
                unusual().outage = other.outage();
            }
        }
    }

    /** Enters what it holds apart from its rules' states. */
    public void weigh(MemoryEstimate.Account account) {
        account.add(BYTES + partition.keys.table().bytes(number()));
        weighValues(account);
        if (unusual != null && !unusual.isEmpty()) {
            account.add(UNUSUAL_BYTES + (long) HELD_BYTES * held());
            account.add(unusual.late);
            unusual.held.forEach(each -> account.add(each.event()));
        }
    }

    void write(SnapshotWriter out) throws IOException {
        for (long number : new long[] {newest, arrivedAt, settled, heard, silentSince, credited}) {
            out.writeLong(number);
        }
        out.writeText(line.input);
        for (boolean flag : new boolean[] {provisional, onReceiverTime, actionsAllowed, wrongClock, refused}) {
            out.writeBoolean(flag);
        }
        out.writeBoolean(unusual != null && !unusual.isEmpty());
        if (unusual != null && !unusual.isEmpty()) {
            out.writeEvent(unusual.late);
            out.writeAll(unusual.held.stream().sorted(Held.ORDER).toList(), each -> {
                out.writeEvent(each.event());
                out.writeLong(each.arrival());
                out.writeBoolean(each.actionsAllowed());
            });
            out.writeLong(unusual.outage);
            out.writeInt(unusual.unknown);
            out.writeLong(unusual.unknown == 0 ? 0 : unusual.unknownSince);
            out.writeInt(unusual.unknown == 0 ? 0 : unusual.unknownReadings);
        }
        writeValues(out);
    }

    void read(SnapshotReader in, InputHealth lines) throws IOException {
        readClock(in, lines);
        refused = in.readBoolean();
        if (in.readBoolean()) {
            Unusual its = unusual();
            its.late = in.readEventOrNull();
            readHeld(in);
            its.outage = in.readLong();
            its.unknown = in.readInt();
            its.unknownSince = in.readLong();
            its.unknownReadings = in.readInt();
        }
        readValues(in, partition.plan);
    }

    /** Format 1 has the same first part, but for the last flag, and with the time of the last event as {@code silentSince}. */
    void readClock(SnapshotReader in, InputHealth lines) throws IOException {
        newest = in.readLong();
        arrivedAt = in.readLong();
        settled = in.readLong();
        heard = in.readLong();
        silentSince = in.readLong();
        credited = in.readLong();
        line = lines.find(in.readText());
        provisional = in.readBoolean();
        onReceiverTime = in.readBoolean();
        actionsAllowed = in.readBoolean();
        wrongClock = in.readBoolean();
    }

    void readHeld(SnapshotReader in) throws IOException {
        in.readEach(() -> hold(new Held(in.readEvent(), in.readLong(), in.readBoolean())));
    }

    private void adjust(Adjustment adjustment) {
        states().forEach(state -> state.handler().adjust(this, adjustment));
        partition.reschedule(this);
    }
}
