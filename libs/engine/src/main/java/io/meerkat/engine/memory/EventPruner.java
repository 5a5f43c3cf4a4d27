package io.meerkat.engine.memory;

import io.meerkat.engine.budget.SizeEstimates;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.Fields;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Makes smaller copies of events that must be kept. {@code read} has the fields that their rules read. */
record EventPruner(Set<String> read) {
    /** An event or a value above this size counts as large. */
    static final int LARGE_BYTES = 512;

    static boolean isLarge(Event event) {
        return SizeEstimates.withNames(event) > LARGE_BYTES;
    }

    /** Drops the fields that no rule reads. */
    Event withoutUnread(Event event) {
        Map<String, @Nullable Object> data = event.data().toMap();
        return data.keySet().retainAll(read) ? event.withData(Fields.of(data)) : event;
    }

    /** Drops the unread fields of a large event, and makes its large values unknown even if a rule reads them. */
    Event withoutLargeValues(Event event) {
        if (!isLarge(event)) {
            return event;
        }
        Map<String, @Nullable Object> data = withoutUnread(event).data().toMap();
        data.replaceAll((name, value) -> SizeEstimates.ofValue(value) > LARGE_BYTES ? null : value);
        return data.equals(event.data().toMap()) ? event : event.withData(Fields.of(data));
    }
}
