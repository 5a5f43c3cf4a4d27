package io.meerkat.decider.deciding;

import io.meerkat.engine.Engine;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;

/**
 * All that a decider has made of the log, as it goes to a file or a peer.
 *
 * @param fired a running hash of every FINAL so far
 * @param unrecorded the FINALs that producers may not have yet, as JSON
 */
record DeciderSnapshot(Engine engine, long fired, List<byte[]> unrecorded) {
    private static final int FORMAT = 1;

    static DeciderSnapshot empty() {
        return new DeciderSnapshot(Engine.live(), 0, List.of());
    }

    void writeTo(OutputStream target) throws IOException {
        var out = new DataOutputStream(target);
        out.writeInt(FORMAT);
        out.writeLong(fired);
        out.writeInt(unrecorded.size());
        for (byte[] json : unrecorded) {
            out.writeInt(json.length);
            out.write(json);
        }
        engine.snapshot(out);
    }

    static DeciderSnapshot readFrom(InputStream source) throws IOException {
        var in = new DataInputStream(source);
        int format = in.readInt();
        if (format != FORMAT) {
            throw new Engine.NewerSnapshotException(format);
        }
        long fired = in.readLong();
        List<byte[]> unrecorded = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            unrecorded.add(in.readNBytes(in.readInt()));
        }
        return new DeciderSnapshot(Engine.restore(in), fired, unrecorded);
    }
}
