package io.meerkat.model.event;

import io.meerkat.model.value.Values;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The {@code per} of a rule or model: the fields whose values, as text, make an event's key. Several values are joined
 * with {@code /} and escaped, so that ("a/b", "c") and ("a", "b/c") stay two keys though they are displayed alike.
 */
public record KeyFields(List<FieldPath> paths) {
    public static final KeyFields SOURCE = new KeyFields(List.of(FieldPath.parse("source")));

    /** Null if the event lacks one of the fields. */
    public @Nullable String keyOf(Event event) {
        if (paths.size() == 1) {
            return Values.toText(paths.get(0).read(event));
        }
        List<String> values = new ArrayList<>(paths.size());
        for (FieldPath path : paths) {
            String value = Values.toText(path.read(event));
            if (value == null) {
                return null;
            }
            values.add(value);
        }
        return join(values);
    }

    /** The key with these values, one for each field. */
    public String join(List<String> values) {
        return paths.size() == 1
                ? values.get(0)
                : values.stream()
                        .map(value -> value.replace("\\", "\\\\").replace("/", "\\/"))
                        .collect(Collectors.joining("/"));
    }

    /** Each field's name and its value in the key. */
    public Map<String, String> fieldsOf(String key) {
        List<String> values = split(key);
        Map<String, String> fields = new LinkedHashMap<>();
        for (int i = 0; i < paths.size() && i < values.size(); i++) {
            fields.put(paths.get(i).text(), values.get(i));
        }
        return fields;
    }

    public String display(String key) {
        return String.join("/", split(key));
    }

    private List<String> split(String key) {
        if (paths.size() <= 1) {
            return List.of(key);
        }
        List<String> values = new ArrayList<>();
        StringBuilder value = new StringBuilder();
        boolean escaped = false;
        for (int i = 0; i < key.length(); i++) {
            char c = key.charAt(i);
            if (!escaped && c == '/') {
                values.add(value.toString());
                value.setLength(0);
            } else if (escaped || c != '\\') {
                value.append(c);
            }
            escaped = !escaped && c == '\\';
        }
        values.add(value.toString());
        return values;
    }
}
