package io.meerkat.formats.input;

import io.meerkat.formats.event.EventDecoder;
import io.meerkat.formats.text.Errors;
import io.meerkat.model.BadInputException;
import io.meerkat.model.definition.InputDefinition;
import io.meerkat.model.event.FieldPath;
import io.meerkat.model.template.Template;
import io.meerkat.model.value.Values;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An input's templates for the type, source, time and {@code set}, prepared for use on each row. */
final class EnvelopeTemplates {
    /** A row's fields as text, spelled as they were sent; null for one that is absent or empty. */
    interface Row {
        @Nullable
        String text(FieldPath path);

        /** Says that the field has no value, with any help that the row can give. */
        String lacks(FieldPath path);

        /** The time that the format itself gives the row, for an input that names none. See {@link DraftReading#time}. */
        default @Nullable Object ownTime() {
            return null;
        }
    }

    private final List<Object> type;
    private final List<Object> source;
    private final List<Object> time;
    private final Map<String, List<Object>> set = new LinkedHashMap<>();

    /** By field of {@code set}, why its template could not be filled in the first time that it could not. */
    private final Map<String, String> unset = new LinkedHashMap<>();

    private final RowTimes times;
    private final boolean table;
    private @Nullable String topic;
    private @Nullable Long arrived;

    /** @param table whether the rows are a table's, which all have a time, or messages, which may leave it out */
    EnvelopeTemplates(DecodeJob job, boolean table) {
        InputDefinition input = job.input();
        input.set()
                .forEach((name, value) -> set.put(
                        name, value instanceof Template template ? pieces(template, Map.of()) : List.of(value)));
        this.type = pieces(input.type(), set);
        this.source = pieces(input.source(), set);
        this.time = pieces(input.time(), set);
        this.times = new RowTimes(input.timeFormat(), input.locale(), /* unsetClocks= */ !table, job.received());
        this.table = table;
    }

    /** The topic of the rows that follow. Without one, {@code {topic}} reads a field of that name. */
    EnvelopeTemplates on(@Nullable String newTopic) {
        topic = newTopic;
        return this;
    }

    /** When the rows that follow arrived, if a recording says so. */
    void arrivedAt(@Nullable Long millis) {
        arrived = millis;
    }

    /** Returns literal text as strings, and placeholders as paths, parts of the topic or the pieces of a field that is set. */
    private static List<Object> pieces(@Nullable Template template, Map<String, List<Object>> set) {
        if (template == null) {
            return List.of();
        }
        List<Object> pieces = new ArrayList<>();
        for (Template.Part part : template.parts()) {
            if (!(part instanceof Template.Placeholder field)) {
                pieces.add(((Template.Literal) part).text());
            } else if (set.containsKey(field.name())) {
                pieces.addAll(set.get(field.name()));
            } else {
                pieces.add(placeholder(field.name()));
            }
        }
        return pieces;
    }

    private static Object placeholder(String name) {
        TopicPart part = TopicPart.parse(name);
        return part != null ? part : FieldPath.parse(name);
    }

    /** Each field that a template reads, and the property that holds the template. */
    Map<FieldPath, String> fields() {
        Map<FieldPath, String> fields = new LinkedHashMap<>();
        paths(type).forEach(path -> fields.putIfAbsent(path, "type"));
        paths(source).forEach(path -> fields.putIfAbsent(path, "source"));
        timeFields().forEach(path -> fields.putIfAbsent(path, "time"));
        set.forEach((name, pieces) -> paths(pieces).forEach(path -> fields.putIfAbsent(path, "set." + name)));
        return fields;
    }

    void forEachPath(Consumer<FieldPath> action) {
        Consumer<Object> ifPath = piece -> {
            if (piece instanceof FieldPath path) {
                action.accept(path);
            }
        };
        type.forEach(ifPath);
        source.forEach(ifPath);
        time.forEach(ifPath);
        set.values().forEach(pieces -> pieces.forEach(ifPath));
    }

    void warn(Consumer<String> warn) {
        unset.forEach((name, cause) ->
                warn.accept("set." + name + " was left out where it could not be filled in: " + cause));
    }

    List<FieldPath> timeFields() {
        return paths(time);
    }

    private List<FieldPath> paths(List<Object> pieces) {
        return pieces.stream()
                .map(piece -> piece instanceof TopicPart && topic == null ? TopicPart.FIELD : piece)
                .filter(FieldPath.class::isInstance)
                .map(FieldPath.class::cast)
                .toList();
    }

    DraftReading draft(long line, Row row, List<String> names, @Nullable Object[] values) {
        if (set.isEmpty()) {
            return enveloped(line, row, names, values);
        }
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        for (int i = 0; i < values.length; i++) {
            fields.put(names.get(i), values[i]);
        }
        set.forEach((name, pieces) -> {
            try {
                boolean constant =
                        pieces.size() == 1 && (pieces.get(0) instanceof Number || pieces.get(0) instanceof Boolean);
                fields.put(name, constant ? pieces.get(0) : render(name, pieces, row));
            } catch (BadInputException e) {
                // The record's other fields may still raise an alarm.
                unset.putIfAbsent(name, e.problem().cause());
            }
        });
        return enveloped(
                line, row, List.copyOf(fields.keySet()), fields.values().toArray());
    }

    private DraftReading enveloped(long line, Row row, List<String> names, @Nullable Object[] values) {
        String typeText = EventDecoder.ownType(render("type", type, row));
        String sourceText = render("source", source, row);
        return new DraftReading(
                line,
                typeText,
                sourceText,
                isUntimed(row) ? row.ownTime() : times.read(render("time", time, row), line),
                arrived,
                names,
                values);
    }

    private boolean isUntimed(Row row) {
        if (time.isEmpty() || table) {
            return time.isEmpty();
        }
        boolean anyField = false;
        for (Object piece : time) {
            if (piece instanceof FieldPath path) {
                if (row.text(path) != null) {
                    return false;
                }
                anyField = true;
            }
        }
        return anyField;
    }

    private String render(String property, List<Object> pieces, Row row) {
        if (pieces.size() == 1) {
            return text(property, pieces.get(0), row);
        }
        StringBuilder text = new StringBuilder();
        for (Object piece : pieces) {
            text.append(text(property, piece, row));
        }
        return text.toString();
    }

    private String topicText(String property, TopicPart part, Row row) {
        String whole = topic != null ? topic : row.text(TopicPart.FIELD);
        if (whole == null) {
            throw new BadInputException(
                    property,
                    "{" + part.text() + "} needs a topic, and this data came with none and has no such field");
        }
        String text = part.of(whole);
        if (text == null) {
            throw new BadInputException(
                    property,
                    "the topic " + Errors.quote(whole) + " has nothing for {" + part.text() + "}; levels count from 0");
        }
        return text;
    }

    private String text(String property, Object piece, Row row) {
        if (piece instanceof TopicPart part) {
            return topicText(property, part, row);
        }
        if (!(piece instanceof FieldPath path)) {
            return Values.display(piece);
        }
        String text = row.text(path);
        if (text == null) {
            throw new BadInputException(property, row.lacks(path));
        }
        return text;
    }
}
