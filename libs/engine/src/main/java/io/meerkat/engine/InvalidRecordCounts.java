package io.meerkat.engine;

import io.meerkat.engine.store.SnapshotReader;
import io.meerkat.engine.store.SnapshotWriter;
import io.meerkat.messages.LogRecord;
import java.io.IOException;
import java.util.Optional;

/** Counts the records that were passed over as senseless. Every replica reads them, so none may stop the log. */
final class InvalidRecordCounts {
    private long passedOver;
    private String lastReason = "";
    private long lastAt;

    void passOver(LogRecord record, String reason, long now) {
        passedOver++;
        lastReason = record.getClass().getSimpleName() + ": " + reason;
        lastAt = now;
    }

    long passedOver() {
        return passedOver;
    }

    /** A sentence, if a record has been passed over since an elapsed time. */
    Optional<String> problem(long since) {
        return passedOver == 0 || lastAt < since
                ? Optional.empty()
                : Optional.of("log records passed over: " + passedOver + " (the last was " + lastReason + ")");
    }

    void write(SnapshotWriter out) throws IOException {
        out.writeLong(passedOver);
        out.writeText(lastReason);
        out.writeLong(lastAt);
    }

    void read(SnapshotReader in) throws IOException {
        passedOver = in.readLong();
        lastReason = in.readText();
        lastAt = in.readLong();
    }
}
