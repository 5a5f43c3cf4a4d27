package io.meerkat.engine.traffic;

import io.meerkat.engine.keys.Column;
import io.meerkat.engine.keys.KeyTable;
import io.meerkat.model.event.Fields;
import java.util.List;
import java.util.Map;

/** The sources and fields of one type of event. */
final class TypeTraffic {
    final Column<Source> sources;
    FieldTree fields = new FieldTree();

    /** That of its last event. */
    private List<String> layout = List.of();

    TypeTraffic(KeyTable table) {
        sources = new Column<>(table);
    }

    /** Returns what the names that were new to it weigh. */
    @SuppressWarnings("ReferenceEquality") // An equal but distinct layout only costs a second look.
    long noteFields(Fields data) {
        boolean known = data.names() == layout;
        if (known && data.isAllNumbers()) {
            return 0;
        }
        layout = data.names();
        long bytes = 0;
        for (int slot = 0; slot < data.names().size(); slot++) {
            if (!known || (Double.isNaN(data.numberAt(slot)) && data.valueAt(slot) instanceof Map)) {
                bytes += fields.add(data.names().get(slot), data.valueAt(slot));
            }
        }
        return bytes;
    }

    void forgetFields() {
        fields = new FieldTree();
        layout = List.of();
    }
}
