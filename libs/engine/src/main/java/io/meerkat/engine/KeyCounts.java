package io.meerkat.engine;

import io.meerkat.engine.dispatch.Partition;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rule.RuleHandler;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** How many of a partition's keys each of its rules knows, found in one walk rather than one for each rule. */
final class KeyCounts {
    /** When each key was last heard, in order. */
    private final long[] lastOrdinals;

    /** By how many a rule's states change its count: up for expected keys, and down for retired ones. */
    private final Map<RuleHandler<?>, Integer> corrections = new HashMap<>();

    KeyCounts(Partition partition) {
        lastOrdinals =
                partition.keys().stream().mapToLong(Key::lastOrdinal).sorted().toArray();
        for (Key key : partition.keys()) {
            for (int i = 0; i < key.stateCount(); i++) {
                RuleHandler<?> handler = key.stateAt(i).handler();
                if (handler.tracks(key) != (key.lastOrdinal() >= handler.rule().createdOrdinal())) {
                    corrections.merge(handler, handler.tracks(key) ? 1 : -1, Integer::sum);
                }
            }
        }
    }

    int knownTo(RuleHandler<?> handler) {
        // No event has the ordinal at which a rule was created, so the search gives a place between two keys.
        int before = -1 - Arrays.binarySearch(lastOrdinals, handler.rule().createdOrdinal());
        return lastOrdinals.length - before + corrections.getOrDefault(handler, 0);
    }
}
