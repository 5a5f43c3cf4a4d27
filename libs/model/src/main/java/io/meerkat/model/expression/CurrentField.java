package io.meerkat.model.expression;

import io.meerkat.model.event.Event;
import io.meerkat.model.event.FieldPath;
import org.jspecify.annotations.Nullable;

/** A field of the current event, which reports to the frame when it is unknown. */
final class CurrentField<F extends Frame> implements Term<F> {
    private final FieldPath path;
    private final FieldReader reader;
    private final boolean expected;

    /** A field inside {@code has} or {@code default} is not expected, so its absence is no news. */
    CurrentField(FieldPath path, boolean expected) {
        this.path = path;
        this.reader = new FieldReader(path);
        this.expected = expected;
    }

    @Override
    public @Nullable Object value(F frame) {
        Event event = frame.event();
        Object value = event == null ? null : reader.value(event, frame.time());
        if (value == null) {
            report(frame);
        }
        return value;
    }

    @Override
    public double number(F frame) {
        Event event = frame.event();
        double number = event == null ? Double.NaN : reader.number(event, frame.time());
        if (Double.isNaN(number)) {
            report(frame);
        }
        return number;
    }

    @Override
    public Truth truth(F frame) {
        if (value(frame) instanceof Boolean flag) {
            return Truth.of(flag);
        }
        report(frame);
        return Truth.UNKNOWN;
    }

    void report(F frame) {
        if (expected) {
            frame.onUnknown(path);
        }
    }
}
