package io.meerkat.standalone.files;

import io.meerkat.formats.text.Spill;
import io.meerkat.model.event.Reading;
import io.meerkat.standalone.cli.ReadingCodec;
import java.util.Iterator;
import java.util.function.Consumer;

/**
 * Sorts any number of readings by time, stably, with those that have no time last. A time before 2000 is removed,
 * because a site would replace it by the present and then find all the following readings late.
 */
public final class SortedReadings implements AutoCloseable {
    private static final long UNTIMED = Long.MAX_VALUE;

    private final Spill spill = new Spill();
    private final ExternalSort runs = new ExternalSort(spill, new ReadingCodec(), ExternalSort.defaultRunBytes());

    public void add(Reading reading) {
        runs.add(
                reading.time() != null && reading.time() >= Reading.EARLIEST_TRUSTED
                        ? reading
                        : reading.withTime(UNTIMED));
    }

    public void forEach(Consumer<Reading> consumer) {
        for (Iterator<Reading> sorted = runs.sorted(); sorted.hasNext(); ) {
            Reading next = sorted.next();
            consumer.accept(MergedReadings.timeOf(next) != UNTIMED ? next : next.withTime(null));
        }
    }

    @Override
    public void close() {
        spill.close();
    }
}
