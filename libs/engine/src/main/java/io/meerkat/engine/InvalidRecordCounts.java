package io.meerkat.engine;

import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import io.meerkat.messages.LogRecord;
import java.io.IOException;
import java.util.Optional;

/**
 * Counts the log records that were skipped as invalid. Every replica reads the same records, so none may stop the log.
 */
final class InvalidRecordCounts {
    private long count;
    private String lastReason = "";
    private long lastAt;

    void add(LogRecord record, String reason, long now) {
        count++;
        lastReason = record.getClass().getSimpleName() + ": " + reason;
        lastAt = now;
    }

    long count() {
        return count;
    }

    /** Returns a sentence for the health report, if a record has been skipped since an elapsed time. */
    Optional<String> problem(long since) {
        return count == 0 || lastAt < since
                ? Optional.empty()
                : Optional.of("log records passed over: " + count + " (the last was " + lastReason + ")");
    }

    void write(SnapshotWriter out) throws IOException {
        out.writeLong(count);
        out.writeText(lastReason);
        out.writeLong(lastAt);
    }

    void read(SnapshotReader in) throws IOException {
        count = in.readLong();
        lastReason = in.readText();
        lastAt = in.readLong();
    }
}
