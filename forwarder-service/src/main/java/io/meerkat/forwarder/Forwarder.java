package io.meerkat.forwarder;

import io.meerkat.bus.Bookmark;
import io.meerkat.bus.Bus;
import io.meerkat.bus.Gap;
import io.meerkat.bus.Topic;
import io.meerkat.connectors.core.Caller;
import io.meerkat.forwarder.history.CompositeHistory;
import io.meerkat.forwarder.readback.ReadBack;
import io.meerkat.forwarder.retention.Retention;
import io.meerkat.forwarder.sinks.Deliveries;
import io.meerkat.forwarder.sinks.SinkSettings;
import io.meerkat.forwarder.sinks.SinkStates;
import io.meerkat.forwarder.sinks.Sinks;
import io.meerkat.forwarder.store.ForwarderStore;
import io.meerkat.forwarder.store.StoredNotes;
import io.meerkat.host.Host;
import io.meerkat.host.Worker;
import io.meerkat.messages.Message;
import io.meerkat.messages.SinkMessage;
import io.meerkat.replication.cluster.Heartbeat;
import io.meerkat.replication.cluster.Replica;
import io.meerkat.replication.definitions.Definitions;
import io.meerkat.replication.following.Follower;
import io.meerkat.replication.following.FollowerBuilder;
import io.meerkat.replication.following.Followers;
import io.meerkat.replication.following.Lease;
import io.meerkat.replication.following.Publisher;
import io.meerkat.replication.following.SharedState;
import io.meerkat.replication.outbox.Acknowledgements;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * One replica of the forwarder, without Spring. Every replica stores the whole history and every sink's state; only the
 * holder of the lease delivers. Start it after its {@link Followers}, and stop it before them.
 */
public final class Forwarder {
    public static final String LEASE = "forwarder";

    /** The bookmark may trail what is stored: what is then read again is a repeat like any other. */
    private static final Duration CHECKPOINT_EVERY = Duration.ofSeconds(30);

    private final ForwarderStore store;
    private final CompositeHistory history;
    private final SinkStates ledger;
    private final Acknowledgements receipts;

    private final Follower follower;
    private final ReadBack readBack;
    private final Sinks sinks;
    private final Deliveries deliveries;
    private final Worker pruning;

    public Forwarder(
            Followers followers,
            Replica replica,
            Bus bus,
            Definitions definitions,
            ForwarderStore store,
            Caller caller,
            SinkSettings sinkSettings,
            Retention.Settings historySettings) {
        Host host = replica.host();
        var publisher = new Publisher(bus);
        FollowerBuilder plan = followers.of(ForwarderStore.READER, Topic.COMPOSITES);
        Lease lease = plan.lease(LEASE);
        this.store = store;
        this.history = new CompositeHistory(store, host);
        this.ledger = new SinkStates(store, history);
        this.receipts = new Acknowledgements(replica, Topic.COMPOSITES, this::isCaughtUp, store::flush);

        this.follower = plan.from(() -> receipts.resume(store.bookmark()))
                .checkpoint(CHECKPOINT_EVERY, bookmark -> store.save(receipts.mark(bookmark)))
                .on(
                        Message.Composites.class,
                        (message, delivery) -> receipts.receive(
                                message.waybill(),
                                message.composites().size(),
                                () -> history.add(message.composites())))
                .on(Message.Composite.class, (message, delivery) -> history.add(List.of(message)))
                .on(SinkMessage.class, (message, delivery) -> take(message))
                .onGap(this::meet)
                .onCaughtUp(ledger::restateAll)
                .sharing(receipts.with(new Shared()))
                .register();
        this.readBack = new ReadBack(publisher, replica, follower);
        this.sinks = new Sinks(replica, publisher, definitions, follower, history, ledger, readBack);
        this.deliveries = new Deliveries(host, publisher, lease, sinks, ledger, history, caller, sinkSettings);
        this.pruning = host.worker("forwarder-prune", new Retention(host, history, sinks, historySettings)::prune);

        Worker worker = deliveries.worker();
        lease.onlyWhile(() -> definitions.follower().status().state() == Heartbeat.State.FOLLOWING);
        lease.onChange(worker::wake);
        history.watch(worker::wake);
        definitions.onChange(applied -> worker.wake());
        replica.watch(() -> describe("failing sinks", sinks.failing()));
        replica.watch(() -> describe("sinks with dead letters", sinks.withDeadLetters()));
        replica.watch(() -> failure().map(reason -> "the forwarder cannot deliver: " + reason));
        replica.watch(() -> pruning.failure().map(reason -> "the forwarder cannot remove old history: " + reason));
    }

    public CompositeHistory history() {
        return history;
    }

    public Sinks sinks() {
        return sinks;
    }

    public void start() {
        receipts.start();
        deliveries.worker().start();
        pruning.start();
    }

    public void stop() {
        pruning.close();
        deliveries.stop();
        receipts.stop();
    }

    /** The store has lost its last writes. The stream still has them, so it is read again from the stored bookmark. */
    void rewind() {
        follower.rewind(() -> history.replace(ledger::load));
    }

    Follower follower() {
        return follower;
    }

    ReadBack readBack() {
        return readBack;
    }

    /** Why nothing can be delivered at present. */
    Optional<String> failure() {
        return deliveries.worker().failure();
    }

    private boolean isCaughtUp() {
        return follower.isCaughtUp();
    }

    private void take(SinkMessage message) {
        ledger.apply(message);
        if (message instanceof SinkMessage.Defined || readBack.isAwaited(message)) {
            // A request is about to be answered, and the stream does not flush.
            store.flush();
        }
        readBack.handled(message);
        deliveries.worker().wake();
    }

    private void meet(Gap gap) {
        if (gap.kind() == Gap.Kind.MISSED) {
            receipts.forget();
        }
    }

    /** It travels in every heartbeat, so it must stay short. */
    private static Optional<String> describe(String which, List<String> names) {
        if (names.isEmpty()) {
            return Optional.empty();
        }
        List<String> shown = names.subList(0, Math.min(names.size(), 10));
        return Optional.of(which + ": " + String.join(", ", shown)
                + (shown.size() < names.size() ? " and " + (names.size() - shown.size()) + " more" : ""));
    }

    private final class Shared implements SharedState {
        @Override
        public void writeTo(OutputStream out, Runnable pinned) throws IOException {
            store.writeTo(out, pinned);
        }

        @Override
        public void replaceFrom(InputStream in, Bookmark bookmark) throws IOException {
            history.replace(() -> {
                store.replaceFrom(in, bookmark, StoredNotes::check);
                ledger.load();
            });

            sinks.replaced();
        }
    }
}
