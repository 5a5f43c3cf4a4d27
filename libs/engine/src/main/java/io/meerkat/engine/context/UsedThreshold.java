package io.meerkat.engine.context;

import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import java.io.IOException;
import java.util.List;

/**
 * The value that a threshold had when an event was compared with it. A match reports this, even if a later fit differs.
 */
public record UsedThreshold(String model, String feature, double value) {
    public static void write(SnapshotWriter out, List<UsedThreshold> used) throws IOException {
        out.writeAll(used, threshold -> {
            out.writeText(threshold.model);
            out.writeText(threshold.feature);
            out.writeDouble(threshold.value);
        });
    }

    public static List<UsedThreshold> read(SnapshotReader in) throws IOException {
        return List.copyOf(in.readList(() -> new UsedThreshold(in.readText(), in.readText(), in.readDouble())));
    }
}
