package io.meerkat.replication.following;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.meerkat.bus.Bus;
import io.meerkat.bus.Lineage;
import io.meerkat.replication.cluster.Heartbeat;
import io.meerkat.replication.cluster.Replica;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fetches a snapshot for one SYNC. It tries each suitable peer in turn, until one has given its state. Not thread-safe.
 */
final class SnapshotFetch {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotFetch.class);
    private static final long ASK_AGAIN_MILLIS = 1_500;
    private static final long CATCH_UP_PATIENCE_MILLIS = 60_000;

    /** A peer that is alive may need this long to write a large history to a slow card. */
    private static final long SOURCE_PATIENCE_MILLIS = 300_000;

    /** Why a follower wants a peer's state, whose would do, and which marker that peer must have read, if any. */
    record SyncRequest(String reason, BiPredicate<Heartbeat, Lineage> suits, String barrier) {
        SyncRequest(String reason, BiPredicate<Heartbeat, Lineage> suits) {
            this(reason, suits, "");
        }
    }

    /** Takes the bookmark and state that {@link StateTransfer#give} wrote. */
    interface Target {
        void readFrom(DataInputStream in) throws IOException;
    }

    enum Result {
        UNDER_WAY,
        INSTALLED,
        NO_SOURCE
    }

    private static final class Transfer {
        final String id;
        final Heartbeat source;
        final Path file;
        final CRC32C checksum = new CRC32C();
        long offset;
        long askedAt;
        long movedAt;

        Transfer(String id, Heartbeat source, Path file) {
            this.id = id;
            this.source = source;
            this.file = file;
        }
    }

    private final String follower;
    private final SyncRequest syncRequest;
    private final Replica replica;
    private final Bus bus;
    private final TransferFolder scratch;
    private final Target target;
    private final Set<String> tried = new HashSet<>();
    private @Nullable Transfer transfer;
    private @Nullable String failure;
    private boolean installed;
    private long settledAt = -1;

    SnapshotFetch(
            String follower, SyncRequest syncRequest, Replica replica, Bus bus, TransferFolder scratch, Target target) {
        this.follower = follower;
        this.syncRequest = syncRequest;
        this.replica = replica;
        this.bus = bus;
        this.scratch = scratch;
        this.target = target;
    }

    /** Why the last peer that was tried gave no snapshot. */
    @Nullable
    String failure() {
        return failure;
    }

    Result step() {
        long now = replica.host().elapsed();
        Transfer current = transfer;
        if (installed) {
            return Result.INSTALLED;
        } else if (current == null) {
            return replica.isSettled() ? choose(now) : Result.UNDER_WAY;
        } else if (replica.isGone(current.source.replica())) {
            tried.remove(current.source.replica());
            abandon(current, "it is gone");
        } else if (now - current.movedAt > SOURCE_PATIENCE_MILLIS) {
            abandon(current, "it does not answer");
        } else if (now - current.askedAt >= ASK_AGAIN_MILLIS) {
            ask(current);
        }
        return Result.UNDER_WAY;
    }

    void take(SyncNote.Chunk chunk) {
        Transfer current = transfer;
        if (current == null || !current.id.equals(chunk.transfer()) || chunk.offset() != current.offset) {
            return;
        }
        try {
            if (chunk.size() < 0) {
                throw new IOException("it has no snapshot to give");
            }
            Files.write(current.file, chunk.bytes(), StandardOpenOption.APPEND);
            current.checksum.update(chunk.bytes());
            current.offset += chunk.bytes().length;
            current.movedAt = replica.host().elapsed();
            if (current.offset < chunk.size()) {
                ask(current);
            } else {
                install(current, chunk.checksum());
            }
        } catch (IOException | RuntimeException e) {
            abandon(current, requireNonNullElse(e.getMessage(), e.toString()));
        }
    }

    private Result choose(long now) {
        settledAt = settledAt < 0 ? now : settledAt;
        List<Heartbeat> untried = replica.peers().stream()
                .filter(peer -> peer.readers().containsKey(follower) && !tried.contains(peer.replica()))
                .toList();
        // Taking a snapshot holds a follower up, so a peer that holds no lease is preferred.
        Optional<Heartbeat> source = untried.stream()
                .filter(peer -> readerOf(peer).state() == Heartbeat.State.FOLLOWING && suits(peer))
                .min(Comparator.comparing((Heartbeat peer) ->
                                requireNonNull(readerOf(peer).lineage()))
                        .thenComparing(peer -> peer.leases().containsValue(true)));
        if (source.isPresent()) {
            begin(source.get(), now);
            return Result.UNDER_WAY;
        }
        boolean hopeful = untried.stream().anyMatch(peer -> readerOf(peer).state() == Heartbeat.State.CATCHING_UP);
        return hopeful && now - settledAt < CATCH_UP_PATIENCE_MILLIS ? Result.UNDER_WAY : Result.NO_SOURCE;
    }

    private Heartbeat.Reader readerOf(Heartbeat peer) {
        return requireNonNull(peer.readers().get(follower));
    }

    private boolean suits(Heartbeat peer) {
        Lineage lineage = readerOf(peer).lineage();
        return lineage != null && syncRequest.suits().test(peer, lineage);
    }

    private void begin(Heartbeat source, long now) {
        tried.add(source.replica());
        try {
            var begun = new Transfer(replica.host().newId(), source, scratch.newFile());
            begun.movedAt = now;
            transfer = begun;
            ask(begun);
        } catch (IOException e) {
            failure = "there is no room for a snapshot: " + e;
        }
    }

    private void ask(Transfer current) {
        current.askedAt = replica.host().elapsed();
        var ask = new SyncNote.Ask(
                current.id, SyncNote.address(replica.id(), follower), current.offset, syncRequest.barrier());
        bus.tell(SyncNote.address(current.source.replica(), follower), ask.encode());
    }

    private void install(Transfer whole, long checksum) throws IOException {
        if (whole.checksum.getValue() != checksum) {
            throw new IOException("its snapshot was damaged on the way");
        }
        try (var in = new DataInputStream(new BufferedInputStream(Files.newInputStream(whole.file)))) {
            target.readFrom(in);
        }
        LOG.info(
                "{} has copied {} bytes of state from {}, because {}",
                follower,
                whole.offset,
                whole.source.name(),
                syncRequest.reason());
        scratch.remove(whole.file);
        transfer = null;
        installed = true;
    }

    private void abandon(Transfer current, String why) {
        failure = "SYNC from " + current.source.name() + " failed: " + why;
        LOG.warn("{}: {}", follower, failure);
        scratch.remove(current.file);
        transfer = null;
    }
}
