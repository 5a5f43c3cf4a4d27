package io.meerkat.replication.following;

import io.meerkat.bus.Bus;
import io.meerkat.host.Host;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives snapshots to the peers that ask. A snapshot goes through a file, so its size costs no memory. Not thread-safe.
 */
final class SnapshotServer {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotServer.class);
    private static final int CHUNK_BYTES = 256 << 10;
    private static final long KEEP_MILLIS = 30_000;

    private record Offer(Path file, long size, long checksum, long askedAt) {}

    private final Host host;
    private final Bus bus;
    private final TransferFolder scratch;
    private final StateTransfer source;
    private final Map<String, Offer> offers = new TreeMap<>();

    SnapshotServer(Host host, Bus bus, TransferFolder scratch, StateTransfer source) {
        this.host = host;
        this.bus = bus;
        this.scratch = scratch;
        this.source = source;
    }

    void answer(SyncNote.Ask ask) {
        SyncNote.Chunk chunk;
        try {
            Offer known = offers.get(ask.transfer());
            if (known == null && ask.offset() > 0) {
                throw new IOException("the snapshot was not asked for in time, and is gone");
            }
            Offer offer = known != null ? known : snapshot();
            offers.put(ask.transfer(), new Offer(offer.file(), offer.size(), offer.checksum(), host.elapsed()));
            chunk = new SyncNote.Chunk(
                    ask.transfer(), ask.offset(), offer.size(), offer.checksum(), read(offer, ask.offset()));
        } catch (IOException | RuntimeException e) {
            LOG.warn("Cannot give a snapshot to {}: {}", ask.replyTo(), e.toString());
            chunk = new SyncNote.Chunk(ask.transfer(), ask.offset(), -1, 0, new byte[0]);
        }
        bus.tell(ask.replyTo(), chunk.encode());
    }

    /** Removes the snapshots that nobody is fetching any more. */
    void tidy() {
        offers.values().removeIf(offer -> {
            boolean stale = host.elapsed() - offer.askedAt() > KEEP_MILLIS;
            if (stale) {
                scratch.remove(offer.file());
            }
            return stale;
        });
    }

    private Offer snapshot() throws IOException {
        Path file = scratch.newFile();
        var checksum = new CRC32C();
        try (var out = new DataOutputStream(
                new BufferedOutputStream(new CheckedOutputStream(Files.newOutputStream(file), checksum)))) {
            source.give(out);
        } catch (IOException | RuntimeException e) {
            scratch.remove(file);
            throw e;
        }
        return new Offer(file, Files.size(file), checksum.getValue(), 0);
    }

    private static byte[] read(Offer offer, long offset) throws IOException {
        try (FileChannel channel = FileChannel.open(offer.file())) {
            return Channels.newInputStream(channel.position(offset)).readNBytes(CHUNK_BYTES);
        }
    }
}
