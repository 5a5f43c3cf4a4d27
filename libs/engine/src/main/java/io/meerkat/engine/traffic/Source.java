package io.meerkat.engine.traffic;

import io.meerkat.model.event.Event;
import io.meerkat.model.event.Reading;
import org.jspecify.annotations.Nullable;

/** One device, as a sender of one type of event. */
public final class Source {
    /** What is kept elsewhere under a source's name. A source leads to one, which spares each event a second lookup. */
    public interface Namesake {

        /** The source has been forgotten. */
        void unlink();
    }

    final String name;

    /** An event with an earlier device time is late. */
    long earliest = Event.NO_TIME;

    boolean onReceiverTime;
    long lastHeard;
    boolean forgotten;
    private @Nullable Namesake namesake;

    Source(String name) {
        this.name = name;
    }

    /** Only a shortcut: no decision may depend on it, since snapshots leave it out. */
    public @Nullable Namesake namesake() {
        return namesake;
    }

    public void link(@Nullable Namesake next) {
        namesake = next;
    }

    /**
     * Takes the event as its newest, or says that it has sent a newer one.
     *
     * @param straggler it comes long after its acceptance, and so can be late even without a device time
     */
    public boolean isAheadOf(Event event, boolean straggler) {
        return !advanceTo(event)
                && (event.hasDeviceTime()
                        || (straggler && (onReceiverTime || event.received() + Reading.CLOCK_TOLERANCE < earliest)));
    }

    /** Takes the event as its newest, unless it is older than one before it. */
    public boolean advanceTo(Event event) {
        // A device's clock may differ from the receiver's, so after an event without one only the clearly old are late.
        long time = event.hasDeviceTime() ? event.deviceTime() : event.received() - Reading.CLOCK_TOLERANCE;
        if (time < earliest) {
            return false;
        }
        earliest = time;
        onReceiverTime = !event.hasDeviceTime();
        return true;
    }

    void forget() {
        forgotten = true;
        if (namesake != null) {
            namesake.unlink();
        }
    }
}
