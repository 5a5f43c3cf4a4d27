package io.meerkat.engine.traffic;

import io.meerkat.engine.keys.KeyColumn;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.Reading;
import org.jspecify.annotations.Nullable;

/** One device, as a sender of one type of event. It tells a late reading from one whose clock has started again. */
public final class SourceState extends KeyColumn.Entry {
    static final int BYTES = 52;

    /** How an event stands to those that its source sent before. */
    public enum Order {
        IN_ORDER,
        LATE,
        /** It is the first to count on a clock that has been set. */
        NEW_CLOCK
    }

    /** An event with an earlier time is late. */
    long lateBefore = Event.NO_TIME;

    boolean onReceiverTime;

    /** The ordinal of its last event, which tells the quietest sources. */
    long lastOrdinal;

    /** Null until it has been behind its own newest. */
    @Nullable
    DeviceClock clock;

    /**
     * Takes the event as its newest, unless it has sent a newer one.
     *
     * @param straggler it comes long after its acceptance, and so can be late even without a device time
     * @param imported it was sent without actions, as old files are
     */
    Order classify(Event event, boolean straggler, boolean imported, RecentReadings recent) {
        if (!event.hasDeviceTime()) {
            // A device's clock may differ from the receiver's, so after an event without one only the clearly old are
            // late.
            long time = event.received() - Reading.CLOCK_TOLERANCE;
            if (time >= lateBefore) {
                lateBefore = time;
                onReceiverTime = true;
                return Order.IN_ORDER;
            }
            boolean late = straggler && (onReceiverTime || event.received() + Reading.CLOCK_TOLERANCE < lateBefore);
            return late ? Order.LATE : Order.IN_ORDER;
        }
        long time = event.deviceTime();
        Order order = Order.IN_ORDER;
        if (time < lateBefore || clock != null) {
            DeviceClock deviceClock = clock == null ? new DeviceClock() : clock;
            order = deviceClock.classify(event, lateBefore, imported, recent);
            time += deviceClock.correction;
            clock = deviceClock.isIdle() ? null : deviceClock;
        }
        if (order != Order.LATE) {
            lateBefore = time;
            onReceiverTime = false;
            recent.add(event);
        }
        return order;
    }

    /** Whether its clock has ever started again. */
    public boolean hasRestarted() {
        return clock != null && clock.restarted;
    }

    /** The event with its time put right, if its device's clock has started again from a wrong time. */
    public Event corrected(Event event) {
        return clock == null || clock.correction == 0 || !event.hasDeviceTime()
                ? event
                : event.withDeviceTime(event.deviceTime() + clock.correction);
    }
}
