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

/** Weighs the readings of one request, since a small body can give more of them than the heap holds. */
public final class ReadingsMeter {
    /** What a reading with no fields weighs. */
    private static final long LIGHTEST = ReadingSize.of(new Reading(null, "", "", null, Fields.EMPTY));

    private static final int NAME_BYTES = 48;
    private static final int TEXT_BYTES = 40;
    private static final int NUMERAL_BYTES = 64;
    private static final int SHAPES_KEPT = 256;

    private final Limits limits;
    private final Set<List<String>> shapes = new HashSet<>();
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
            weight += behind(data.valueAt(slot));
        }
        return weight;
    }

    private static long behind(@Nullable Object value) {
        if (value instanceof Map<?, ?> object) {
            return behind(object.values());
        }
        if (value instanceof Collection<?> items) {
            return items.stream().mapToLong(ReadingsMeter::behind).sum();
        }
        return value instanceof Numeral ? NUMERAL_BYTES : value instanceof String ? TEXT_BYTES : 0;
    }

    /** Refuses records that are too many, before it is known what readings they give. */
    public static void checkCount(long records, Limits limits) {
        if (records > limits.memoryBytes() / LIGHTEST) {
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
        if (!shapes.contains(names)) {
            weight +=
                    names.stream().mapToLong(name -> NAME_BYTES + name.length()).sum();
            if (shapes.size() < SHAPES_KEPT) {
                shapes.add(names);
            }
        }
        if (weight > limits.memoryBytes()) {
            throw limits.tooMuchMemory("send at most " + count + " of these events at a time");
        }
        count++;
    }
}
