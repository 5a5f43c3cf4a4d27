package io.meerkat.replication.definitions;

import io.meerkat.bus.Topic;
import io.meerkat.host.Host;
import io.meerkat.host.Worker;
import io.meerkat.messages.LogRecord.DefinitionChange;
import io.meerkat.messages.Wire;
import io.meerkat.replication.following.RetryingPublisher;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Puts the definitions into a log that may have lost them. Readers that have them ignore the repeats. Thread-safe. */
final class Republisher {

    private static final long WAIT_MILLIS = 50;
    private static final long IDLE_MILLIS = 60_000;
    private static final int AT_ONCE = 200;

    private final DefinitionStore store;
    private final RetryingPublisher publisher;
    private final BooleanSupplier caughtUp;
    private final Worker worker;
    private final Deque<DefinitionChange> unsent = new ArrayDeque<>();
    private final List<DefinitionChange> superseded = new ArrayList<>();
    private CompletableFuture<Void> sent = CompletableFuture.completedFuture(null);
    private volatile boolean owed;
    private volatile boolean underWay;

    Republisher(DefinitionStore store, RetryingPublisher publisher, Host host, BooleanSupplier caughtUp) {
        this.store = store;
        this.publisher = publisher;
        this.caughtUp = caughtUp;
        this.owed = store.owesRestating();
        this.worker = host.worker("restate-" + store.reader(), this::step);
    }

    static DefinitionChange of(DefinitionStore.Deletion deletion) {
        return new DefinitionChange(
                deletion.revision(),
                deletion.kind(),
                deletion.name(),
                null,
                null,
                new DefinitionChange.Restated(0, ""));
    }

    /** Never waits. */
    boolean isDone() {
        return !owed && !underWay;
    }

    Worker worker() {
        return worker;
    }

    /** All that the view holds once it has caught up will be restated, even if the process dies first. */
    synchronized void owe() {
        store.owesRestating(true);
        owed = true;
        worker.wake();
    }

    /** Also restates what the view held before a SYNC, and the peer had never heard of. */
    synchronized void owe(List<DefinitionChange> own) {
        superseded.addAll(own);
        owe();
    }

    private synchronized long step() {
        if (!sent.isDone() || (owed && !caughtUp.getAsBoolean())) {
            return WAIT_MILLIS;
        }
        if (owed) {
            underWay = true;
            owed = false;
            unsent.clear();
            unsent.addAll(superseded);
            store.inForce().forEach(entry -> unsent.add(entry.restated()));
            store.deletions().forEach(deletion -> unsent.add(of(deletion)));
        }
        if (!unsent.isEmpty()) {
            sent = worker.wokenBy(publisher.publish(
                    Topic.LOG,
                    Stream.generate(unsent::remove)
                            .limit(Math.min(AT_ONCE, unsent.size()))
                            .map(Wire::encode)
                            .toList()));
        } else if (underWay) {
            store.owesRestating(false);
            superseded.clear();
            underWay = false;
        }
        return IDLE_MILLIS;
    }
}
