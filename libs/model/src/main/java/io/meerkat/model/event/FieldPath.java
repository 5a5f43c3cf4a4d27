package io.meerkat.model.event;

import io.meerkat.model.BadInputException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The path to a value in an event: {@code celsius}, {@code AM2301.Temperature}, {@code Power[0]} or {@code Speed
 * Value}. A field whose name is the whole text takes precedence, so a column called {@code a.b} needs no quoting.
 *
 * @param parts names (String) and list indexes (Integer); the first is a name
 */
public record FieldPath(String text, List<Object> parts) {
    private static final Pattern PART = Pattern.compile("(?:^|\\.)(?:`([^`]+)`|([^.\\[\\]`]+))|\\[(\\d{1,9})]");

    public static FieldPath parse(String text) {
        if (text.isBlank()) {
            throw new BadInputException("expected the name of a field");
        }
        if (text.indexOf('.') < 0 && text.indexOf('[') < 0 && text.indexOf('`') < 0) {
            return new FieldPath(text, List.of(text));
        }
        List<Object> parts = new ArrayList<>();
        Matcher part = PART.matcher(text).useAnchoringBounds(false);
        for (int at = 0; at < text.length(); at = part.end()) {
            if (!part.region(at, text.length()).lookingAt() || text.startsWith("[") || text.startsWith(".")) {
                return new FieldPath(text, List.of(text));
            }
            String name = part.group(1) != null ? part.group(1) : part.group(2);
            parts.add(name != null ? name : (Object) Integer.valueOf(part.group(3)));
        }
        return new FieldPath(text, List.copyOf(parts));
    }

    /** The top-level field that the path starts at. */
    public String head() {
        return (String) parts.get(0);
    }

    /** Whether this is just the given bare name. In backticks, {@code source} and its like mean data fields. */
    public boolean is(String name) {
        return text.equals(name);
    }

    /** Whether this names a property that every event has, rather than data. */
    public boolean isBuiltIn() {
        return is("source") || is("type") || is("time") || is("received");
    }

    /** A data field, or the event's {@code source} or {@code type}. */
    public @Nullable Object read(Event event) {
        return is("source") ? event.source() : is("type") ? event.type() : read(event.data());
    }

    public @Nullable Object read(Fields data) {
        return read(data::get);
    }

    /** Follows the path from a lookup of top-level fields. A leading {@code data.} may be written or left out. */
    public @Nullable Object read(Function<String, @Nullable Object> fields) {
        if (parts.size() == 1) {
            return fields.apply(head());
        }
        Object whole = fields.apply(text);
        if (whole != null) {
            return whole;
        }
        Object top = fields.apply(head());
        if (top == null && isPrefixed()) {
            return descend(fields.apply((String) parts.get(1)), 2);
        }
        return descend(top, 1);
    }

    /** Whether the data has a value at this path, counting an explicit null. */
    public boolean isIn(Fields data) {
        return isBuiltIn() || isIn(data.names()::contains, data::get);
    }

    /** Whether the path leads to a value or meets a null, and not to something that is absent. */
    public boolean isIn(Map<String, ? extends @Nullable Object> fields) {
        return isIn(fields::containsKey, fields::get);
    }

    /** The top-level fields in which the path may be found. */
    public List<String> roots() {
        return isPrefixed()
                ? List.of(head(), text, (String) parts.get(1))
                : parts.size() == 1 ? List.of(head()) : List.of(head(), text);
    }

    private boolean isPrefixed() {
        return parts.size() > 1 && head().equals("data") && parts.get(1) instanceof String;
    }

    private boolean isIn(Predicate<String> has, Function<String, @Nullable Object> fields) {
        int top = isPrefixed() && !has.test(head()) ? 1 : 0;
        String name = (String) parts.get(top);
        return (parts.size() > 1 && has.test(text)) || (has.test(name) && holds(fields.apply(name), top + 1));
    }

    private boolean holds(@Nullable Object value, int from) {
        if (value == null || from == parts.size()) {
            return true;
        }
        Object part = parts.get(from);
        if (part instanceof Integer index) {
            return value instanceof List<?> list && index < list.size() && holds(list.get(index), from + 1);
        }
        if (!(value instanceof Map<?, ?> map)) {
            return false;
        }
        int end = endOfKey(map, from);
        return map.containsKey(key(from, end)) && holds(map.get(key(from, end)), end);
    }

    private @Nullable Object descend(@Nullable Object start, int from) {
        Object value = start;
        int at = from;
        while (at < parts.size() && value != null) {
            int end = at + 1;
            if (parts.get(at) instanceof Integer index) {
                value = value instanceof List<?> list && index < list.size() ? list.get(index) : null;
            } else if (value instanceof Map<?, ?> map) {
                value = map.get(parts.get(at));
                if (value == null) {
                    end = endOfKey(map, at);
                    value = map.get(key(at, end));
                }
            } else {
                value = null;
            }
            at = end;
        }
        return value;
    }

    /** Returns where the parts end that name a key of this object. A key such as {@code PM2.5} takes several. */
    public int endOfKey(Map<?, ?> object, int from) {
        for (int end = from + 1; end <= parts.size() && parts.get(end - 1) instanceof String; end++) {
            if (object.containsKey(key(from, end))) {
                return end;
            }
        }
        return from + 1;
    }

    /** Returns these parts as one key. */
    public Object key(int from, int end) {
        return end == from + 1
                ? parts.get(from)
                : parts.subList(from, end).stream().map(String::valueOf).collect(Collectors.joining("."));
    }
}
