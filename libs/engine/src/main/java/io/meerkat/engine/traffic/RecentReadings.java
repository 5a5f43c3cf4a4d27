package io.meerkat.engine.traffic;

import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import io.meerkat.model.event.Event;
import java.io.IOException;
import java.util.Arrays;

/**
 * Fingerprints of the site's latest readings. They tell a gateway that replays readings at their old pace from a clock
 * that has been set back. Every reading is added and few are looked up, so a plain ring is enough.
 */
final class RecentReadings {
    private static final int CAPACITY = 1 << 16;
    private static final long SPREAD = 0x9E3779B97F4A7C15L;

    private int[] ring = new int[16];
    private int next;

    /** Whether the ring has wrapped around, so that all of it is in use. */
    private boolean full;

    void add(Event event) {
        add(fingerprint(event));
    }

    boolean contains(Event event) {
        int wanted = fingerprint(event);
        for (int i = 0; i < size(); i++) {
            if (ring[i] == wanted) {
                return true;
            }
        }
        return false;
    }

    void write(SnapshotWriter out) throws IOException {
        out.writeInt(size());
        for (int i = 0; i < size(); i++) {
            out.writeInt(ring[(next + i) % size()]);
        }
    }

    void read(SnapshotReader in) throws IOException {
        in.readEach(() -> add(in.readInt()));
    }

    private void add(int fingerprint) {
        ring[next++] = fingerprint;
        if (next == ring.length) {
            full = next == CAPACITY;
            ring = full ? ring : Arrays.copyOf(ring, 2 * next);
            next %= CAPACITY;
        }
    }

    private int size() {
        return full ? CAPACITY : next;
    }

    private static int fingerprint(Event event) {
        long hash = event.deviceTime() * SPREAD
                + ((long) event.source().hashCode() << Integer.SIZE)
                + event.data().hashOfValues();
        return (int) ((hash * SPREAD) >>> Integer.SIZE);
    }
}
