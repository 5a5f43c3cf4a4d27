package io.meerkat.engine.budget;

import io.meerkat.engine.store.SnapshotReader;
import io.meerkat.engine.store.SnapshotWriter;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.Fields;
import io.meerkat.model.message.LogRecord;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The running totals that the limits are held against. Weighing the state takes a walk over it, so between walks the
 * meter adds up whatever may have been kept, and takes nothing off.
 *
 * <p>Allowances are earned by events and renewed by rounds, which are seconds of the log's time. Neither knows where a
 * record begins, so batching changes nothing.
 */
public final class Meter {
    /** Each event earns these steps, and this fraction of a round's. */
    private static final int STEPS_PER_EVENT = 1024;

    private static final int EVENTS_PER_ROUND = 5000;

    /** How many rounds' steps may be saved, since deadlines and held events cost long after they have earned. */
    private static final int ROUNDS_SAVED = 4;

    private static final int MOST_STEPS_FOR_GROWTH = 128;

    private static final int MOST_LAYOUTS = 16;
    private static final int LIGHT_LAYOUT = 8192;

    /** Far beyond any real use, and far from overflowing. */
    private static final LogRecord.Budget NONE = new LogRecord.Budget("", 1L << 56, 1L << 56);

    /** The FINALs of one cause, which are in memory together. */
    final Pool atOnce = new Pool();

    /** The FINALs of one round that are beyond a rule's few for each cause. */
    final Pool surplus = new Pool();

    final Pool alarms = new Pool();

    /** These tell a share when its totals are out of date. */
    long round;

    long cause;

    boolean causedByEvent;

    private final List<List<String>> recentLayouts = new ArrayList<>();
    private LogRecord.Budget limits = NONE;
    private Runnable onOverwork = () -> {};
    private long room;
    private long stepsPerEvent;
    private long stepsLeft;
    private boolean pressed;
    private boolean kept;

    /** One of the recent ones. */
    private @Nullable List<String> lastLayout;

    /** What the values of that layout weigh if they are all numbers. */
    private long lastNumbers;

    /** A meter has no limits until it is given some. */
    public Meter() {
        limit(NONE);
        beginRound();
        room = NONE.bytes();
    }

    public LogRecord.Budget limits() {
        return limits;
    }

    public void limit(LogRecord.Budget budget) {
        limits = budget;
        stepsPerEvent = STEPS_PER_EVENT + budget.steps() / EVENTS_PER_ROUND;
        stepsLeft = budget.steps();
        atOnce.capacity = budget.bytes() / 2;
        surplus.capacity = budget.bytes() / 2;
        alarms.capacity = budget.bytes() / 2;
        room = Math.min(room, 0);
    }

    public void onOverwork(Runnable throttle) {
        onOverwork = throttle;
    }

    public void beginRound() {
        round++;
        surplus.used = 0;
        pressed = false;
        stepsLeft = Math.max(stepsLeft, limits.steps());
    }

    /** Begins the work of one event or deadline. */
    public void beginCause(boolean event) {
        cause++;
        causedByEvent = event;
        atOnce.used = 0;
    }

    public long cause() {
        return cause;
    }

    public long stepsPerEvent() {
        return stepsPerEvent;
    }

    /** An event has come from outside. A heavy one earns more, since each of its FINALs carries a copy. */
    public void earn(long eventBytes) {
        stepsLeft = Math.min(stepsLeft + stepsPerEvent + eventBytes / 4, ROUNDS_SAVED * limits.steps());
    }

    /** State has been shed. For the rest of the round, whatever is added must be shed too, and that is work. */
    public void press() {
        pressed = true;
    }

    public long room() {
        return room;
    }

    /** The steps that the growth since an earlier {@link #room} costs. */
    public long stepsForGrowthSince(long earlier) {
        return pressed ? Math.min(earlier - room, MOST_STEPS_FOR_GROWTH) : 0;
    }

    /** The state may have grown by so much. */
    public void grew(long bytes) {
        room -= bytes;
    }

    /** The present event is held in a place that was not holding another. */
    public void keep() {
        kept = true;
    }

    /**
     * An event from outside has been through the rules. Returns its weight. Unless it was kept, it has only taken other
     * events' places, and those weighed at least what an empty one does.
     */
    public long passed(Event event) {
        long bytes = grew(event);
        room += kept ? 0 : Weights.EMPTY_EVENT;
        kept = false;
        return bytes;
    }

    /** Whether one more step, and an event with only these numbers, can neither start a census nor throttle a rule. */
    @SuppressWarnings("ReferenceEquality") // An equal but distinct layout only takes the long way.
    public boolean isAtEase(Fields data) {
        return data.names() == lastLayout && !kept && stepsLeft > 0 && room > lastNumbers;
    }

    /** The same as {@link #passed} and {@link #earn}, for an event with a short source that {@link #isAtEase} allowed. */
    public void passedPlain() {
        room -= lastNumbers;
        earn(Weights.EMPTY_EVENT + lastNumbers);
    }

    /** The event may have been kept. Returns its weight. */
    @SuppressWarnings("ReferenceEquality") // An equal but distinct layout only costs a second look.
    public long grew(Event event) {
        long bytes = Weights.ofEvent(event);
        room -= bytes;
        if (event.data().names() != lastLayout) {
            note(event.data().names());
        }
        return bytes;
    }

    private void note(List<String> names) {
        long weight = Weights.ofNames(names);
        if (!recentLayouts.contains(names)) {
            // Once in the event, and once among the field names seen, where each takes a node.
            room -= 4 * weight;
            if (weight <= LIGHT_LAYOUT) {
                recentLayouts.add(0, names);
                recentLayouts
                        .subList(Math.min(MOST_LAYOUTS, recentLayouts.size()), recentLayouts.size())
                        .clear();
            }
        }
        if (weight <= LIGHT_LAYOUT) {
            lastLayout = names;
            lastNumbers = 8L * names.size();
        }
    }

    public boolean isCensusDue() {
        return room <= 0;
    }

    /** Whether the present event or deadline has taken the state well past the budget, before anything could be shed. */
    public boolean isBursting() {
        return room < -limits.bytes() / 4;
    }

    /** The state has been weighed, and may grow by so much before it is weighed again. */
    public void allow(long bytes) {
        room = bytes;
    }

    public void write(SnapshotWriter out) throws IOException {
        out.writeLong(limits.bytes());
        out.writeLong(limits.steps());
        out.writeLong(room);
        out.writeLong(stepsLeft);
        out.writeLong(surplus.used);
        out.writeBoolean(pressed);
        out.writeBoolean(kept);
        out.writeAll(recentLayouts, names -> out.writeAll(names, out::writeText));
    }

    public void read(SnapshotReader in) throws IOException {
        limit(new LogRecord.Budget("", in.readLong(), in.readLong()));
        room = in.readLong();
        stepsLeft = in.readLong();
        surplus.used = in.readLong();
        pressed = in.readBoolean();
        kept = in.readBoolean();
        in.readEach(() -> {
            List<String> names = new ArrayList<>();
            in.readEach(() -> names.add(in.readText()));
            recentLayouts.add(List.copyOf(names));
        });
    }

    /** Each throttling halves the pace, so 10,000 rules are down to what events pay for within a few rounds' steps. */
    void work(long steps) {
        stepsLeft -= steps;
        if (stepsLeft < 0) {
            stepsLeft = limits.steps() / 4;
            onOverwork.run();
        }
    }
}
