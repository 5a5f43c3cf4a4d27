package io.meerkat.engine.context;

import io.meerkat.engine.budget.MemoryEstimate;
import io.meerkat.engine.budget.SizeEstimates;
import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import io.meerkat.model.event.Event;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An event that a key keeps for its last values.
 *
 * @param time when it was matched, on the key's clock
 * @param previous what each {@code prev} of the plan gave at that event
 * @param earlier the key's other last values at that event, newest first; null unless some comparison needs them
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record KeptEvent(
        Event event,
        long time,
        boolean actionsAllowed,
        @Nullable Object[] previous,
        @Nullable List<KeptEvent> earlier) {
    static final Object[] NO_VALUES = {};

    private static final int BYTES = 44;

    /** Creates a kept event with no values for {@code prev}. */
    public KeptEvent(Event event, long time, boolean actionsAllowed) {
        this(event, time, actionsAllowed, NO_VALUES, null);
    }

    /**
     * Returns a copy with its event, time and {@code prev} values transformed. The earlier events are transformed too.
     */
    KeptEvent with(UnaryOperator<Event> events, long shift, UnaryOperator<@Nullable Object[]> values) {
        return new KeptEvent(
                events.apply(event),
                time + shift,
                actionsAllowed,
                values.apply(previous),
                earlier == null
                        ? null
                        : earlier.stream()
                                .map(each -> each.with(events, shift, values))
                                .toList());
    }

    KeptEvent withoutEarlier() {
        return earlier == null ? this : new KeptEvent(event, time, actionsAllowed, previous, null);
    }

    void weigh(MemoryEstimate.Account account) {
        account.add(BYTES);
        account.add(event);
        if (earlier != null) {
            earlier.forEach(each -> each.weigh(account));
        }
    }

    /** Returns an upper bound on its size. */
    long bytes() {
        return BYTES
                + SizeEstimates.withNames(event)
                + (earlier == null
                        ? 0
                        : earlier.stream().mapToLong(KeptEvent::bytes).sum());
    }

    void write(SnapshotWriter out) throws IOException {
        out.writeEvent(event);
        out.writeLong(time);
        out.writeBoolean(actionsAllowed);
        out.writeAll(Arrays.asList(previous), out::writeValue);
        out.writeBoolean(earlier != null);
        if (earlier != null) {
            out.writeAll(earlier, each -> each.write(out));
        }
    }

    static List<KeptEvent> readAll(SnapshotReader in) throws IOException {
        return in.readList(() -> new KeptEvent(
                in.readEvent(),
                in.readLong(),
                in.readBoolean(),
                readPrevious(in),
                in.readBoolean() ? readAll(in) : null));
    }

    private static @Nullable Object[] readPrevious(SnapshotReader in) throws IOException {
        @Nullable Object[] values = new Object[in.readInt()];
        for (int slot = 0; slot < values.length; slot++) {
            values[slot] = in.readValue();
        }
        return values;
    }
}
