package io.meerkat.model.expression;

import io.meerkat.model.event.Event;
import io.meerkat.model.event.FieldPath;
import org.jspecify.annotations.Nullable;

/** What an expression is evaluated on. */
public interface Frame {
    /** Null when a rule concludes something about a key that has sent nothing. */
    @Nullable
    Event event();

    /** The time at which the event counts, which is its own unless it arrived behind others of its key. */
    long time();

    /** Told when a field of the current event is missing, or is not what the expression needs; perhaps twice. */
    default void onUnknown(FieldPath field) {}

    /** An event by itself. */
    record Of(Event event) implements Frame {
        @Override
        public long time() {
            return event.time();
        }
    }
}
