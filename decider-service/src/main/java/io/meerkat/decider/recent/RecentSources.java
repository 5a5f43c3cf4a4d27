package io.meerkat.decider.recent;

import io.meerkat.engine.budget.SizeEstimates;
import io.meerkat.messages.LogRecord;
import io.meerkat.model.event.Event;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjDoubleConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the last event and the recent numbers of each type and source, for the console. When it is full, the sources
 * that have been quiet for longest are dropped. Thread-safe.
 */
public final class RecentSources {
    static final long MOST_BYTES = 4 << 20;

    private static final int SOURCE_BYTES = 280;

    /**
     * At most this many events are recorded in a burst, and a limited number each millisecond after that, since in a
     * flood the engine needs the processor.
     */
    private static final int BURST = 100_000;

    private static final int PER_MILLI = 2;

    /**
     * Past that limit, one event in this many is recorded. It is a prime, so that sensors which report in turn are all
     * sampled.
     */
    private static final int STRIDE = 101;

    private record Name(String type, String source) {}

    /** In order of when they were last heard. */
    private final Map<Name, Heard> all = new LinkedHashMap<>(16, 0.75f, true);

    private long bytes;
    private long allowance = BURST;
    private long allowedAt;
    private int toSkip;

    private final class Heard implements ObjDoubleConsumer<String> {
        final List<ValueRing> traces = new ArrayList<>(2);
        Event last;
        long weight;

        Heard(Event first) {
            last = first;
            grow(SOURCE_BYTES + SizeEstimates.ofText(first.source()) + SizeEstimates.ofEvent(first));
        }

        void take(Event event) {
            grow(SizeEstimates.ofEvent(event) - SizeEstimates.ofEvent(last));
            last = event;
            FieldSeries.eachNumber(event.data(), this);
        }

        @Override
        public void accept(String field, double value) {
            for (int i = 0; i < traces.size(); i++) {
                if (traces.get(i).field.equals(field)) {
                    // A quarter is left for new sources, so that no history grows at the cost of a source.
                    grow(traces.get(i).add(last.time(), value, bytes < MOST_BYTES / 4 * 3));
                    return;
                }
            }
            if (traces.size() < FieldSeries.MOST_FIELDS) {
                var trace = new ValueRing(field);
                traces.add(trace);
                grow(trace.bytes() + trace.add(last.time(), value, false));
            }
        }

        private void grow(long more) {
            weight += more;
            bytes += more;
        }
    }

    /** An event that is older than its source's last, as from an old file or a batch sent again, is passed over. */
    public synchronized void hear(LogRecord.EventBatch batch) {
        long now = batch.stamp().wall();
        allowance = Math.min(BURST, allowance + Math.max(0, now - allowedAt) * PER_MILLI);
        allowedAt = now;
        boolean thinned = allowance < batch.readings().size();
        allowance -= thinned ? 0 : batch.readings().size();
        int i = thinned ? toSkip : 0;
        for (; i < batch.readings().size(); i += thinned ? STRIDE : 1) {
            Event event = batch.event(i);
            Heard heard = all.computeIfAbsent(new Name(event.type(), event.source()), name -> new Heard(event));
            if (event.time() >= heard.last.time()) {
                heard.take(event);
            }
            if (bytes > MOST_BYTES) {
                forgetQuietest();
            }
        }
        toSkip = thinned ? i - batch.readings().size() : toSkip;
    }

    public synchronized List<Event> lastEvents() {
        return all.values().stream().map(heard -> heard.last).toList();
    }

    /** Of every type, or of one. */
    public synchronized List<FieldSeries> series(String source, @Nullable String type) {
        return all.values().stream()
                .filter(heard -> heard.last.source().equals(source) && (type == null || type.equals(heard.last.type())))
                .flatMap(heard -> heard.traces.stream()
                        .map(trace -> new FieldSeries(heard.last.type(), source, trace.field, trace.points())))
                .toList();
    }

    private void forgetQuietest() {
        for (Iterator<Heard> each = all.values().iterator(); bytes > MOST_BYTES; each.remove()) {
            bytes -= each.next().weight;
        }
    }
}
