package io.meerkat.model.definition;

import io.meerkat.model.event.FieldPath;
import io.meerkat.model.event.Reading;
import io.meerkat.model.template.Template;
import io.meerkat.model.value.Node;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How foreign data becomes events.
 *
 * @param time null if events take the time at which they are received
 * @param fields new name to old name or path; other fields are kept
 * @param format null to detect it
 * @param decimal null to detect it
 */
public record InputDefinition(
        String name,
        Map<String, @Nullable Object> document,
        Template type,
        Template source,
        @Nullable Template time,
        @Nullable TimeFormat timeFormat,
        ZoneId zone,
        Map<String, FieldPath> fields,
        Map<String, Range> valid,
        @Nullable FieldPath records,
        @Nullable Format format,
        @Nullable Decimal decimal)
        implements Definition {
    /** The formats that can be read. */
    public enum Format {
        CSV,
        JSON,
        JSONL
    }

    /** The mark before the fraction of a number in a CSV file. */
    public enum Decimal {
        POINT,
        COMMA
    }

    /** What a time's spelling cannot say by itself. */
    public enum Convention {
        DAY_FIRST,
        MONTH_FIRST,
        EPOCH_SECONDS,
        EPOCH_MILLIS,
        /** Days since 30 December 1899, in the input's zone. */
        SPREADSHEET
    }

    /** A convention, or a pattern together with the order of day and month that it implies. */
    public record TimeFormat(
            String text,
            @Nullable Convention convention,
            @Nullable DateTimeFormatter pattern) {}

    /** Both ends are included. */
    public record Range(double min, double max) {}

    @Override
    public Kind kind() {
        return Kind.INPUT;
    }

    static InputDefinition read(String name, Node root) {
        Documents.unsupported(root, "post the data to /api/v1/inputs/" + name + "/events", "from");
        Documents.allow(
                root,
                "type",
                "source",
                "time",
                "timeFormat",
                "zone",
                "fields",
                "valid",
                "records",
                "format",
                "decimal");
        if (root.get("format").value() instanceof String format
                && List.of("xml", "senml").contains(format)) {
            throw root.get("format").error("this release does not read " + format + "; it reads csv, json and jsonl");
        }
        if (root.get("timeFormat").isPresent() && !root.get("time").isPresent()) {
            throw root.get("timeFormat").error("has no effect without time, which names the field to read");
        }
        Template type = Documents.template(root.get("type"));
        if (Reading.isReserved(root.get("type").nonBlankText())) {
            throw root.get("type").error("types that start with rule. or meerkat. are Meerkat's own");
        }
        return new InputDefinition(
                name,
                root.object(),
                type,
                root.get("source").orElse(Template.parse(name), Documents::template),
                root.get("time").ifPresent(InputDefinition::time),
                root.get("timeFormat").ifPresent(InputDefinition::timeFormat),
                root.get("zone").<ZoneId>orElse(ZoneOffset.UTC, Node::zone),
                root.get("fields").entries(node -> node.parse(FieldPath::parse)),
                root.get("valid").entries(InputDefinition::range),
                root.get("records").ifPresent(node -> node.parse(FieldPath::parse)),
                root.get("format").ifPresent(node -> node.oneOf(Format.class)),
                root.get("decimal").ifPresent(node -> node.oneOf(Decimal.class)));
    }

    private static Template time(Node node) {
        Template time = Documents.template(node);
        if (time.placeholders().isEmpty() && node.nonBlankText().chars().noneMatch(Character::isDigit)) {
            throw node.error("to read a field, put its name in braces: \"{" + node.text() + "}\"");
        }
        return time;
    }

    private static TimeFormat timeFormat(Node node) {
        String text = node.nonBlankText();
        for (Convention convention : Convention.values()) {
            if (Node.spelling(convention).equals(text)) {
                return new TimeFormat(text, convention, null);
            }
        }
        DateTimeFormatter pattern = completePattern(text);
        if (pattern == null) {
            throw node.error("'" + text + "' is not day-first, month-first, epoch-seconds, epoch-millis, spreadsheet "
                    + "or a pattern that gives a whole time, like dd/MM/yyyy HH:mm:ss");
        }
        Convention order = text.indexOf('d') < text.indexOf('M') ? Convention.DAY_FIRST : Convention.MONTH_FIRST;
        return new TimeFormat(text, text.startsWith("y") || text.startsWith("u") ? null : order, pattern);
    }

    /** Null unless the pattern reads back what it writes, which those with YYYY, DD or a lone hh do not. */
    private static @Nullable DateTimeFormatter completePattern(String text) {
        ZonedDateTime sample = ZonedDateTime.of(2024, 11, 23, 17, 0, 0, 0, ZoneId.of("Europe/Madrid"));
        try {
            DateTimeFormatter pattern = new DateTimeFormatterBuilder()
                    .parseCaseInsensitive()
                    .appendPattern(text)
                    .parseDefaulting(ChronoField.ERA, 1)
                    .toFormatter(Locale.US)
                    .withResolverStyle(ResolverStyle.STRICT);
            TemporalAccessor read = pattern.parse(pattern.format(sample));
            boolean dateOnly = pattern.format(sample)
                    .equals(pattern.format(sample.withHour(3).withMinute(4)));
            boolean complete = sample.toLocalDate().equals(read.query(TemporalQueries.localDate()))
                    && (dateOnly || sample.toLocalTime().equals(read.query(TemporalQueries.localTime())));
            return complete ? pattern : null;
        } catch (IllegalArgumentException | DateTimeException e) {
            return null;
        }
    }

    private static Range range(Node node) {
        node.allowing("min", "max");
        Range range = new Range(
                node.get("min").orElse(Double.NEGATIVE_INFINITY, Node::number),
                node.get("max").orElse(Double.POSITIVE_INFINITY, Node::number));
        if (range.min() > range.max()) {
            throw node.get("max").error("must be at least min");
        }
        return range;
    }
}
