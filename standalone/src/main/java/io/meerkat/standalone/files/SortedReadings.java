package io.meerkat.standalone.files;

import io.meerkat.formats.text.Spill;
import io.meerkat.model.event.Reading;
import io.meerkat.standalone.cli.ReadingCodec;
import java.util.Iterator;
import java.util.function.Consumer;

/**
 * Any number of readings, given back by time. Those without one come last, and equal times keep their order. A time
 * before 2000 is dropped: a site would take it as the present, and then find all that follow late.
 */
public final class SortedReadings implements AutoCloseable {
    private static final long UNTIMED = Long.MAX_VALUE;

    private final Spill spill = new Spill();
    private final SortedRuns runs = new SortedRuns(spill, new ReadingCodec(), SortedRuns.roomInHeap());

    public void add(Reading reading) {
        runs.add(
                reading.time() != null && reading.time() >= Reading.EARLIEST_TRUSTED
                        ? reading
                        : new Reading(reading.id(), reading.type(), reading.source(), UNTIMED, reading.data()));
    }

    public void forEach(Consumer<Reading> consumer) {
        for (Iterator<Reading> sorted = runs.sorted(); sorted.hasNext(); ) {
            Reading next = sorted.next();
            consumer.accept(
                    TimeOrder.timeOf(next) != UNTIMED
                            ? next
                            : new Reading(next.id(), next.type(), next.source(), null, next.data()));
        }
    }

    @Override
    public void close() {
        spill.close();
    }
}
