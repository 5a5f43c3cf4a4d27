package io.meerkat.model.event;

import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Estimates how much memory a reading takes once it is decoded. Every replica gets the same figure. */
public final class ReadingSize {
    private static final int READING_BYTES = 100;
    private static final long VALUE_BYTES = 24;
    private static final long MAP_BYTES = 88;
    private static final long ENTRY_BYTES = 48;

    private ReadingSize() {}

    /** Returns the estimate in bytes. */
    public static long of(Reading reading) {
        long weight = READING_BYTES + weighValue(reading.id()) + weighValue(reading.source());
        Fields data = reading.data();
        if (data.isAllNumbers()) {
            return weight + VALUE_BYTES * data.names().size();
        }
        for (int slot = 0; slot < data.names().size(); slot++) {
            weight += weighValue(data.valueAt(slot));
        }
        return weight;
    }

    private static long weighValue(@Nullable Object value) {
        if (value == null || value instanceof Number) {
            return VALUE_BYTES;
        }
        if (value instanceof String text) {
            return VALUE_BYTES + text.length();
        }
        if (value instanceof Map<?, ?> map) {
            return MAP_BYTES + ENTRY_BYTES * map.size() + weighValue(map.keySet()) + weighValue(map.values());
        }
        if (value instanceof Collection<?> items) {
            return VALUE_BYTES
                    + items.stream().mapToLong(ReadingSize::weighValue).sum();
        }
        return VALUE_BYTES;
    }
}
