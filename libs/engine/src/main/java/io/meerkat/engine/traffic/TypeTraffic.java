package io.meerkat.engine.traffic;

import io.meerkat.engine.store.SparseMaps;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.Fields;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The sources and fields of one type of event. */
public final class TypeTraffic {
    final Map<String, Source> sources = SparseMaps.create();
    FieldTree fields = new FieldTree();

    @Nullable
    Event last;

    private final Traffic all;
    private List<String> layout = List.of();

    /** That of the last event, since devices send theirs in batches. */
    private @Nullable Source lastSource;

    TypeTraffic(Traffic all) {
        this.all = all;
    }

    /** The source of an event of plain numbers, if both that and the event's fields are known. */
    @SuppressWarnings("ReferenceEquality") // An equal but distinct layout only takes the long way.
    public @Nullable Source sourceIfNothingIsNew(Event event) {
        return event.data().names() == layout ? find(event.source()) : null;
    }

    public void hear(Source source, Event event) {
        last = event;
        source.lastHeard = ++all.heard;
    }

    @SuppressWarnings("ReferenceEquality") // An equal but distinct name only costs a lookup.
    @Nullable
    Source find(String name) {
        Source source = lastSource;
        if (source == null || source.name != name || source.forgotten) {
            source = sources.get(name);
            lastSource = source;
        }
        return source;
    }

    @SuppressWarnings("ReferenceEquality") // An equal but distinct layout only costs a second look.
    void noteFields(Fields data) {
        boolean known = data.names() == layout;
        if (known && data.isAllNumbers()) {
            return;
        }
        layout = data.names();
        for (int slot = 0; slot < data.names().size(); slot++) {
            if (!known || (Double.isNaN(data.numberAt(slot)) && data.valueAt(slot) instanceof Map)) {
                fields.add(data.names().get(slot), data.valueAt(slot));
            }
        }
    }

    void forgetHints() {
        fields = new FieldTree();
        layout = List.of();
        last = null;
    }
}
