package io.meerkat.receiver.appending;

import io.meerkat.bus.Bus;
import io.meerkat.bus.Topic;
import io.meerkat.host.Worker;
import io.meerkat.messages.LogRecord;
import io.meerkat.messages.LogRecord.EventBatch;
import io.meerkat.messages.Wire;
import io.meerkat.replication.following.Lease;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Sends batches straight to the embedded log. That log flushes before it confirms, so a spool would only write
 * everything twice.
 */
final class DirectSender implements BatchSender {
    private final Bus bus;
    private final Worker worker;
    private CompletableFuture<Void> opening = CompletableFuture.failedFuture(new IllegalStateException("not sent"));
    private CompletableFuture<Void> last = opening;

    DirectSender(Bus bus, Worker worker) {
        this.bus = bus;
        this.worker = worker;
    }

    @Override
    public void step() {}

    @Override
    public boolean isFree() {
        return last.isDone();
    }

    @Override
    public CompletableFuture<Void> take(EventBatch batch) {
        if (opening.isCompletedExceptionally()) {
            opening = publish(new LogRecord.Spooled(batch.stamp(), List.of(), true, false, 0, List.of()));
        }
        last = publish(batch.readings().isEmpty() ? new LogRecord.Tick(batch.stamp()) : batch);
        return last;
    }

    private CompletableFuture<Void> publish(LogRecord record) {
        return worker.wokenBy(bus.publish(Topic.LOG, Wire.encode(record)));
    }

    @Override
    public boolean wantsTick() {
        return false;
    }

    @Override
    public Optional<Lease> lease() {
        return Optional.empty();
    }

    @Override
    public SpoolStatus backlog() {
        return SpoolStatus.NONE;
    }

    /** The bus completes the results of the batches that are on their way. */
    @Override
    public void close() {}
}
