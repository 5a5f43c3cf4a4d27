package io.meerkat.engine.context;

import io.meerkat.model.event.Event;
import org.jspecify.annotations.Nullable;

/**
 * An event that a key has kept.
 *
 * @param time at which it counted, on the key's clock
 * @param previous what each {@code prev} of the plan gave at that event
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Sample(
        Event event,
        long time,
        boolean actionsAllowed,
        @Nullable Object[] previous) {
    static final int BYTES = 40;
    static final Object[] NO_VALUES = {};

    /** One of which {@code prev} knows nothing. */
    public Sample(Event event, long time, boolean actionsAllowed) {
        this(event, time, actionsAllowed, NO_VALUES);
    }
}
