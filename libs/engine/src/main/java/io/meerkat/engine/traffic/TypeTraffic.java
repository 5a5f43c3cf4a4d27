package io.meerkat.engine.traffic;

import io.meerkat.engine.budget.BudgetMeter;
import io.meerkat.engine.keys.KeyColumn;
import io.meerkat.engine.keys.KeyTable;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.Fields;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The sources and fields of one type of event. */
public final class TypeTraffic {
    private final BudgetMeter meter;
    private final RecentReadings recent;
    final KeyColumn<SourceState> sources;
    FieldTree fields = new FieldTree();

    /** The field names of the last event. */
    private List<String> layout = List.of();

    TypeTraffic(KeyTable table, BudgetMeter meter, RecentReadings recent) {
        this.meter = meter;
        this.recent = recent;
        sources = new KeyColumn<>(table);
    }

    @SuppressWarnings("ReferenceEquality") // A layout that is equal but not the same instance is only added again.
    public void recordFields(Fields data) {
        if (data.names() != layout || !data.isAllNumbers()) {
            addFields(data, data.names() == layout);
        }
    }

    public @Nullable SourceState find(String source) {
        return sources.find(source);
    }

    /**
     * Returns the state of an event's source. {@code found} is an earlier result of {@link #find}, which may be out of
     * date.
     */
    public SourceState sourceOf(Event event, @Nullable SourceState found, long ordinal) {
        SourceState source = found != null && found.number() != KeyTable.NONE ? found : find(event.source());
        if (source == null) {
            source = sources.add(event.source(), new SourceState());
            meter.grew(SourceState.BYTES + sources.table().bytes(source.number()));
        }
        source.lastOrdinal = ordinal;
        return source;
    }

    /** Classifies an event as {@link SourceState#classify} describes. */
    public SourceState.Order classify(SourceState source, Event event, boolean straggler, boolean imported) {
        return source.classify(event, straggler, imported, recent);
    }

    private void addFields(Fields data, boolean onlyNested) {
        layout = data.names();
        for (int slot = 0; slot < layout.size(); slot++) {
            if (!onlyNested || data.isObjectAt(slot)) {
                meter.grew(fields.add(layout.get(slot), data.valueAt(slot)));
            }
        }
    }

    void forgetFields() {
        fields = new FieldTree();
        layout = List.of();
    }
}
