package io.meerkat.learning;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The latest fits of one series that had clusters. They are packed into bytes, because a city has tens of thousands of
 * series.
 */
final class FitLog {
    static final int CAPACITY = 60;

    private static final int BYTES = Long.BYTES + 1 + 2 * Short.BYTES;
    private static final double SCALE = 10_000;

    /** A status is stored as its index in this list, so new ones go at the end. */
    private static final List<Fit.Status> STATUSES =
            List.of(Fit.Status.TOO_FEW, Fit.Status.ONE_STATE, Fit.Status.WEAK, Fit.Status.ACCEPTED);

    private byte[] packed = {};

    void add(Fit fit) {
        Clusters clusters = fit.clusters();
        if (clusters != null) {
            packed = Arrays.copyOfRange(packed, packed.length < CAPACITY * BYTES ? 0 : BYTES, packed.length + BYTES);
            ByteBuffer.wrap(packed, packed.length - BYTES, BYTES)
                    .putLong(fit.time())
                    .put((byte) STATUSES.indexOf(fit.status()))
                    .putShort((short) Math.round(clusters.silhouette() * SCALE))
                    .putShort((short) Math.round(clusters.simplifiedSilhouette() * SCALE));
        }
    }

    void copyFrom(FitLog earlier) {
        packed = earlier.packed;
    }

    /** Returns the fits, oldest first. */
    List<PastFit> list() {
        List<PastFit> fits = new ArrayList<>();
        for (ByteBuffer in = ByteBuffer.wrap(packed); in.hasRemaining(); ) {
            fits.add(new PastFit(in.getLong(), STATUSES.get(in.get()), in.getShort() / SCALE, in.getShort() / SCALE));
        }
        return fits;
    }

    void writeTo(DataOutputStream out) throws IOException {
        out.writeShort(packed.length);
        out.write(packed);
    }

    void readFrom(DataInputStream in) throws IOException {
        packed = new byte[in.readUnsignedShort()];
        in.readFully(packed);
    }
}
