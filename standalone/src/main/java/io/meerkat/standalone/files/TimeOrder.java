package io.meerkat.standalone.files;

import static java.util.Objects.requireNonNull;

import io.meerkat.formats.text.Spill;
import io.meerkat.formats.text.TextFiles;
import io.meerkat.model.event.Reading;
import io.meerkat.standalone.cli.ProgressLine;
import io.meerkat.standalone.cli.ReadingCodec;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The readings of some files, merged by time. Equal times keep the order of the files, and then of their rows.
 *
 * <p>A first pass finds every fault, and which files are in order. Those are then streamed; any other is sorted
 * through a temporary file once the merge reaches it.
 */
final class TimeOrder implements AutoCloseable {
    /** So many readings are kept from the first pass, which spares small files a second. */
    static final int KEPT_READINGS = 20_000;

    /** Each has a thread and buffers of its own. Further files that overlap them are put aside instead. */
    private static final int MOST_STREAMED = 16;

    private static final int PROGRESS_STEP = 4096;
    private static final Comparator<Reading> BY_TIME = Comparator.comparingLong(TimeOrder::timeOf);

    private final DataFiles reader;
    private final List<Source> sources = new ArrayList<>();

    private final Spill spill = new Spill();
    private final ReadingCodec codec = new ReadingCodec();
    private final long sortRoom;
    private int streamed;

    /** Makes the first pass, and shows the onlooker its readings. A sort may take about {@code sortRoom} bytes of memory. */
    TimeOrder(List<Path> files, DataFiles reader, int keptReadings, long sortRoom, Consumer<Reading> onlooker) {
        this.reader = reader;
        this.sortRoom = sortRoom;
        long room = keptReadings;
        try {
            for (Path file : files) {
                var source = new Source(file, sources.size(), room);
                try (var readings = new ReadAhead(consumer -> reader.read(file, consumer))) {
                    readings.forEachRemaining(onlooker.andThen(source::survey));
                }
                source.runs.flush();
                room -= source.kept == null ? 0 : source.rows;
                sources.add(source);
            }
        } catch (RuntimeException e) {
            spill.close();
            throw e;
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
        var progress = new ProgressLine(
                reader.terminal(),
                "Running",
                sources.stream().mapToLong(source -> source.rows).sum());
        long done = 0;
        for (Source source = due.poll(); source != null && consumer.test(source.take()); source = due.poll()) {
            if (source.next != null) {
                due.add(source);
            }
            if (++done % PROGRESS_STEP == 0) {
                progress.accept(done);
            }
        }
    }

    @Override
    public void close() {
        sources.forEach(Source::close);
        spill.close();
    }

    static long timeOf(Reading reading) {
        return requireNonNull(reading.time());
    }

    private final class Source {
        private final Path file;
        private final int index;
        private final long room;
        private final SortedRuns runs = new SortedRuns(spill, codec, sortRoom);

        /** A pipe can be read only once, so it is put aside in the first pass. */
        private final boolean pipe;

        private @Nullable List<Reading> kept;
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
            this.pipe = !Files.isRegularFile(file);
            this.kept = pipe ? null : new ArrayList<>();
        }

        void survey(Reading reading) {
            long time = timeOf(reading);
            inOrder &= time >= latest;
            latest = Math.max(latest, time);
            nextTime = Math.min(nextTime, time);
            rows++;
            if (pipe) {
                runs.add(reading);
            } else if (rows > room) {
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
            if (kept != null) {
                kept.sort(BY_TIME);
                return kept.iterator();
            }
            if (!pipe && inOrder && streamed < MOST_STREAMED) {
                streamed++;
                return new ReadAhead(consumer -> reader.readAgain(file, bytes -> {}, consumer));
            }
            if (!pipe) {
                putAside();
            }
            return runs.sorted();
        }

        private void putAside() {
            long[] left = {rows};
            try {
                reader.readAgain(file, reader.progress("Sorting", file), reading -> {
                    runs.add(reading);
                    if (--left[0] == 0) {
                        throw new CancellationException();
                    }
                });
            } catch (CancellationException surveyedRowsAreRead) {
                runs.flush();
            }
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
                streamed--;
            }
            rest = Collections.emptyIterator();
            kept = null;
            next = null;
        }
    }
}
