package io.meerkat.standalone.files;

import io.meerkat.formats.ReadingsMeter;
import io.meerkat.host.Daemons;
import io.meerkat.model.event.Reading;
import io.meerkat.standalone.cli.CommandFailedException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns a reader that calls a consumer into an iterator, by running it a few batches ahead on a thread of its own. */
final class ReadAhead implements Iterator<Reading>, AutoCloseable {
    /** A batch is about this large, so that large events take no more memory than small ones. */
    private static final long BATCH_BYTES = 256 << 10;

    /** The last batch is the one that is empty. */
    private final BlockingQueue<List<Reading>> batches = new ArrayBlockingQueue<>(3);

    private volatile @Nullable Throwable failure;
    private volatile boolean closed;
    private Iterator<Reading> batch = Collections.emptyIterator();
    private boolean ended;

    ReadAhead(Consumer<Consumer<Reading>> reader) {
        new Daemons("read-ahead").newThread(() -> produce(reader)).start();
    }

    @Override
    public boolean hasNext() {
        if (!batch.hasNext() && !ended) {
            try {
                List<Reading> readings = batches.take();
                ended = readings.isEmpty();
                batch = readings.iterator();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new CommandFailedException("interrupted", e);
            }
        }
        if (ended && failure instanceof RuntimeException thrown) {
            throw thrown;
        } else if (ended && failure instanceof Error thrown) {
            throw thrown;
        }
        return !ended;
    }

    @Override
    public Reading next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        return batch.next();
    }

    @Override
    public void close() {
        closed = true;
        // Makes room for a reader that is waiting, which then sees that it is no longer wanted.
        batches.clear();
    }

    private void produce(Consumer<Consumer<Reading>> reader) {
        var batcher = new Batcher();
        try {
            reader.accept(batcher);
        } catch (RuntimeException | Error e) {
            failure = e;
        }
        if (!batcher.filling.isEmpty()) {
            handOver(batcher.filling);
        }
        handOver(List.of());
    }

    private final class Batcher implements Consumer<Reading> {
        private List<Reading> filling = new ArrayList<>();
        private long bytes;

        @Override
        public void accept(Reading reading) {
            filling.add(reading);
            bytes += ReadingsMeter.weigh(reading);
            if (bytes >= BATCH_BYTES) {
                handOver(filling);
                filling = new ArrayList<>(filling.size());
                bytes = 0;
                if (closed) {
                    throw new CancellationException();
                }
            }
        }
    }

    private void handOver(List<Reading> readings) {
        try {
            if (!closed) {
                batches.put(readings);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
