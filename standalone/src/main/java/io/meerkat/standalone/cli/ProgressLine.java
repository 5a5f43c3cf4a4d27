package io.meerkat.standalone.cli;

import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

/** Reports the progress of a long task every few seconds, and prints nothing for a short one. Not thread-safe. */
public final class ProgressLine implements LongConsumer {
    private static final long FIRST_NANOS = Duration.ofSeconds(2).toNanos();
    private static final long NEXT_NANOS = Duration.ofSeconds(5).toNanos();

    private final Consumer<String> notes;
    private final LongSupplier nanos;
    private final String task;
    private final long total;
    private long due;

    /** A {@code total} of 0 means that it is unknown, as for a pipe. Progress is then shown as the bytes read. */
    public ProgressLine(Terminal terminal, String task, long total) {
        this(terminal::note, System::nanoTime, task, total);
    }

    ProgressLine(Consumer<String> notes, LongSupplier nanos, String task, long total) {
        this.notes = notes;
        this.nanos = nanos;
        this.task = task;
        this.total = total;
        this.due = nanos.getAsLong() + FIRST_NANOS;
    }

    @Override
    public void accept(long done) {
        long now = nanos.getAsLong();
        if (now - due >= 0) {
            due = now + NEXT_NANOS;
            notes.accept(task + ": " + (total > 0 ? Math.min(100, 100 * done / total) + "%" : (done >> 20) + " MiB"));
        }
    }
}
