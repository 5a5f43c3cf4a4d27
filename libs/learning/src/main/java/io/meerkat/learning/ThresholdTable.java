package io.meerkat.learning;

import io.meerkat.model.definition.ModelDefinition;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The thresholds of one model, by key and then by context. */
final class ThresholdTable {
    private final Map<String, Map<String, KeyThresholds>> byKey = new TreeMap<>();
    private int size;

    int size() {
        return size;
    }

    @Nullable
    KeyThresholds find(String key, String context) {
        return byKey.getOrDefault(key, Map.of()).get(context);
    }

    /** Returns the entry of the wildcard context, which covers every value in this context's period. */
    @Nullable
    KeyThresholds wildcardOf(String key, String context) {
        String wildcard = ModelDefinition.Context.cover(context);
        return wildcard == null ? null : find(key, wildcard);
    }

    Set<String> contextsOf(String key) {
        return byKey.getOrDefault(key, Map.of()).keySet();
    }

    Stream<KeyThresholds> of(String key) {
        return byKey.getOrDefault(key, Map.of()).values().stream();
    }

    Stream<KeyThresholds> all() {
        return byKey.keySet().stream().flatMap(this::of);
    }

    void add(KeyThresholds entry) {
        byKey.computeIfAbsent(entry.key, unused -> new TreeMap<>()).put(entry.context, entry);
        size++;
    }

    void removeIf(Predicate<KeyThresholds> gone) {
        byKey.values().forEach(contexts -> contexts.values().removeIf(gone));
        byKey.values().removeIf(Map::isEmpty);
        size = byKey.values().stream().mapToInt(Map::size).sum();
    }
}
