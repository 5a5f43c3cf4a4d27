package io.meerkat.formats.input;

import io.meerkat.formats.document.Item;
import io.meerkat.formats.text.Errors;
import io.meerkat.formats.time.WrittenTime;
import io.meerkat.model.BadInputException;
import io.meerkat.model.value.Node;
import io.meerkat.model.value.Values;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Resolves the records of SenML packs (RFC 8428, in JSON), in which a base field holds until the pack changes it. */
final class Senml {
    private static final List<String> BASES = List.of("bn", "bt", "bu", "bv", "bs", "bver");
    private static final List<String> VALUES = List.of("v", "vs", "vb", "vd");
    private static final Set<String> LABELS =
            Set.of("bn", "bt", "bu", "bv", "bs", "bver", "n", "u", "v", "vs", "vb", "vd", "s", "t", "ut");
    private static final Map<String, String> RESOLVED = Map.of("u", "unit", "s", "sum", "v", "value");
    private static final int VERSION = 10;

    /** Fewer seconds than this count from now, and not from 1970. */
    private static final double ABSOLUTE = 1 << 28;

    private static final double YEAR_10000 = 253_402_300_800.0;

    private final Map<String, @Nullable Object> base = new HashMap<>();

    /** Whether a list that starts with this item is a pack. */
    static boolean starts(Item first) {
        if (!(first.value() instanceof Map<?, ?> record)) {
            return false;
        }
        boolean measures = record.containsKey("s")
                || record.containsKey("bv")
                || record.containsKey("bs")
                || VALUES.stream().anyMatch(record::containsKey);
        return record.get("bn") instanceof String
                || (LABELS.containsAll(record.keySet())
                        && (record.containsKey("bt") || (measures && record.get("n") instanceof String)));
    }

    /** Null for a record that only sets base fields. */
    FieldMapping.@Nullable Parts resolve(Item item) {
        if (item.index() <= 0) {
            base.clear();
        }
        Node record = Node.root(item.value());
        BASES.stream()
                .filter(label -> record.get(label).isPresent())
                .forEach(label -> base.put(label, record.get(label).value()));
        Node bases = Node.root(base);
        checkUnderstood(record, bases);
        if (!record.object().isEmpty() && BASES.containsAll(record.object().keySet())) {
            return null;
        }
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        String name = bases.get("bn").orElse("", Node::text) + record.get("n").orElse("", Node::text);
        if (name.isEmpty()) {
            throw record.get("n").error("missing; a SenML record needs a name or a base name");
        }
        fields.put("name", name);
        addMeasurement(record, bases, fields);
        Node unit = record.get("u").isPresent() ? record.get("u") : bases.get("bu");
        if (unit.isPresent()) {
            fields.put("unit", unit.text());
        }
        // An input may use the labels too.
        record.object().forEach(fields::putIfAbsent);
        base.forEach(fields::putIfAbsent);
        RESOLVED.forEach((label, field) -> {
            if (fields.containsKey(field)) {
                fields.put(label, fields.get(field));
            }
        });
        double seconds =
                bases.get("bt").orElse(0.0, Node::number) + record.get("t").orElse(0.0, Node::number);
        fields.compute("t", (label, written) -> seconds >= ABSOLUTE ? (Object) seconds : null);
        return new FieldMapping.Parts(fields, fields, LABELS, time(seconds, record));
    }

    private static void checkUnderstood(Node record, Node bases) {
        if (bases.get("bver").orElse(0.0, Node::number) > VERSION) {
            throw bases.get("bver").error("SenML after version " + VERSION + " is not read");
        }
        for (String label : record.object().keySet()) {
            if (label.endsWith("_")) {
                throw new BadInputException("the label " + Errors.quote(label)
                        + " ends in _, so SenML forbids reading the pack without knowing it");
            }
        }
    }

    private static void addMeasurement(Node record, Node bases, Map<String, @Nullable Object> fields) {
        List<String> given =
                VALUES.stream().filter(record.object()::containsKey).toList();
        if (given.size() > 1) {
            throw new BadInputException("a SenML record has one value, but this has " + String.join(" and ", given));
        }
        boolean hasSum = record.object().containsKey("s") || bases.get("bs").isPresent();
        if (given.isEmpty() && bases.get("bv").isPresent()) {
            // A missing value counts as zero, to which the base value is added.
            fields.put("value", bases.get("bv").number());
        } else if (given.isEmpty() && !hasSum) {
            throw record.get("v").error("missing; a SenML record needs one of v, vs, vb, vd and s");
        }
        for (String label : given) {
            Node value = record.get(label);
            fields.put("value", label.equals("v") && value.isPresent() ? plus(bases.get("bv"), value) : value.value());
        }
        if (hasSum) {
            boolean unknown =
                    record.object().containsKey("s") && !record.get("s").isPresent();
            fields.put("sum", unknown ? null : plus(bases.get("bs"), record.get("s")));
        }
    }

    /** In decimal, so that 0.1 and 0.2 give 0.3. */
    private static Double plus(Node base, Node value) {
        return BigDecimal.valueOf(base.orElse(0.0, Node::number))
                .add(BigDecimal.valueOf(value.orElse(0.0, Node::number)))
                .doubleValue();
    }

    private static @Nullable Object time(double seconds, Node record) {
        if (seconds >= YEAR_10000 || seconds <= -ABSOLUTE) {
            throw record.get("t")
                    .error("with the base time this gives " + Values.format(seconds) + ", and SenML counts seconds");
        }
        long millis = Math.round(seconds * 1000);
        if (seconds >= ABSOLUTE) {
            return new WrittenTime.Exact(millis);
        }
        return millis == 0 ? null : Duration.ofMillis(millis);
    }
}
