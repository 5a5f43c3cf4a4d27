package io.meerkat.replication.following;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;

/** The two notes of a SYNC. The fetcher asks for one chunk at a time, so a lost note costs only a repeat. */
sealed interface SyncNote {
    int FORMAT = 1;

    /**
     * Asks for the chunk at an offset. The first request of a transfer makes the peer take its snapshot.
     *
     * @param barrier the id of a marker that the peer must read first, or empty
     */
    record Ask(String transfer, String replyTo, long offset, String barrier) implements SyncNote {}

    /**
     * Part of a snapshot.
     *
     * @param size of the whole, or -1 if the peer cannot give it
     * @param checksum of the whole
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Chunk(String transfer, long offset, long size, long checksum, byte[] bytes) implements SyncNote {}

    /** Where one replica's follower hears these. */
    static String address(String replica, String follower) {
        return replica + "." + follower;
    }

    default byte[] encode() {
        var bytes = new ByteArrayOutputStream();
        try (var out = new DataOutputStream(bytes)) {
            out.writeInt(FORMAT);
            out.writeBoolean(this instanceof Ask);
            if (this instanceof Ask ask) {
                out.writeUTF(ask.transfer());
                out.writeUTF(ask.replyTo());
                out.writeLong(ask.offset());
                out.writeUTF(ask.barrier());
            } else if (this instanceof Chunk chunk) {
                out.writeUTF(chunk.transfer());
                out.writeLong(chunk.offset());
                out.writeLong(chunk.size());
                out.writeLong(chunk.checksum());
                out.write(chunk.bytes());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    static SyncNote decode(byte[] note) throws IOException {
        var in = new DataInputStream(new ByteArrayInputStream(note));
        int format = in.readInt();
        if (format != FORMAT) {
            throw new IOException(
                    "a SYNC note has format " + format + ", which only a later release of Meerkat can read");
        }
        return in.readBoolean()
                ? new Ask(in.readUTF(), in.readUTF(), in.readLong(), in.readUTF())
                : new Chunk(in.readUTF(), in.readLong(), in.readLong(), in.readLong(), in.readAllBytes());
    }
}
