package io.meerkat.replication.testing;

import io.meerkat.bus.protocol.RawStream;
import io.meerkat.bus.protocol.StoredMessage;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.LongFunction;

/**
 * A stream in memory with RabbitMQ's habits: offsets have holes, one that is gone is replaced by a later one, one past
 * the end brings silence, and those of a lost tail are given out again.
 */
final class StoredStream {
    private static final int SEGMENT_MESSAGES = 11;

    private final NavigableMap<Long, StoredMessage> entries = new TreeMap<>();
    private final Map<Long, Long> storedAt = new HashMap<>();
    private long next;

    void append(LongFunction<StoredMessage> entry, long now) {
        if (next > 0 && next % SEGMENT_MESSAGES == 0) {
            next++;
        }
        storedAt.put(next, now);
        entries.put(next, entry.apply(next));
        next++;
    }

    /** Loses what was stored at or after a time. */
    void cutFrom(long time) {
        while (!entries.isEmpty() && storedAt.get(entries.lastKey()) >= time) {
            next = entries.pollLastEntry().getKey();
        }
        next = entries.isEmpty() ? 0 : entries.lastKey() + 1;
    }

    /** Drops what was stored before a time, except for the newest message. */
    void retainFrom(long time) {
        while (entries.size() > 1 && storedAt.get(entries.firstKey()) < time) {
            entries.pollFirstEntry();
        }
    }

    /** The same in whole segments, as RabbitMQ does it, so that a hole lies before the oldest that is kept. */
    void retainSegmentsFrom(long time) {
        entries.keySet().stream()
                .filter(offset -> offset > 1 && offset % SEGMENT_MESSAGES == 1 && storedAt.get(offset) < time)
                .max(Long::compare)
                .ifPresent(first -> entries.headMap(first).clear());
    }

    Collection<StoredMessage> entries() {
        return entries.values();
    }

    RawStream.Feed from(long offset) {
        Iterator<StoredMessage> rest = entries.tailMap(offset, true).values().iterator();
        return new RawStream.Feed() {
            @Override
            public StoredMessage next(Duration timeout) {
                return rest.hasNext() ? rest.next() : null;
            }

            @Override
            public void close() {}
        };
    }

    RawStream.Feed nearEnd() {
        return from(entries.isEmpty() ? 0 : entries.lastKey());
    }
}
