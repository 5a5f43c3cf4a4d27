package io.meerkat.standalone.files;

import static java.util.Objects.requireNonNull;

import io.meerkat.formats.text.TextFiles;
import io.meerkat.model.event.Reading;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The readings of some files, merged by time. Equal times keep the order of the files, and then of their rows.
 *
 * <p>A first pass finds every fault, and which files are in order. Those are then streamed; any other is sorted in
 * memory once the merge reaches it.
 */
final class TimeOrder {
    /** So many readings are kept from the first pass, which spares small files a second. */
    static final int KEPT_READINGS = 20_000;

    private static final Comparator<Reading> BY_TIME = Comparator.comparingLong(TimeOrder::timeOf);

    private final DataFiles reader;
    private final List<Source> sources = new ArrayList<>();

    /** Makes the first pass. */
    TimeOrder(List<Path> files, DataFiles reader, int keptReadings) {
        this.reader = reader;
        long room = keptReadings;
        for (Path file : files) {
            // A pipe can be read only once.
            var source = new Source(file, sources.size(), Files.isRegularFile(file) ? room : Long.MAX_VALUE);
            reader.read(file, source::survey);
            room -= source.kept == null ? 0 : source.rows;
            sources.add(source);
        }
    }

    long earliest() {
        return sources.stream().mapToLong(source -> source.nextTime).min().orElseThrow();
    }

    /** Hands over the readings for as long as the consumer answers true. Can be called once. */
    void forEachWhile(Predicate<Reading> consumer) {
        var due = new PriorityQueue<>(
                Comparator.<Source>comparingLong(source -> source.nextTime).thenComparingInt(source -> source.index));
        due.addAll(sources);
        try {
            for (Source source = due.poll(); source != null && consumer.test(source.take()); source = due.poll()) {
                if (source.next != null) {
                    due.add(source);
                }
            }
        } finally {
            sources.forEach(Source::close);
        }
    }

    static long timeOf(Reading reading) {
        return requireNonNull(reading.time());
    }

    private final class Source {
        private final Path file;
        private final int index;
        private final long room;
        private @Nullable List<Reading> kept = new ArrayList<>();
        private boolean inOrder = true;
        private long rows;
        private long latest = Long.MIN_VALUE;

        private long nextTime = Long.MAX_VALUE;
        private @Nullable Reading next;
        private Iterator<Reading> rest = Collections.emptyIterator();
        private long taken;

        Source(Path file, int index, long room) {
            this.file = file;
            this.index = index;
            this.room = room;
        }

        void survey(Reading reading) {
            long time = timeOf(reading);
            inOrder &= time >= latest;
            latest = Math.max(latest, time);
            nextTime = Math.min(nextTime, time);
            if (++rows > room) {
                kept = null;
            } else if (kept != null) {
                kept.add(reading);
            }
        }

        /** Rows that a logger has appended since the first pass are left alone, as they were not checked. */
        Reading take() {
            if (taken == 0) {
                rest = open();
                advance();
            }
            Reading reading = requireNonNull(next);
            if (++taken < rows) {
                advance();
            } else {
                close();
            }
            return reading;
        }

        private Iterator<Reading> open() {
            if (kept == null && inOrder) {
                return new ReadAhead(consumer -> reader.readAgain(file, consumer));
            }
            List<Reading> readings = kept == null ? new ArrayList<>() : kept;
            if (kept == null) {
                reader.readAgain(file, readings::add);
            }
            List<Reading> surveyed = readings.subList(0, (int) Math.min(rows, readings.size()));
            surveyed.sort(BY_TIME);
            return surveyed.iterator();
        }

        private void advance() {
            next = rest.hasNext() ? rest.next() : null;
            if (next == null || timeOf(next) < nextTime || (taken == 0 && timeOf(next) != nextTime)) {
                throw TextFiles.error(file, "the file changed while it was being read");
            }
            nextTime = timeOf(next);
        }

        void close() {
            if (rest instanceof ReadAhead streaming) {
                streaming.close();
            }
            rest = Collections.emptyIterator();
            kept = null;
            next = null;
        }
    }
}
