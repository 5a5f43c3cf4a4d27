package io.meerkat.engine.rule;

import io.meerkat.engine.budget.SizeEstimates;
import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The mutes of one rule, or of some of its keys, each with its end in elapsed time. Keys are in their display form. */
public final class Mutes {
    /** A null key stands for the whole rule. */
    public record Mute(@Nullable String key, long until) {}

    private final Map<@Nullable String, Long> ends =
            new TreeMap<>(Comparator.nullsFirst(Comparator.<String>naturalOrder()));

    public void set(@Nullable String key, long until) {
        ends.put(key, until);
    }

    public boolean has(String key) {
        return ends.containsKey(key);
    }

    /** Returns the estimated size of the mutes, at {@code each} bytes plus the key for every one. */
    public long bytes(int each) {
        return ends.keySet().stream()
                .mapToLong(key -> each + SizeEstimates.ofText(key))
                .sum();
    }

    public boolean isEmpty() {
        return ends.isEmpty();
    }

    /** Returns when the key's mute ends, or {@link Key#LONG_AGO} if it is not muted. */
    public long until(String key) {
        return Math.max(ends.getOrDefault(null, Key.LONG_AGO), ends.getOrDefault(key, Key.LONG_AGO));
    }

    public long nextEnd() {
        return ends.values().stream().min(Comparator.naturalOrder()).orElse(Key.NEVER);
    }

    public void endBy(long now) {
        ends.values().removeIf(until -> until <= now);
    }

    public List<Mute> list() {
        return ends.entrySet().stream()
                .map(entry -> new Mute(entry.getKey(), entry.getValue()))
                .toList();
    }

    void write(SnapshotWriter out) throws IOException {
        out.writeAll(list(), mute -> {
            out.writeText(mute.key());
            out.writeLong(mute.until());
        });
    }

    public void read(SnapshotReader in) throws IOException {
        in.readEach(() -> set(in.readTextOrNull(), in.readLong()));
    }
}
