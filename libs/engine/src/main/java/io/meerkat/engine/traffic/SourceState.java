package io.meerkat.engine.traffic;

import io.meerkat.engine.keys.KeyColumn;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.Reading;
import org.jspecify.annotations.Nullable;

/** The newest time of one source for one type of event. It tells a late reading from one whose clock has restarted. */
public final class SourceState extends KeyColumn.Entry {
    static final int BYTES = 52;

    /** How an event's time relates to those of its source's earlier events. */
    public enum Order {
        IN_ORDER,
        LATE,
        /** The event is the first to be accepted on a clock that has been set or restarted. */
        NEW_CLOCK
    }

    /** An event with a time before this is late. */
    long lateBefore = Event.NO_TIME;

    boolean onReceiverTime;

    /** The ordinal of the source's last event. The least recent sources are shed first. */
    long lastOrdinal;

    /** It is null unless the source has reported a time behind its own newest. */
    @Nullable
    DeviceClock clock;

    /**
     * Classifies an event, and takes its time as the source's newest unless it is late.
     *
     * @param straggler whether it comes long after a receiver accepted it, and so can be late even without a device
     *     time
     * @param imported whether it was sent without actions, as old files are
     */
    Order classify(Event event, boolean straggler, boolean imported, RecentReadings recent) {
        if (!event.hasDeviceTime()) {
            // A device's clock may differ from the receiver's, so after an event with no device time only clearly older
            // ones are late.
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

    /** Returns whether the source's clock has ever restarted. */
    public boolean hasRestarted() {
        return clock != null && clock.restarted;
    }

    /** Returns the event with its time corrected, if its device's clock has restarted from a wrong time. */
    public Event corrected(Event event) {
        return clock == null || clock.correction == 0 || !event.hasDeviceTime()
                ? event
                : event.withDeviceTime(event.deviceTime() + clock.correction);
    }
}
