package io.meerkat.engine;

import io.meerkat.engine.dispatch.Partition;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rule.RuleHandler;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** Counts the keys that each rule of a partition tracks, with one walk over the keys for all the rules. */
final class KeyCounts {
    /** The ordinal of each key's last event, in ascending order. */
    private final long[] lastOrdinals;

    /** What a rule's states add to its count: one for each expected key, and minus one for each retired key. */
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
