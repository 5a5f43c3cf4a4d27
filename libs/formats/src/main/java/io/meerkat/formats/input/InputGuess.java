package io.meerkat.formats.input;

import io.meerkat.formats.Limits;
import io.meerkat.formats.text.Text;
import io.meerkat.model.BadInputException;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.InputDefinition;
import io.meerkat.model.value.Json;
import java.io.ByteArrayInputStream;
import java.text.Normalizer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A first try at the input for a file, from the names of its columns or fields. A person is to look it over.
 *
 * @param hasDates whether its start has anything like a date in it
 * @param records the list in a document whose items are the events
 */
public record InputGuess(
        List<String> columns, boolean hasDates, @Nullable String records) {
    private static final Pattern TIME_NAME =
            Pattern.compile("(?i).*(?:time|date|fecha|datum|zeit|_at$|changed|^ts$).*");
    private static final Pattern SOURCE_NAME = Pattern.compile(
            "(?i)source|id|idelem|(?:sensor|device|entity|mote|station|probe|node|logger)(?:[ _]?(?:id|name))?");
    private static final Pattern PLACE_NAME = Pattern.compile("(?i)room|location|site|zone|name|tag|mac|serial");
    private static final Pattern DATE = Pattern.compile("\\d[-/.]\\d{1,2}[-/.]\\d|\\d:\\d\\d|\\d{10}");
    private static final Pattern PLAIN_NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");
    private static final Pattern UNIT = Pattern.compile("\\s*[(\\[].*");
    private static final List<String> BUILT_IN = List.of("source", "type", "time", "received");

    /** Ends the reading of a file, once its first record has been seen. */
    private static final class FirstRecordSeen extends RuntimeException {
        private static final long serialVersionUID = 1L;

        FirstRecordSeen() {
            super(null, null, false, false);
        }
    }

    /** Empty if the file holds Meerkat's own events, and so needs no input. */
    public static Optional<InputGuess> of(byte[] file, Limits limits) {
        boolean isXml;
        try (Text text = Text.of(file, limits)) {
            if (text.isBlank()) {
                throw new BadInputException("the file is empty");
            }
            isXml = text.head().stripLeading().startsWith("<");
            if (!EventFiles.mayBeOwnEvents(text) && !isXml) {
                return Optional.of(ofTable(text)
                        .orElseThrow(() -> new BadInputException(
                                "expected a header row that names two or more columns, found none")));
            }
        }
        try {
            firstRecord(file, limits, null);
            return Optional.empty();
        } catch (BadInputException notOwnEvents) {
            return Optional.of(ofDocument(file, limits, isXml));
        }
    }

    private static InputGuess ofDocument(byte[] file, Limits limits, boolean isXml) {
        Map<String, Object> input = new HashMap<>(Map.of("kind", "input", "name", "file", "type", "reading"));
        // An element that is empty in the first record is a column too.
        input.put("missing", List.of(""));
        // Until its records are known, a whole document is one event.
        var whole = new Limits(
                Math.max(limits.eventBytes(), limits.longestText()),
                limits.nesting(),
                limits.inflatedBytes(),
                limits.memoryBytes());
        Map<String, @Nullable Object> first = firstRecord(file, whole, (InputDefinition) Definition.parse(input));
        // A JSON message with a time of its own is a record already, whatever lists it has, such as the gateways that
        // heard it.
        boolean isRecord = !isXml && first.keySet().stream().anyMatch(TIME_NAME.asMatchPredicate());
        String records = isRecord ? null : lists(first, "").findFirst().orElse(null);
        if (records != null) {
            input.put("records", records);
            first = firstRecord(file, limits, (InputDefinition) Definition.parse(input));
        }
        List<String> columns = first.entrySet().stream()
                .filter(field -> !(field.getValue() instanceof Map || field.getValue() instanceof List))
                .map(Map.Entry::getKey)
                .toList();
        return new InputGuess(columns, false, records);
    }

    /** The paths of the lists of objects. */
    private static Stream<String> lists(Map<?, ?> object, String prefix) {
        return object.entrySet().stream()
                .flatMap(field -> field.getValue() instanceof Map<?, ?> inner
                        ? lists(inner, prefix + field.getKey() + ".")
                        : field.getValue() instanceof List<?> list && !list.isEmpty() && list.get(0) instanceof Map
                                ? Stream.of(prefix + field.getKey())
                                : Stream.empty());
    }

    static Optional<InputGuess> ofTable(Text text) {
        try {
            List<String> columns = CsvHeader.find(text, List.of()).cells().stream()
                    .filter(cell -> !cell.isEmpty())
                    .toList();
            return columns.size() < 2
                    ? Optional.empty()
                    : Optional.of(
                            new InputGuess(columns, DATE.matcher(text.head()).find(), null));
        } catch (BadInputException noHeader) {
            return Optional.empty();
        }
    }

    /** The input, without its name, type and zone, which the file cannot tell. */
    public Map<String, Object> toDocument() {
        Map<String, Object> document = new LinkedHashMap<>();
        if (records != null) {
            document.put("records", records);
        }
        document.put("source", source());
        if (timeColumns().isEmpty()) {
            document.put("interval", "1m");
        } else {
            document.put("time", time());
        }
        Map<String, String> fields = plainNames();
        if (!fields.isEmpty()) {
            document.put("fields", fields);
        }
        return document;
    }

    /** As a whole input, without the new names of its fields. */
    String toYaml() {
        return "kind: input\nname: readings\ntype: reading\nsource: " + Json.write(source())
                + (timeColumns().isEmpty() ? "\ninterval: 1m" : "\ntime: " + Json.write(time()) + "\nzone: UTC");
    }

    private String source() {
        return sourceColumn().map(name -> "{" + name + "}").orElse("sensor-1");
    }

    private String time() {
        return "{" + String.join("} {", timeColumns()) + "}";
    }

    private Optional<String> sourceColumn() {
        return Stream.of(SOURCE_NAME, PLACE_NAME)
                .flatMap(name -> columns.stream().filter(name.asMatchPredicate()))
                .findFirst();
    }

    private List<String> timeColumns() {
        List<String> times =
                columns.stream().filter(TIME_NAME.asMatchPredicate()).limit(2).toList();
        boolean split = times.size() == 2
                && times.get(0).matches("(?i).*(?:date|datum|fecha)")
                && times.get(1).matches("(?i).*(?:time|zeit)");
        return split
                ? times
                : (times.isEmpty() && hasDates ? columns : times)
                        .stream().limit(1).toList();
    }

    /** {@code Temp (°C)} would need backticks in every expression, so it becomes {@code temp}. */
    private Map<String, String> plainNames() {
        Set<String> taken = new HashSet<>(BUILT_IN);
        taken.addAll(columns);
        Map<String, String> fields = new LinkedHashMap<>();
        for (String column : columns) {
            if (!PLAIN_NAME.matcher(column).matches()
                    && !timeColumns().contains(column)
                    && !sourceColumn().equals(Optional.of(column))
                    && columns.indexOf(column) == columns.lastIndexOf(column)) {
                Stream.of(UNIT.matcher(column).replaceFirst(""), column)
                        .map(InputGuess::plain)
                        .filter(name -> PLAIN_NAME.matcher(name).matches() && !taken.contains(name))
                        .findFirst()
                        .ifPresent(name -> {
                            taken.add(name);
                            fields.put(name, column);
                        });
            }
        }
        return fields;
    }

    private static String plain(String title) {
        return Normalizer.normalize(title, Normalizer.Form.NFKD)
                .replaceAll("\\p{M}", "")
                .toLowerCase(Locale.ROOT)
                .replaceAll("[^a-z0-9]+", "_")
                .replaceAll("^_|_$", "");
    }

    private static Map<String, @Nullable Object> firstRecord(
            byte[] file, Limits limits, @Nullable InputDefinition input) {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        try {
            EventFiles.read(
                    new ByteArrayInputStream(file),
                    limits,
                    input,
                    new EventFiles.Options(false, false, bytes -> {}),
                    reading -> {
                        fields.putAll(reading.data().toMap());
                        throw new FirstRecordSeen();
                    });
        } catch (FirstRecordSeen expected) {
            // The rest of the file is not needed.
        }
        return fields;
    }
}
