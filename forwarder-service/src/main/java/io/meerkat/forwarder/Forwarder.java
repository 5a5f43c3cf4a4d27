package io.meerkat.forwarder;

import io.meerkat.bus.Bookmark;
import io.meerkat.bus.Bus;
import io.meerkat.bus.Delivery;
import io.meerkat.bus.Topic;
import io.meerkat.connectors.core.Caller;
import io.meerkat.forwarder.history.CompositeHistory;
import io.meerkat.forwarder.retention.Retention;
import io.meerkat.forwarder.sinks.Deliveries;
import io.meerkat.forwarder.sinks.SinkSettings;
import io.meerkat.forwarder.sinks.SinkStates;
import io.meerkat.forwarder.sinks.Sinks;
import io.meerkat.forwarder.store.ForwarderStore;
import io.meerkat.forwarder.store.StoredNotes;
import io.meerkat.host.Host;
import io.meerkat.host.Worker;
import io.meerkat.messages.AuditEntry;
import io.meerkat.messages.Message;
import io.meerkat.messages.SinkMessage;
import io.meerkat.model.definition.Kind;
import io.meerkat.replication.cluster.Replica;
import io.meerkat.replication.definitions.Definitions;
import io.meerkat.replication.following.Follower;
import io.meerkat.replication.following.Followers;
import io.meerkat.replication.following.Lease;
import io.meerkat.replication.following.Publisher;
import io.meerkat.replication.following.StateMachine;
import io.meerkat.replication.outbox.Acknowledgements;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;

/**
 * One replica of the forwarder, without Spring. Every replica stores the whole history and every sink's state; only the
 * holder of the lease delivers. Start it after its {@link Followers}, and stop it before them.
 */
public final class Forwarder {
    public static final String LEASE = "forwarder";

    private final ForwarderStore store;
    private final CompositeHistory history;
    private final SinkStates sinkStates;

    private final Follower follower;

    private final Sinks sinks;
    private final Deliveries deliveries;
    private final Worker pruning;

    /** A broker does not flush its streams, and nobody sends an audit entry again after a power cut. */
    private final boolean flushesAudit;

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
        this.store = store;
        this.flushesAudit = !replica.isAlone();
        this.history = new CompositeHistory(store, host);
        this.sinkStates = new SinkStates(store, history);
        this.follower = Acknowledgements.follow(
                ForwarderStore.READER, Topic.COMPOSITES, new HistoryMachine(), store::flush, replica, followers);
        Lease lease = follower.lease(LEASE);
        this.sinks = new Sinks(replica, publisher, definitions, follower, history, sinkStates, store::flush);
        this.deliveries = new Deliveries(
                host, publisher, lease, sinks, sinkStates, history, caller, sinkSettings, replica.name());
        this.pruning = host.worker("forwarder-prune", new Retention(host, history, sinks, historySettings)::prune);

        Worker worker = deliveries.worker();
        lease.onlyWhile(() -> definitions.follower().isFollowing());
        lease.onChange(worker::wake);
        history.watch(worker::wake);
        definitions.onChange(Kind.SINK, applied -> worker.wake());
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

        deliveries.worker().start();
        pruning.start();
    }

    public void stop() {
        pruning.close();
        deliveries.stop();
    }

    /** The store has lost its last writes. The stream still has them, so it is read again from the stored bookmark. */
    void rewind() {
        follower.rewind(() -> history.replace(sinkStates::load));
    }

    public Follower follower() {
        return follower;
    }

    /** Why nothing can be delivered at present. */
    Optional<String> failure() {
        return deliveries.worker().failure();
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

    private final class HistoryMachine implements StateMachine {
        @Override
        public boolean reads(Class<? extends Message> type) {
            return type == Message.Composites.class
                    || type == Message.Composite.class
                    || type == AuditEntry.class
                    || SinkMessage.class.isAssignableFrom(type);
        }

        @Override
        public void apply(Message message, Delivery delivery) {
            if (message instanceof Message.Composites batch) {
                history.add(batch.composites());
            } else if (message instanceof Message.Composite composite) {
                history.add(List.of(composite));
            } else if (message instanceof AuditEntry entry) {
                store.audit(entry);
                if (flushesAudit && entry.phase() == AuditEntry.Phase.DONE) {
                    store.flush();
                }
            } else if (message instanceof SinkMessage news) {
                sinkStates.apply(news);
                if (news instanceof SinkMessage.Defined) {
                    // A sink's start must outlast a power cut, and the stream does not flush.
                    store.flush();
                }
                deliveries.worker().wake();
            }
        }

        @Override
        public Bookmark resume() {
            return store.bookmark();
        }

        /** The bookmark may trail what is stored. What is then read again is a repeat like any other. */
        @Override
        public void checkpoint(Bookmark bookmark) {
            store.save(bookmark);
        }

        @Override
        public void onCaughtUp(Delivery end) {
            sinkStates.restateAll();
        }

        @Override
        public void snapshot(OutputStream out, Runnable release) throws IOException {
            store.writeTo(out, release);
        }

        @Override
        public void restore(InputStream in, Bookmark bookmark) throws IOException {
            history.replace(() -> {
                store.replaceFrom(in, bookmark, StoredNotes::check);
                sinkStates.load();
            });
            sinks.replaced();
        }
    }
}
