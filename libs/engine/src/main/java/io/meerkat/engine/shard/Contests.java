package io.meerkat.engine.shard;

import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Counts how often other shards have claimed the keys that this one has. A move takes one claim, or a few while a backlog is
 * read. Many mean that the key is <em>split</em>: the broker keeps giving its events to several shards. Passing such a key to
 * and fro would restart its holds for ever, so each shard keeps it for as long as it hears it.
 */
final class Contests {
    /** A split key is given up once another shard has heard it this much later. */
    static final long SPLIT_LEAD_MILLIS = 30_000;

    private static final int SPLIT_AT = 10;
    private static final long KEPT_MILLIS = Duration.ofMinutes(10).toMillis();
    private static final int MOST_KEPT = 1_000;

    /** A key of the partition that has this rule first. */
    record Contested(String rule, String key) {}

    private record Count(int claims, long lastAt) {}

    /** The key that was claimed longest ago comes first. */
    private final Map<Contested, Count> counts = new LinkedHashMap<>();

    /** Counts a claim, and returns whether the key is split. */
    boolean isSplitAfterAnother(String rule, String key, long now) {
        var contested = new Contested(rule, key);
        Count before = counts.remove(contested);
        int claims = before == null ? 1 : Math.min(SPLIT_AT, before.claims() + 1);
        counts.put(contested, new Count(claims, now));
        if (counts.size() > MOST_KEPT) {
            counts.remove(counts.keySet().iterator().next());
        }
        return claims == SPLIT_AT;
    }

    /** Forgets old contests, and returns the keys that are still split. */
    List<Contested> splitKeys(long now) {
        counts.values().removeIf(count -> now - count.lastAt() > KEPT_MILLIS);
        return counts.entrySet().stream()
                .filter(entry -> entry.getValue().claims() == SPLIT_AT)
                .map(Map.Entry::getKey)
                .toList();
    }

    void write(SnapshotWriter out) throws IOException {
        out.writeAll(counts.entrySet(), entry -> {
            out.writeText(entry.getKey().rule());
            out.writeText(entry.getKey().key());
            out.writeInt(entry.getValue().claims());
            out.writeLong(entry.getValue().lastAt());
        });
    }

    void read(SnapshotReader in) throws IOException {
        in.readEach(
                () -> counts.put(new Contested(in.readText(), in.readText()), new Count(in.readInt(), in.readLong())));
    }
}
