package io.meerkat.engine.dispatch;

import io.meerkat.engine.rule.Counts;
import io.meerkat.engine.rule.Handler;
import io.meerkat.engine.rule.Moment;
import io.meerkat.engine.rule.Rule;
import io.meerkat.engine.store.SnapshotReader;
import io.meerkat.engine.store.SnapshotWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Takes the busiest rules out of a round that has too much work. Nothing of this outlasts the round. */
final class Throttle {
    /** Costs are told apart only by powers of two, from this many steps for each event. */
    private static final int ORDINARY_STEPS = 16;

    private record Load(Handler<?> handler, long steps) {}

    private final Partitions partitions;
    private final Moment moment;
    private final Set<String> missedTypes = new TreeSet<>();
    private boolean engaged;
    private long events;

    Throttle(Partitions partitions, Moment moment) {
        this.partitions = partitions;
        this.moment = moment;
    }

    boolean isEngaged() {
        return engaged;
    }

    void countEvent() {
        events++;
    }

    void dispatching(String type) {
        if (engaged) {
            missedTypes.add(type);
        }
    }

    /**
     * Stops the rules that did half of the latest work, or fewer if the events paid well for the rest: the costliest,
     * then patterns before alarms, then the newest.
     */
    void engage() {
        List<Load> loads = new ArrayList<>();
        for (Partition partition : partitions.all()) {
            partition.open.forEach(handler ->
                    loads.add(new Load(handler, handler.rule().share().takeSteps())));
        }
        loads.removeIf(load -> load.steps() == 0);
        long total = loads.stream().mapToLong(Load::steps).sum();
        long half = total / 2;
        long bearable =
                Math.max(half, Math.min(total - 1, events * moment.meter().stepsPerEvent() / 4 * 3));
        long slight = half / Math.max(1, loads.size());
        long ordinary = ORDINARY_STEPS * (events + 1);
        loads.sort(Comparator.<Load>comparingLong(load -> Long.highestOneBit(load.steps() / ordinary))
                .thenComparing(load -> load.handler().rule().isPattern())
                .thenComparing(load -> load.handler().rule().incarnation())
                .reversed());
        for (Load load : loads) {
            if (total > bearable && load.steps() >= slight) {
                total -= load.steps();
                load.handler().rule().throttle(true);
                load.handler().rule().counts().add(Counts.Of.THROTTLED, 1);
            }
        }
        narrow();
        events = 0;
    }

    /** Ends the round. The deadlines that throttled rules have missed are then overdue. */
    void release() {
        events = 0;
        if (!engaged) {
            return;
        }
        for (Partition partition : partitions.all()) {
            if (partition.open.size() == partition.handlers.size()) {
                continue;
            }
            List<ClockedKey> keys = partition.keys.values().stream()
                    .filter(key -> !key.isIdle())
                    .toList();
            for (Handler<?> handler : partition.handlers.values()) {
                Rule rule = handler.rule();
                if (rule.isThrottled() && !Collections.disjoint(missedTypes, partition.shape.seen())) {
                    keys.forEach(handler::onMissed);
                }
                if (rule.isThrottled()) {
                    keys.forEach(handler::onDelayed);
                }
                rule.throttle(false);
            }
            partition.reopen();
            partition.keys.values().forEach(partition::reschedule);
        }
        partitions.narrow(false);
        engaged = false;
        missedTypes.clear();
    }

    void write(SnapshotWriter out) throws IOException {
        out.writeBoolean(engaged);
        out.writeLong(events);
        out.writeAll(missedTypes, out::writeText);
    }

    /** The rules must have been read first. */
    void read(SnapshotReader in) throws IOException {
        if (in.readBoolean()) {
            narrow();
        }
        events = in.readLong();
        in.readEach(() -> missedTypes.add(in.readText()));
    }

    private void narrow() {
        partitions.all().forEach(Partition::reopen);
        partitions.narrow(true);
        engaged = true;
    }
}
