package io.meerkat.formats.document;

import io.meerkat.formats.BadRows;
import io.meerkat.formats.Limits;
import io.meerkat.formats.text.Text;
import io.meerkat.model.value.Node;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** Reads the records that lie at a path in JSON documents of any size. */
public final class JsonRecords {
    /** Marks a value that does not become a field, because it held records or was a list that is skipped. */
    private static final Object NOT_A_FIELD = new Object();

    private static final int MAX_PATHS = 200;

    private final JsonReader reader;
    private final JsonParser in;
    private final RecordSelection selection;
    private final RecordBuffer held;
    private final Set<String> paths = new LinkedHashSet<>();
    private boolean found;

    private JsonRecords(JsonReader reader, RecordSelection selection, RecordBuffer held) {
        this.reader = reader;
        this.in = reader.parser();
        this.selection = selection;
        this.held = held;
    }

    /** Each document, or each item of a top-level list, must have the path. */
    public static void read(
            Text text,
            long firstLine,
            RecordSelection selection,
            Limits limits,
            BadRows badRows,
            RecordBuffer.Receiver receiver) {
        try (var held = new RecordBuffer(limits)) {
            JsonReader.each(text, firstLine, JsonReader.Dialect.FOREIGN, limits, badRows, (reader, index) -> {
                // A damaged document may have left records behind.
                held.close();
                var lists = new JsonRecords(reader, selection, held);
                long line = lists.scope(selection.records().parts(), "", 1);
                if (!lists.found) {
                    badRows.add(selection.notFound("list at", lists.paths, line));
                }
                held.release(receiver);
            });
        }
    }

    /** Reads a value whose fields the records within it get, and returns its line. */
    private long scope(List<Object> rest, String path, int depth) {
        held.enter();
        Item around = reader.item(-1, () -> follow(rest, path, depth));
        held.leave(around.value() instanceof Map ? Node.root(around.value()).object() : Map.of());
        return around.line();
    }

    private @Nullable Object follow(List<Object> rest, String path, int depth) {
        reader.checkDepth(depth);
        if (in.isExpectedStartArrayToken()) {
            list(rest, path, depth);
            return NOT_A_FIELD;
        }
        if (!in.isExpectedStartObjectToken()) {
            return reader.value(depth);
        }
        if (rest.isEmpty()) {
            found = true;
            held.add(reader.item(-1));
            return NOT_A_FIELD;
        }
        return object(rest, path, depth);
    }

    private void list(List<Object> rest, String path, int depth) {
        long index = 0;
        for (; in.nextToken() != JsonToken.END_ARRAY; index++) {
            if (rest.isEmpty()) {
                held.add(reader.item(index));
            } else if (!(rest.get(0) instanceof Integer wanted)) {
                scope(rest, path, depth + 1);
            } else if (wanted == index) {
                scope(rest.subList(1, rest.size()), path, depth + 1);
            } else {
                skip(depth + 1);
            }
        }
        found |= rest.isEmpty() || index == 0;
    }

    private Map<String, @Nullable Object> object(List<Object> rest, String path, int depth) {
        Map<String, @Nullable Object> object = new LinkedHashMap<>();
        for (String name = in.nextName(); name != null; name = in.nextName()) {
            reader.spend(name.length() + 3);
            in.nextToken();
            if (paths.size() < MAX_PATHS) {
                paths.add(path + name);
            }
            Object value = NOT_A_FIELD;
            if (path.isEmpty() && selection.records().is(name)) {
                value = follow(List.of(), "", depth + 1);
            } else if (name.equals(rest.get(0))) {
                value = follow(rest.subList(1, rest.size()), path + name + ".", depth + 1);
            } else if (in.isExpectedStartArrayToken() && !selection.named().contains(name)) {
                skip(depth + 1);
            } else {
                value = reader.value(depth + 1);
            }
            if (!NOT_A_FIELD.equals(value)) {
                object.put(name, value);
            }
        }
        return object;
    }

    private void skip(int depth) {
        reader.checkDepth(depth);
        if (in.currentToken().isStructStart()) {
            while (!in.nextToken().isStructEnd()) {
                skip(depth + 1);
            }
        }
    }
}
