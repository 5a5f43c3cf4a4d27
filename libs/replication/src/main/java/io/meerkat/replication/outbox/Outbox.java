package io.meerkat.replication.outbox;

import static java.util.Objects.requireNonNull;

import io.meerkat.bus.Bus;
import io.meerkat.bus.Topic;
import io.meerkat.host.Monitors;
import io.meerkat.host.Worker;
import io.meerkat.messages.BatchHeader;
import io.meerkat.messages.Message;
import io.meerkat.messages.Wire;
import io.meerkat.model.value.Node;
import io.meerkat.replication.cluster.Heartbeat;
import io.meerkat.replication.cluster.Replica;
import io.meerkat.replication.following.Followers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Publishes items in order, and keeps each until every live reader has it on disk. A confirm is not enough, since
 * streams do not flush. Readers answer through {@link Acknowledgements}. Thread-safe, and never waits unless asked to.
 */
public final class Outbox {
    /** The most that one item may have. */
    public static final int MAX_ITEM_BYTES = 4 << 20;

    private static final long CAPACITY_BYTES = 8 << 20;
    private static final int MESSAGE_BYTES = 256 << 10;
    private static final long POLL_MILLIS = 250;
    private static final long HOLE_PATIENCE_MILLIS = 1_500;
    private static final long FIRST_PATIENCE_MILLIS = 8_000;
    private static final long LONGEST_PATIENCE_MILLIS = 120_000;

    private record Flight(long end, CompletableFuture<Void> result) {}

    private final Replica replica;
    private final Bus bus;
    private final Topic topic;
    private final Function<BatchHeader, Message> frame;
    private final String sender;
    private final Worker worker;

    // Items are numbered from 0, and released <= confirmed <= dispatched <= added.
    private final NavigableMap<Long, byte[]> kept = new TreeMap<>();
    private long released;
    private long confirmed;
    private long dispatched;
    private long added;
    private long gatheredBytes;
    private long bytes;
    private @Nullable Flight flight;
    private long movedAt;
    private long patience = FIRST_PATIENCE_MILLIS;

    /** It runs as long as the followers do. {@code frame} makes the message that items travel in. Its last component must be an empty list. */
    public Outbox(Replica replica, Bus bus, Followers followers, Topic topic, Function<BatchHeader, Message> frame) {
        this.replica = replica;
        this.bus = bus;
        this.topic = topic;
        this.frame = frame;
        this.sender = replica.host().newId();
        this.worker = replica.host().worker("outbox-" + Node.spelling(topic), this::step);
        // At a stop, what has not been confirmed is given a short while.
        followers.runAround(worker::start, () -> worker.closeAndDrain(Duration.ofSeconds(2), this::drain));
    }

    /** Takes an item as JSON, even when full. */
    public synchronized void add(byte[] item) {
        gather(item);
        dispatch();
    }

    /** Takes an item that is to wait for {@link #dispatch}, or until a whole message has been gathered. */
    public synchronized void gather(byte[] item) {
        if (kept.isEmpty()) {
            movedAt = replica.host().elapsed();
        }
        kept.put(added++, item);
        bytes += item.length;
        gatheredBytes += item.length;
        if (gatheredBytes >= MESSAGE_BYTES) {
            dispatch();
        }
    }

    /** Lets the items go that have been gathered. */
    public synchronized void dispatch() {
        if (dispatched < added) {
            dispatched = added;
            gatheredBytes = 0;
            worker.wake();
        }
    }

    /** Whether so much has yet to be confirmed that the caller should add no more. */
    public synchronized boolean isFull() {
        return bytes > CAPACITY_BYTES && confirmed == released;
    }

    /** Waits while it is full, and says whether there is room. */
    public synchronized boolean awaitRoom(Duration patience) {
        return Monitors.await(this, () -> !isFull(), () -> false, patience);
    }

    /** How many items have been added. */
    public synchronized long added() {
        return added;
    }

    /** How many of them, from the first on, the caller may forget. */
    public synchronized long released() {
        return released;
    }

    /** The others, in order. They belong in a snapshot, to be added again after a restore. */
    public synchronized List<byte[]> kept() {
        return List.copyOf(kept.values());
    }

    private synchronized boolean drain() {
        dispatch();
        step();
        return confirmed == added || bus.outage().isPresent();
    }

    private synchronized long step() {
        if (flight != null && flight.result().isDone()) {
            boolean failed = flight.result().isCompletedExceptionally();
            confirmed = failed ? confirmed : Math.max(confirmed, flight.end());
            flight = null;
            if (failed) {
                return POLL_MILLIS;
            }
        }
        if (replica.isAlone()) {
            release(confirmed);
        } else if (!kept.isEmpty()) {
            heedReceipts();
        }
        // When no reader has acknowledged for long, confirmed items are left to the stream, so that memory stays
        // bounded.
        while (bytes > CAPACITY_BYTES && released < confirmed) {
            release(released + 1);
        }
        if (flight == null && confirmed < dispatched && bus.outage().isEmpty()) {
            send();
        }
        return kept.isEmpty() ? LONGEST_PATIENCE_MILLIS : POLL_MILLIS;
    }

    private void heedReceipts() {
        List<Heartbeat.Receipt> receipts = Stream.concat(replica.peers().stream(), Stream.of(replica.self()))
                .map(peer -> peer.receipts().get(topic))
                .filter(Objects::nonNull)
                .map(bySender -> bySender.getOrDefault(sender, new Heartbeat.Receipt(0, false)))
                .toList();
        long now = replica.host().elapsed();
        long recorded =
                receipts.stream().mapToLong(Heartbeat.Receipt::next).min().orElse(0);
        boolean hole = receipts.stream().anyMatch(Heartbeat.Receipt::hole);
        if (recorded > released && replica.isSettled()) {
            release(recorded);
            movedAt = now;
            patience = FIRST_PATIENCE_MILLIS;
        } else if (receipts.isEmpty()) {
            movedAt = now;
        } else if (flight == null
                && confirmed > released
                && now - movedAt >= (hole ? HOLE_PATIENCE_MILLIS : patience)) {
            confirmed = released;
            movedAt = now;
            // A reader that is only slow is not helped by more to read.
            patience = Math.min(2 * patience, LONGEST_PATIENCE_MILLIS);
        }
    }

    private void release(long upTo) {
        for (; released < Math.min(upTo, added); released++) {
            bytes -= requireNonNull(kept.remove(released)).length;
        }
        confirmed = Math.max(confirmed, released);
        notifyAll();
    }

    private void send() {
        List<byte[]> items = new ArrayList<>();
        long size = 0;
        for (byte[] item : kept.subMap(confirmed, dispatched).values()) {
            size += item.length;
            if (size > MESSAGE_BYTES && !items.isEmpty()) {
                break;
            }
            items.add(item);
        }
        byte[] message = Wire.encode(frame.apply(new BatchHeader(sender, confirmed, released)), items);
        flight = new Flight(confirmed + items.size(), worker.wokenBy(bus.publish(topic, message)));
    }
}
