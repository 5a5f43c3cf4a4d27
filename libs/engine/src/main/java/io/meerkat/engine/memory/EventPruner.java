package io.meerkat.engine.memory;

import io.meerkat.engine.budget.SizeEstimates;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.Fields;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Cuts an event that must be kept down to the small fields that its rules read. */
record EventPruner(Set<String> read) {
    /** An event that weighs more is bulky. */
    static final int LARGE_BYTES = 512;

    static boolean isLarge(Event event) {
        return SizeEstimates.withNames(event) > LARGE_BYTES;
    }

    /** Keeps all that the rules read. */
    Event withoutUnread(Event event) {
        Map<String, @Nullable Object> data = event.data().toMap();
        return data.keySet().retainAll(read) ? event.withData(Fields.of(data)) : event;
    }

    /** Also makes unknown what they read, if it is bulky. */
    Event withoutLargeValues(Event event) {
        if (!isLarge(event)) {
            return event;
        }
        Map<String, @Nullable Object> data = withoutUnread(event).data().toMap();
        data.replaceAll((name, value) -> SizeEstimates.ofValue(value) > LARGE_BYTES ? null : value);
        return data.equals(event.data().toMap()) ? event : event.withData(Fields.of(data));
    }
}
