package io.meerkat.replication.following;

import io.meerkat.bus.Bus;
import io.meerkat.bus.Lineage;
import io.meerkat.host.Worker;
import io.meerkat.replication.cluster.Heartbeat;
import io.meerkat.replication.cluster.Replica;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Queue;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One follower's part in SYNC, giving snapshots and fetching them. Thread-safe, though only one thread may step it. */
final class PeerSync {
    private static final Logger LOG = LoggerFactory.getLogger(PeerSync.class);
    private static final int MOST_WAITING = 64;
    private static final long RETRY_MILLIS = 30_000;

    private final String follower;
    private final StateTransfer transfer;
    private final Replica replica;
    private final Bus bus;
    private final TransferFolder scratch;
    private final SnapshotServer source;
    private final SnapshotFetch.Target target;
    private final Queue<byte[]> notes = new LinkedBlockingQueue<>(MOST_WAITING);
    private volatile Bus.@Nullable Subscription listening;
    private volatile @Nullable String failure;
    private volatile long failedAt;
    private @Nullable SnapshotFetch fetch;

    /** The last request that came ahead of its barrier. Any other is asked again. */
    private SyncNote.@Nullable Ask early;

    PeerSync(StateTransfer transfer, Replica replica, Bus bus, Path folder, SnapshotFetch.Target target) {
        this.transfer = transfer;
        this.follower = transfer.name();
        this.replica = replica;
        this.bus = bus;
        this.scratch = new TransferFolder(folder.resolve(follower), replica.host());
        this.source = new SnapshotServer(replica.host(), bus, scratch, transfer);
        this.target = target;
    }

    void start(Worker worker) {
        scratch.clear();
        listening = bus.listen(SyncNote.address(replica.id(), follower), note -> {
            if (notes.offer(note)) {
                worker.wake();
            }
        });
    }

    void stop() {
        Bus.Subscription running = listening;
        if (running != null) {
            running.close();
        }
        scratch.clear();
    }

    /** Why the last SYNC came to nothing though a peer was tried. */
    @Nullable
    String failure() {
        return failure;
    }

    /** A follower stands still while it fetches, so one that can do without does not try again at once. */
    boolean failedLately() {
        return failure != null && replica.host().elapsed() - failedAt < RETRY_MILLIS;
    }

    /** Whether a peer that is ready has seen more of the topic. */
    boolean isOutdone(Lineage own) {
        return replica.peers().stream()
                .map(peer -> peer.readers().get(follower))
                .anyMatch(reader -> reader != null
                        && reader.state() == Heartbeat.State.FOLLOWING
                        && reader.lineage() != null
                        && reader.lineage().isMoreCompleteThan(own));
    }

    /** Answers peers, and takes in the chunks that have come. */
    void serve() {
        for (byte[] bytes; (bytes = notes.poll()) != null; ) {
            try {
                SyncNote note = SyncNote.decode(bytes);
                if (note instanceof SyncNote.Ask ask) {
                    answer(ask);
                } else if (note instanceof SyncNote.Chunk chunk && fetch != null) {
                    fetch.take(chunk);
                }
            } catch (IOException e) {
                LOG.warn("{} passes over a note: {}", follower, e.toString());
            }
        }
        if (early != null) {
            answer(early);
        }
        source.tidy();
    }

    private void answer(SyncNote.Ask ask) {
        if (ask.offset() > 0 || transfer.isBeyond(ask.barrier())) {
            early = ask.equals(early) ? null : early;
            source.answer(ask);
        } else {
            early = ask;
        }
    }

    /** Goes on with the fetch that is under way, or begins one. */
    SnapshotFetch.Result pursue(SnapshotFetch.SyncRequest syncRequest) {
        SnapshotFetch current =
                fetch != null ? fetch : new SnapshotFetch(follower, syncRequest, replica, bus, scratch, target);
        SnapshotFetch.Result result = current.step();
        fetch = result == SnapshotFetch.Result.UNDER_WAY ? current : null;
        if (fetch == null) {
            failure = result == SnapshotFetch.Result.INSTALLED ? null : current.failure();
            failedAt = replica.host().elapsed();
        }
        return result;
    }
}
