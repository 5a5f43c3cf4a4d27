package io.meerkat.formats;

import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Reading;
import io.meerkat.model.event.ReadingSize;
import io.meerkat.model.value.Numeral;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Estimates the memory of one request's readings and enforces its limit, since a small body can decode to more than the
 * heap holds.
 */
public final class ReadingsMeter {
    /** The estimated bytes of a reading with no fields. */
    private static final long SMALLEST_READING_BYTES = ReadingSize.of(new Reading(null, "", "", null, Fields.EMPTY));

    private static final int NAME_BYTES = 48;
    private static final int TEXT_BYTES = 40;
    private static final int NUMERAL_BYTES = 64;
    private static final int SHAPES_KEPT = 256;

    private final Limits limits;
    private final Set<List<String>> shapes = new HashSet<>();
    private List<String> lastNames = List.of();
    private long weight;
    private long count;

    public ReadingsMeter(Limits limits) {
        this.limits = limits;
    }

    /** Roughly the memory that a reading takes, with the objects behind texts and numbers like 1.0 that are kept as sent. */
    public static long weigh(Reading reading) {
        long weight = ReadingSize.of(reading);
        Fields data = reading.data();
        for (int slot = 0; slot < data.names().size() && !data.isAllNumbers(); slot++) {
            weight += objectBytes(data.valueAt(slot));
        }
        return weight;
    }

    private static long objectBytes(@Nullable Object value) {
        if (value instanceof Number || value instanceof String) {
            return value instanceof Numeral ? NUMERAL_BYTES : value instanceof String ? TEXT_BYTES : 0;
        }
        if (value instanceof Map<?, ?> object) {
            return objectBytes(object.values());
        }
        return value instanceof Collection<?> items
                ? items.stream().mapToLong(ReadingsMeter::objectBytes).sum()
                : 0;
    }

    /** Refuses a number of records that could not fit in memory even if each gave the smallest reading. */
    public static void checkCount(long records, Limits limits) {
        if (records > limits.memoryBytes() / SMALLEST_READING_BYTES) {
            throw limits.tooMuchMemory("send fewer records at a time");
        }
    }

    public void add(Reading reading) {
        if (limits.memoryBytes() == Long.MAX_VALUE) {
            return;
        }
        weight += weigh(reading);
        // Readings of one shape share its names.
        List<String> names = reading.data().names();
        if (!names.equals(lastNames) && !shapes.contains(names)) {
            for (String name : names) {
                weight += NAME_BYTES + name.length();
            }
            if (shapes.size() < SHAPES_KEPT) {
                shapes.add(names);
                lastNames = names;
            }
        }
        if (weight > limits.memoryBytes()) {
            throw limits.tooMuchMemory("send at most " + count + " of these events at a time");
        }
        count++;
    }
}
