package io.meerkat.formats.input;

import io.meerkat.model.definition.InputDefinition;
import io.meerkat.model.value.Node;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads the texts of XML and of bare values as numbers, booleans or missing values, as a table's cells are read. */
final class TextValues {
    private final List<String> names = new ArrayList<>();
    private final Map<String, Integer> indexes = new HashMap<>();
    private final CellParser cells;
    private final boolean emptyIsNull;

    TextValues(InputDefinition input) {
        cells = new CellParser(input, CellParser.Thousands.UNLIKELY, names::get);
        emptyIsNull = CellParser.emptyIsNull(input);
    }

    /** Every text should be shown here before any is read, because one may settle what another means. */
    void learn(String name, String text) {
        cells.learn(text, indexOf(name));
    }

    Map<String, @Nullable Object> read(Map<String, @Nullable Object> fields, long line) {
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        fields.forEach((name, value) -> {
            if (emptyIsNull || !"".equals(value)) {
                values.put(name, read(name, value, line));
            }
        });
        return values;
    }

    void warn(Consumer<String> warn) {
        cells.warn("values of", warn);
    }

    private @Nullable Object read(String name, @Nullable Object written, long line) {
        if (written instanceof List<?> list) {
            return list.stream().map(item -> read(name, item, line)).toList();
        }
        if (!(written instanceof String text)) {
            return written instanceof Map ? read(Node.root(written).object(), line) : written;
        }
        Object value = cells.read(text, indexOf(name), line);
        if (value instanceof AmbiguousValue ambiguous) {
            throw ambiguous.unresolvedError();
        }
        return value;
    }

    private int indexOf(String name) {
        return indexes.computeIfAbsent(name, added -> {
            names.add(added);
            return names.size() - 1;
        });
    }
}
