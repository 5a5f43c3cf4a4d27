package io.meerkat.standalone.files;

import static java.util.Objects.requireNonNull;

import io.meerkat.formats.ReadingsMeter;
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
 * Merges the readings of several files by time. Equal times keep the order of the files, and then of their rows.
 *
 * <p>A first pass finds every fault, and which files are in order. Those are then streamed; any other is sorted
 * through a temporary file once the merge reaches it.
 */
final class MergedReadings implements AutoCloseable {
    /** Readings of up to this size in all are kept from the first pass, so that small files are read only once. */
    static final long KEPT_BYTES = 8 << 20;

    /**
     * A streamed file needs a thread and buffers. Any further files that overlap these go through the temporary file.
     */
    private static final int MAX_STREAMED = 16;

    private static final int PROGRESS_STEP = 4096;
    private static final Comparator<Reading> BY_TIME = Comparator.comparingLong(MergedReadings::timeOf);

    private final DataFiles reader;
    private final List<Source> sources = new ArrayList<>();

    private final Spill spill = new Spill();
    private final ReadingCodec codec = new ReadingCodec();
    private final long sortBytes;
    private int streamed;

    /**
     * Makes the first pass, and gives each reading to the observer. A sort may take about {@code sortBytes} bytes of
     * memory.
     */
    MergedReadings(List<Path> files, DataFiles reader, long keptBytes, long sortBytes, Consumer<Reading> observer) {
        this.reader = reader;
        this.sortBytes = sortBytes;
        long keepLimit = keptBytes;
        try {
            for (Path file : files) {
                var source = new Source(file, sources.size(), keepLimit);
                try (var readings = new ReadAhead(consumer -> reader.read(file, consumer))) {
                    readings.forEachRemaining(observer.andThen(source::scan));
                }
                source.runs.flush();
                keepLimit -= source.kept == null ? 0 : source.keptBytes;
                sources.add(source);
            }
        } catch (RuntimeException e) {
            spill.close();
            throw e;
        }
    }

    /** Hands over all the readings of some files, in order of time. */
    static void forEachInOrder(List<Path> files, DataFiles reader, Consumer<Reading> consumer) {
        try (var merged =
                new MergedReadings(files, reader, KEPT_BYTES, ExternalSort.defaultRunBytes(), reading -> {})) {
            merged.forEachWhile(reading -> {
                consumer.accept(reading);
                return true;
            });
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
        private final long keepLimit;
        private final ExternalSort runs = new ExternalSort(spill, codec, sortBytes);

        /** A pipe can be read only once, so the first pass copies it to the temporary file. */
        private final boolean pipe;

        private @Nullable List<Reading> kept;
        private boolean inOrder = true;
        private long rows;
        private long keptBytes;
        private long latest = Long.MIN_VALUE;

        private long nextTime = Long.MAX_VALUE;
        private @Nullable Reading next;
        private Iterator<Reading> rest = Collections.emptyIterator();
        private long taken;

        Source(Path file, int index, long keepLimit) {
            this.file = file;
            this.index = index;
            this.keepLimit = keepLimit;
            this.pipe = !Files.isRegularFile(file);
            this.kept = pipe ? null : new ArrayList<>();
        }

        void scan(Reading reading) {
            long time = timeOf(reading);
            inOrder &= time >= latest;
            latest = Math.max(latest, time);
            nextTime = Math.min(nextTime, time);
            rows++;
            if (pipe) {
                runs.add(reading);
            } else if (kept != null) {
                kept.add(reading);
                keptBytes += ReadingsMeter.weigh(reading);
                kept = keptBytes > keepLimit ? null : kept;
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
            if (!pipe && inOrder && streamed < MAX_STREAMED) {
                streamed++;
                return new ReadAhead(consumer -> reader.readAgain(file, bytes -> {}, consumer));
            }
            if (!pipe) {
                sortThroughFile();
            }
            return runs.sorted();
        }

        private void sortThroughFile() {
            long[] left = {rows};
            try {
                reader.readAgain(file, reader.progress("Sorting", file), reading -> {
                    runs.add(reading);
                    if (--left[0] == 0) {
                        throw new CancellationException();
                    }
                });
            } catch (CancellationException scannedRowsAreRead) {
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
