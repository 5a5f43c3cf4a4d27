package io.meerkat.formats.input;

import io.meerkat.formats.Limits;
import io.meerkat.formats.document.JsonReader;
import io.meerkat.formats.text.Errors;
import io.meerkat.model.BadInputException;
import io.meerkat.model.event.FieldPath;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Parses the strings of JSON through which an input's paths lead. Any other string stays text. */
final class EmbeddedJson {
    private final List<FieldPath> paths = new ArrayList<>();
    private final Limits limits;

    EmbeddedJson(Limits limits) {
        this.limits = limits;
    }

    boolean hasPaths() {
        return !paths.isEmpty();
    }

    void add(FieldPath path) {
        if (path.parts().size() > 1) {
            paths.add(path);
        }
    }

    /** Returns the same map if it has no such string. Otherwise it copies what it changes, since records share fields. */
    Map<String, @Nullable Object> unpack(Map<String, @Nullable Object> fields, long line) {
        Map<String, @Nullable Object> result = fields;
        for (FieldPath path : paths) {
            Object unpacked = unpack(result.get(path.head()), path, 1, line);
            if (unpacked != null) {
                result = new LinkedHashMap<>(result);
                result.put(path.head(), unpacked);
            }
        }
        return result;
    }

    /** Returns null if there is nothing to unpack. */
    private @Nullable Object unpack(@Nullable Object value, FieldPath path, int depth, long line) {
        if (depth == path.parts().size()) {
            return null;
        }
        Object step = path.parts().get(depth);
        if (value instanceof Map<?, ?> object) {
            Object unpacked = unpack(object.get(step), path, depth + 1, line);
            if (unpacked == null) {
                return null;
            }
            Map<Object, @Nullable Object> copy = new LinkedHashMap<>(object);
            copy.put(step, unpacked);
            return copy;
        }
        if (value instanceof List<?> list && step instanceof Integer index && index < list.size()) {
            Object unpacked = unpack(list.get(index), path, depth + 1, line);
            if (unpacked == null) {
                return null;
            }
            List<@Nullable Object> copy = new ArrayList<>(list);
            copy.set(index, unpacked);
            return copy;
        }
        if (!(value instanceof String json && JsonReader.isEmbedded(json))) {
            return null;
        }
        Object parsed;
        try {
            parsed = JsonReader.embedded(json, line, limits);
        } catch (BadInputException e) {
            throw Errors.moved(e, problem -> problem.under(String.valueOf(path.key(0, depth))));
        }
        Object deeper = unpack(parsed, path, depth, line);
        return deeper != null ? deeper : parsed;
    }
}
