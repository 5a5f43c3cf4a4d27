package io.meerkat.standalone.files;

import io.meerkat.formats.ReadingsMeter;
import io.meerkat.formats.text.Spill;
import io.meerkat.model.event.Reading;
import io.meerkat.standalone.cli.ReadingCodec;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;

/** A stable sort by time of more readings than the heap holds: sorted runs go to a temporary file, and are merged. */
final class ExternalSort {
    private static final long LARGEST_RUN = 64L << 20;
    private static final int SMALLEST_BUFFER = 512;
    private static final int LARGEST_BUFFER = 16 << 10;

    private final Spill spill;
    private final ReadingCodec codec;
    private final long runBytes;
    private final List<Run> runs = new ArrayList<>();
    private List<Reading> unsorted = new ArrayList<>();
    private long bytes;

    private record Run(long start, int size) {}

    /** Several sorts may share a spill and a codec. A run takes about {@code room} bytes of memory. */
    ExternalSort(Spill spill, ReadingCodec codec, long runBytes) {
        this.spill = spill;
        this.codec = codec;
        this.runBytes = runBytes;
    }

    static long defaultRunBytes() {
        return Math.min(LARGEST_RUN, Runtime.getRuntime().maxMemory() / 8);
    }

    void add(Reading reading) {
        unsorted.add(reading);
        bytes += ReadingsMeter.weigh(reading);
        if (bytes >= runBytes) {
            flush();
        }
    }

    /** Sorts the readings that are still in memory, and writes them to the temporary file as one run. */
    void flush() {
        if (unsorted.isEmpty()) {
            return;
        }
        unsorted.sort(Comparator.comparingLong(MergedReadings::timeOf));
        runs.add(new Run(spill.size(), unsorted.size()));
        var out = new DataOutputStream(spill);
        try {
            for (Reading reading : unsorted) {
                codec.write(reading, out);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        unsorted = new ArrayList<>();
        bytes = 0;
    }

    Iterator<Reading> sorted() {
        flush();
        var due = new PriorityQueue<>(Comparator.<Cursor>comparingLong(cursor -> MergedReadings.timeOf(cursor.next))
                .thenComparingLong(cursor -> cursor.run.start()));
        runs.forEach(run -> due.add(new Cursor(run)));
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return !due.isEmpty();
            }

            @Override
            public Reading next() {
                Cursor first = due.remove();
                Reading reading = first.next;
                if (first.taken < first.run.size()) {
                    first.next = first.read();
                    due.add(first);
                }
                return reading;
            }
        };
    }

    private final class Cursor {
        final Run run;
        final DataInputStream in;
        int taken;
        Reading next;

        Cursor(Run run) {
            this.run = run;
            this.in = spill.read(run.start(), (int)
                    Math.max(SMALLEST_BUFFER, Math.min(LARGEST_BUFFER, runBytes / runs.size())));
            this.next = read();
        }

        Reading read() {
            taken++;
            try {
                return codec.read(in);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
