package io.meerkat.replication.following;

import static java.util.Objects.requireNonNullElse;

import io.meerkat.bus.Bus;
import io.meerkat.bus.Topic;
import io.meerkat.host.Worker;
import io.meerkat.messages.Message;
import io.meerkat.messages.Wire;
import io.meerkat.replication.cluster.Replica;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/**
 * Copies one follower's bookmark and state into a file: from this process if the follower runs here, and otherwise from
 * a peer, as a SYNC would. The copy includes all that the topic held when it began. Not thread-safe, and never waits.
 */
public final class StateCopy implements AutoCloseable {
    private static final long BARRIER_PATIENCE_MILLIS = 60_000;
    private static final int MOST_WAITING = 16;

    private final Replica replica;
    private final Bus bus;
    private final Path file;
    private final String barrier;
    private final CompletableFuture<Void> marked;
    private final long startedAt;
    private final @Nullable StateTransfer local;
    private final SnapshotFetch fetch;
    private final Queue<byte[]> notes = new LinkedBlockingQueue<>(MOST_WAITING);
    private final Bus.@Nullable Subscription listening;

    /** {@code worker} is woken when there is news. The file's folder also takes what is on its way. */
    public StateCopy(
            String follower, Topic topic, Path file, Followers followers, Replica replica, Bus bus, Worker worker) {
        this.replica = replica;
        this.bus = bus;
        this.file = file;
        this.barrier = StateTransfer.BARRIER + replica.host().newId();
        this.startedAt = replica.host().elapsed();
        this.local = followers.transfers().stream()
                .filter(transfer -> transfer.name().equals(follower))
                .findAny()
                .orElse(null);
        this.fetch = new SnapshotFetch(
                follower,
                new SnapshotFetch.SyncRequest("a backup is being taken", (peer, lineage) -> true, barrier),
                replica,
                bus,
                new TransferFolder(file.resolveSibling("arriving"), replica.host()),
                in -> Files.copy(in, file, StandardCopyOption.REPLACE_EXISTING));
        this.listening = local != null
                ? null
                : bus.listen(SyncNote.address(replica.id(), follower), note -> {
                    if (notes.offer(note)) {
                        worker.wake();
                    }
                });
        this.marked = worker.wokenBy(bus.publish(topic, Wire.encode(new Message.Marker(barrier))));
    }

    /** Says whether the file is complete. */
    public boolean step() throws IOException {
        if (marked.isCompletedExceptionally() || bus.outage().isPresent()) {
            throw new IOException(bus.outage().orElse("the broker did not take a message"));
        }
        return marked.isDone() && (local != null ? take(local) : fetch());
    }

    private boolean take(StateTransfer transfer) throws IOException {
        if (!transfer.isFollowing() || !transfer.isBeyond(barrier)) {
            if (replica.host().elapsed() - startedAt > BARRIER_PATIENCE_MILLIS) {
                throw new IOException("it has not caught up with its stream");
            }
            return false;
        }
        try (var out = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file)))) {
            transfer.give(out);
        }
        return true;
    }

    private boolean fetch() throws IOException {
        for (byte[] note = notes.poll(); note != null; note = notes.poll()) {
            if (SyncNote.decode(note) instanceof SyncNote.Chunk chunk) {
                fetch.take(chunk);
            }
        }
        SnapshotFetch.Result result = fetch.step();
        if (result == SnapshotFetch.Result.NO_SOURCE) {
            throw new IOException(requireNonNullElse(fetch.failure(), "no replica of it is ready"));
        }
        return result == SnapshotFetch.Result.INSTALLED;
    }

    @Override
    public void close() {
        if (listening != null) {
            listening.close();
        }
    }
}
