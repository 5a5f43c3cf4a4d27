package io.meerkat.engine.traffic;

import io.meerkat.engine.budget.Meter;
import io.meerkat.engine.keys.Column;
import io.meerkat.engine.keys.KeyTable;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.Fields;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The sources and fields of one type of event. */
public final class TypeTraffic {
    private final Meter meter;
    private final RecentReadings recent;
    final Column<Source> sources;
    FieldTree fields = new FieldTree();

    /** That of its last event. */
    private List<String> layout = List.of();

    TypeTraffic(KeyTable table, Meter meter, RecentReadings recent) {
        this.meter = meter;
        this.recent = recent;
        sources = new Column<>(table);
    }

    @SuppressWarnings("ReferenceEquality") // An equal but distinct layout only costs a second look.
    public void noteFields(Fields data) {
        if (data.names() != layout || !data.isAllNumbers()) {
            addFields(data, data.names() == layout);
        }
    }

    public @Nullable Source find(String source) {
        return sources.find(source);
    }

    /** {@code found} is what {@link #find} has given for it, perhaps some events ago. */
    public Source sourceOf(Event event, @Nullable Source found, long ordinal) {
        Source source = found != null && found.number() != KeyTable.NONE ? found : find(event.source());
        if (source == null) {
            source = sources.add(event.source(), new Source());
            meter.grew(Source.BYTES + sources.table().bytes(source.number()));
        }
        source.lastHeard = ordinal;
        return source;
    }

    /** See {@link Source#admit}. */
    public Source.Standing admit(Source source, Event event, boolean straggler, boolean imported) {
        return source.admit(event, straggler, imported, recent);
    }

    private void addFields(Fields data, boolean onlyNested) {
        layout = data.names();
        for (int slot = 0; slot < layout.size(); slot++) {
            if (!onlyNested || (Double.isNaN(data.numberAt(slot)) && data.valueAt(slot) instanceof Map)) {
                meter.grew(fields.add(layout.get(slot), data.valueAt(slot)));
            }
        }
    }

    void forgetFields() {
        fields = new FieldTree();
        layout = List.of();
    }
}
