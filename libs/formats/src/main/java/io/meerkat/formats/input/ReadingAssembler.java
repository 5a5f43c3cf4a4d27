package io.meerkat.formats.input;

import io.meerkat.formats.BadRows;
import io.meerkat.formats.text.Errors;
import io.meerkat.formats.time.LocalTimeResolver;
import io.meerkat.formats.time.WrittenTime;
import io.meerkat.model.BadInputException;
import io.meerkat.model.definition.InputDefinition;
import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Reading;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns the draft readings of one file into readings, in order. Rows wait here while the oldest of them has an
 * ambiguous value.
 */
final class ReadingAssembler {
    /**
     * This is about 50 MiB of narrow rows. If a value stays ambiguous for longer, the input must say how to read it.
     */
    private static final int MAX_VALUES_HELD = 1_500_000;

    private static final int VALUE_BYTES = 35;
    private static final int VALUES_PER_DRAFT = 4;

    private final InputDefinition input;
    private final BadRows badRows;
    private final ReadingTimes arrivals;
    private final long mostValuesHeld;
    private final LocalTimeResolver clock;
    private final ValueValidator validity;
    private final Deque<DraftReading> held = new ArrayDeque<>();
    private final List<String> warnings = new ArrayList<>();
    private long valuesHeld;

    /**
     * When the message arrived. It is kept only while all its rows have one local time that the zone repeats, since
     * their order then cannot resolve that time.
     */
    private @Nullable Long received;

    ReadingAssembler(DecodeJob job, Consumer<Reading> consumer) {
        this.input = job.input();
        this.badRows = job.badRows();
        this.arrivals = new ReadingTimes(job, consumer);
        long memory = Math.min(job.limits().memoryBytes(), Runtime.getRuntime().maxMemory() / 3);
        this.mostValuesHeld = Math.min(MAX_VALUES_HELD, memory / VALUE_BYTES);
        this.clock = new LocalTimeResolver(input.zone());
        this.validity = new ValueValidator(input);
        this.received = job.received();
    }

    void warn(String warning) {
        warnings.add(warning);
    }

    /** Returns only if bad rows are skipped. */
    void refuse(BadInputException badRow) {
        badRows.add(badRow);
    }

    /** Notes that the rows are messages in the order of their arrival, so that one without a time lies among the others. */
    void markAsRecording() {
        arrivals.markAsRecording();
    }

    void add(DraftReading draft) {
        if (received == null && held.isEmpty() && resolve(draft) == null) {
            emit(draft);
            return;
        }
        held.add(draft);
        valuesHeld += draft.values().length + VALUES_PER_DRAFT;
        if (received != null
                && (valuesHeld > mostValuesHeld
                        || !(draft.time() instanceof WrittenTime.Local local)
                        || !local.equals(held.element().time())
                        || !clock.isRepeated(local.millis()))) {
            received = null;
        }
        if (received == null) {
            release(valuesHeld > mostValuesHeld);
        }
    }

    InputReport finish() {
        release(true);
        arrivals.finish(this::warn);
        warnings.addAll(validity.warnings());
        warnings.addAll(clock.warnings(input.assumesUtc()));
        return new InputReport(arrivals.count(), validity.total(), List.copyOf(warnings));
    }

    private void release(boolean lastChance) {
        for (DraftReading draft = held.peek(); draft != null; draft = held.peek()) {
            AmbiguousValue ambiguous = resolve(draft);
            if (ambiguous != null) {
                if (lastChance) {
                    throw Errors.atLine(ambiguous.unresolvedError(), draft.line());
                }
                return;
            }
            held.remove();
            valuesHeld -= draft.values().length + VALUES_PER_DRAFT;
            emit(draft);
        }
    }

    /** Fills in the values that are no longer ambiguous, and returns one that still is, if any. */
    private static @Nullable AmbiguousValue resolve(DraftReading draft) {
        if (draft.time() instanceof AmbiguousValue ambiguous && ambiguous.resolved() == null) {
            return ambiguous;
        }
        @Nullable Object[] values = draft.values();
        for (int i = 0; i < values.length; i++) {
            if (values[i] instanceof AmbiguousValue ambiguous) {
                Object value = ambiguous.resolved();
                if (value == null) {
                    return ambiguous;
                }
                values[i] = value;
            }
        }
        return null;
    }

    private void emit(DraftReading draft) {
        List<String> names = draft.names();
        @Nullable Object[] values = draft.values();
        if (!input.defaults().isEmpty()) {
            Map<String, @Nullable Object> fields = Fields.of(names, values).toMap();
            input.defaults().forEach((name, value) -> {
                // A null says that the sensor has no reading, which a default must not hide.
                if (!fields.containsKey(name)) {
                    fields.put(name, value);
                }
            });
            names = List.copyOf(fields.keySet());
            values = fields.values().toArray();
        }
        validity.apply(names, values);
        arrivals.add(draft, new Reading(null, draft.type(), draft.source(), time(draft), Fields.of(names, values)));
    }

    private @Nullable Long time(DraftReading draft) {
        Object time = draft.time() instanceof AmbiguousValue ambiguous ? ambiguous.resolved() : draft.time();
        if (time instanceof WrittenTime.Local local) {
            return received != null
                    ? clock.nearest(local.millis(), received)
                    : clock.toInstant(local.millis(), draft.type(), draft.source());
        }
        return time instanceof WrittenTime.Exact exact ? Long.valueOf(exact.millis()) : null;
    }
}
