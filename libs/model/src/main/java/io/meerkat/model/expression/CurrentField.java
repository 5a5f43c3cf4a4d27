package io.meerkat.model.expression;

import io.meerkat.model.event.Event;
import io.meerkat.model.event.FieldPath;
import org.jspecify.annotations.Nullable;

/** A field of the current event. */
final class CurrentField<F extends Frame> implements Term<F> {
    private final FieldReader reader;

    CurrentField(FieldPath path) {
        this.reader = new FieldReader(path);
    }

    @Override
    public @Nullable Object value(F frame) {
        Event event = frame.event();
        return event == null ? null : reader.value(event, frame.time());
    }

    @Override
    public double number(F frame) {
        Event event = frame.event();
        return event == null ? Double.NaN : reader.number(event, frame.time());
    }
}
