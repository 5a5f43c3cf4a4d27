package io.meerkat.engine.dispatch;

import io.meerkat.engine.budget.Meter;
import io.meerkat.engine.budget.Share;
import io.meerkat.engine.rule.Moment;
import io.meerkat.engine.traffic.Source;
import io.meerkat.engine.traffic.Traffic;
import io.meerkat.engine.traffic.TypeTraffic;
import io.meerkat.model.event.Event;
import org.jspecify.annotations.Nullable;

/**
 * A short way for one batch's ordinary readings of one type: those of a known device, in order, that no rule needs to
 * see. It must leave the very state that the long way would, since a restored replica takes the long way at first.
 */
public final class Skimmer {
    private final Partition partition;
    private final QuietBands bands;
    private final TypeTraffic traffic;
    private final Throttle throttle;
    private final Line line;
    private final Moment moment;
    private final Meter meter;
    private final Share share;

    private Skimmer(Partition partition, QuietBands bands, TypeTraffic traffic, Throttle throttle, Line line) {
        this.partition = partition;
        this.bands = bands;
        this.traffic = traffic;
        this.throttle = throttle;
        this.line = line;
        moment = partition.moment;
        meter = moment.meter();
        share = partition.sponsorShare();
    }

    /** Null if every event of the type must go the long way. */
    static @Nullable Skimmer of(String type, @Nullable Route route, Traffic traffic, Throttle throttle, Line line) {
        GuardIndex index = route != null && route.partitions.length == 1 ? route.indexes[0] : null;
        QuietBands bands = index == null ? null : index.quietBands();
        if (route == null || bands == null || !route.partitions[0].isPlain()) {
            return null;
        }
        TypeTraffic known = traffic.of(type);
        return known == null ? null : new Skimmer(route.partitions[0], bands, known, throttle, line);
    }

    /** Takes the event, or else changes nothing and returns false. */
    @SuppressWarnings("ReferenceEquality") // A partition is only ever itself.
    public boolean takes(Event event) {
        if (!bands.contain(event.data()) || event.id() != null || throttle.isEngaged()) {
            return false;
        }
        Source source = traffic.sourceIfNothingIsNew(event);
        long time = event.time();
        if (source == null
                || !(source.namesake() instanceof ClockedKey key)
                || key.awaiting
                || key.partition != partition
                || time <= key.settled
                || time >= key.earliest
                || key.provisional
                || !key.isOn(line)
                || !meter.isAtEase(event.data())
                || !source.advanceTo(event)) {
            return false;
        }
        traffic.hear(source, event);
        meter.beginCause(true);
        throttle.countEvent();
        share.work(1);
        moment.nextOrdinal();
        key.arrive(time, moment.now(), !event.hasDeviceTime());
        key.settle(time);
        key.remember(event, time);
        partition.timers.bringForward(key);
        meter.passedPlain();
        return true;
    }
}
