package io.meerkat.model.expression;

import io.meerkat.model.event.Event;
import org.jspecify.annotations.Nullable;

/** The event and the time that an expression is evaluated for. */
public interface Frame {
    /** Null when a rule concludes something about a key that has sent nothing. */
    @Nullable
    Event event();

    /** The time at which the event counts, which is its own unless it arrived behind others of its key. */
    long time();

    /** An event by itself. */
    record Of(Event event) implements Frame {
        @Override
        public long time() {
            return event.time();
        }
    }
}
