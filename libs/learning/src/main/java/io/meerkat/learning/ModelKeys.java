package io.meerkat.learning;

import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A model's keys, least recently active first. It chooses which key to evict when there are too many. */
final class ModelKeys {
    /**
     * A key is evicted only after this much silence. Otherwise a site over the limit would lose each key before its
     * first fit.
     */
    private static final long GRACE = Duration.ofHours(1).toMillis();

    private final Map<String, ModelKey> byName = new LinkedHashMap<>();

    /**
     * Has every key without thresholds, in the same order. A key that has thresholds is removed when it reaches the
     * front.
     */
    private final Set<ModelKey> withoutThresholds = new LinkedHashSet<>();

    @Nullable
    ModelKey get(String name) {
        return byName.get(name);
    }

    int size() {
        return byName.size();
    }

    Collection<ModelKey> longestSilentFirst() {
        return byName.values();
    }

    List<ModelKey> inOrderOfName() {
        return byName.values().stream()
                .sorted(Comparator.comparing((ModelKey key) -> key.name))
                .toList();
    }

    /** Adds the key, or marks it as the most recently active. */
    void touch(ModelKey key, long now) {
        remove(key);
        key.lastSampleAt = now;
        byName.put(key.name, key);
        withoutThresholds.add(key);
    }

    void remove(ModelKey key) {
        byName.remove(key.name);
        withoutThresholds.remove(key);
    }

    /** Returns a key that has no thresholds and has been silent for an hour, if there is one. */
    Optional<ModelKey> idle(long now) {
        for (Iterator<ModelKey> oldest = withoutThresholds.iterator(); oldest.hasNext(); ) {
            ModelKey key = oldest.next();
            if (key.lastSampleAt + GRACE > now) {
                break;
            }
            if (!key.hasThresholds()) {
                return Optional.of(key);
            }
            oldest.remove();
        }
        return Optional.empty();
    }

    Optional<ModelKey> silentSince(long time) {
        return byName.values().stream().findFirst().filter(key -> key.lastSampleAt <= time);
    }
}
