package io.meerkat.model.definition;

import io.meerkat.model.event.FieldPath;
import io.meerkat.model.event.Reading;
import io.meerkat.model.template.Template;
import io.meerkat.model.value.Node;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How foreign data becomes events.
 *
 * @param time null if events take the time at which they are received
 * @param fields new name to old name or path; other fields are kept
 * @param format null to detect it
 */
public record InputDefinition(
        String name,
        Map<String, @Nullable Object> document,
        Template type,
        Template source,
        @Nullable Template time,
        @Nullable String timeFormat,
        ZoneId zone,
        Map<String, FieldPath> fields,
        Map<String, Range> valid,
        @Nullable FieldPath records,
        @Nullable Format format)
        implements Definition {
    /** The formats that can be read. */
    public enum Format {
        CSV,
        JSON,
        JSONL
    }

    /** Both ends are included. */
    public record Range(double min, double max) {}

    @Override
    public Kind kind() {
        return Kind.INPUT;
    }

    static InputDefinition read(String name, Node root) {
        Documents.unsupported(root, "post the data to /api/v1/inputs/" + name + "/events", "from");
        Documents.allow(root, "type", "source", "time", "timeFormat", "zone", "fields", "valid", "records", "format");
        Template type = Documents.template(root.get("type"));
        if (Reading.isReserved(root.get("type").nonBlankText())) {
            throw root.get("type").error("types that start with rule. or meerkat. are Meerkat's own");
        }
        return new InputDefinition(
                name,
                root.object(),
                type,
                root.get("source").orElse(Template.parse(name), Documents::template),
                root.get("time").ifPresent(Documents::template),
                root.get("timeFormat").ifPresent(Node::nonBlankText),
                root.get("zone").<ZoneId>orElse(ZoneOffset.UTC, Node::zone),
                root.get("fields").entries(node -> node.parse(FieldPath::parse)),
                root.get("valid").entries(InputDefinition::range),
                root.get("records").ifPresent(node -> node.parse(FieldPath::parse)),
                root.get("format").ifPresent(node -> node.oneOf(Format.class)));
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
