package io.meerkat.replication.following;

import io.meerkat.bus.Gap;
import io.meerkat.bus.Lineage;
import io.meerkat.host.Host;
import io.meerkat.host.Worker;
import io.meerkat.replication.cluster.Heartbeat;
import java.io.IOException;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides when the follower of a state machine must look to a peer for its state: when it has none, before a gap, and
 * when a peer has seen more of the topic. The follower reads nothing meanwhile. It goes on from the peer's bookmark, or
 * from its own if no peer can help. Thread-safe, though only one thread may step it.
 */
final class StateSeeker {

    /** Going on past a gap can repeat what a peer has done, so a process that has just started gives one time to start too. */
    private static final long BOOT_MILLIS = 30_000;

    /** What the follower is to do next. */
    enum Next {
        WAIT,
        READ_ON,

        /** No peer could help, so a gap at the very start is taken as it is. */
        CROSS_GAP
    }

    private final PeerSync sync;
    private final StateTransfer transfer;
    private final Host host;
    private final Runnable onSeek;

    private volatile SnapshotFetch.@Nullable SyncRequest request;
    private volatile boolean beforeGap;

    /** {@code onSeek} is run whenever a search has begun. */
    StateSeeker(PeerSync sync, StateTransfer transfer, Host host, Runnable onSeek) {
        this.sync = sync;
        this.transfer = transfer;
        this.host = host;
        this.onSeek = onSeek;
    }

    void start(Worker worker) {
        sync.start(worker);
    }

    void stop() {
        sync.stop();
    }

    /** Why it is looking to a peer, or null if it is not. */
    @Nullable
    String reason() {
        SnapshotFetch.SyncRequest wanted = request;
        return wanted == null ? null : wanted.reason();
    }

    /** Why the last search came to nothing though a peer was tried. */
    @Nullable
    String failure() {
        return sync.failure();
    }

    void seekFirstState() {
        seek(new SnapshotFetch.SyncRequest("it has no state of its own", (peer, lineage) -> true));
    }

    void seekBefore(Gap gap) {
        beforeGap = true;
        seek(new SnapshotFetch.SyncRequest(gap.reason(), (peer, lineage) -> lineage.isMoreCompleteThan(gap.lineage())));
    }

    /** Does nothing during another search, or soon after one that failed. */
    void seekFrom(Predicate<Heartbeat> peers, String because) {
        if (maySeek()) {
            seek(new SnapshotFetch.SyncRequest(because, (peer, lineage) -> peers.test(peer)));
        }
    }

    /** Begins a search if a peer has seen more of the topic. */
    void compareWithPeers(Lineage own) {
        if (maySeek() && sync.isOutdone(own)) {
            seek(new SnapshotFetch.SyncRequest(
                    "a peer has seen more of the stream", (peer, theirs) -> theirs.isMoreCompleteThan(own)));
        }
    }

    /** Answers peers, and takes in the chunks that have come. */
    void serve() {
        sync.serve();
    }

    /** Goes on with the search. If it throws, the fallback has failed and the follower must stop. */
    Next pursue() throws IOException {
        SnapshotFetch.Result result = transfer.isFallingBack()
                ? SnapshotFetch.Result.NO_SOURCE
                : sync.pursue(Objects.requireNonNull(request));
        boolean alone = result == SnapshotFetch.Result.NO_SOURCE;
        boolean peerMayBoot = beforeGap && sync.failure() == null && host.elapsed() < BOOT_MILLIS;
        if (result != SnapshotFetch.Result.INSTALLED && (!alone || peerMayBoot || !transfer.fallBack())) {
            return Next.WAIT;
        }
        Next next = beforeGap && alone ? Next.CROSS_GAP : Next.READ_ON;
        beforeGap = false;
        return next;
    }

    /** The follower reads again, so the search is over. */
    void end() {
        request = null;
    }

    private boolean maySeek() {
        return request == null && !sync.failedLately();
    }

    private void seek(SnapshotFetch.SyncRequest wanted) {
        request = wanted;
        onSeek.run();
    }
}
