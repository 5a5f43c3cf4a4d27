package io.meerkat.formats.document;

import io.meerkat.formats.BadRows;
import io.meerkat.formats.LimitExceededException;
import io.meerkat.formats.Limits;
import io.meerkat.formats.NamedValues;
import io.meerkat.formats.UnreadableException;
import io.meerkat.formats.text.Errors;
import io.meerkat.formats.text.RewindableReader;
import io.meerkat.formats.text.Text;
import io.meerkat.model.BadInputException;
import io.meerkat.model.Problem;
import io.meerkat.model.value.Values;
import java.io.Reader;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;

/** Reads JSON and JSON Lines one value at a time, so that a file of any size takes little memory. */
public final class JsonReader {
    /** What is taken beyond RFC 8259. */
    public enum Dialect {
        /** The words for a float that is not a number, such as {@code nan} and {@code inf}, which become null. */
        EVENTS(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS),
        /** Comments and trailing commas, as people type them. */
        TYPED(
                JsonReadFeature.ALLOW_JAVA_COMMENTS,
                JsonReadFeature.ALLOW_YAML_COMMENTS,
                JsonReadFeature.ALLOW_TRAILING_COMMA),
        /** Both of those. */
        FOREIGN(
                JsonReadFeature.ALLOW_JAVA_COMMENTS,
                JsonReadFeature.ALLOW_YAML_COMMENTS,
                JsonReadFeature.ALLOW_TRAILING_COMMA,
                JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS);

        @SuppressWarnings("ImmutableEnumChecker") // Never changed.
        private final List<JsonReadFeature> features;

        /** One factory for each limit on the length of a string. A process uses two or three such limits. */
        @SuppressWarnings("ImmutableEnumChecker") // Only a cache.
        private final Map<Integer, JsonFactory> factories = Collections.synchronizedMap(new HashMap<>());

        Dialect(JsonReadFeature... features) {
            this.features = List.of(features);
        }

        private JsonParser parser(Reader text, int longestText) {
            return factory(longestText)
                    .createParser(ObjectReadContext.empty(), this == TYPED ? text : new FirmwareJson(text));
        }

        private JsonFactory factory(int longestText) {
            return factories.computeIfAbsent(longestText, longest -> {
                var builder = JsonFactory.builder()
                        .streamReadConstraints(StreamReadConstraints.builder()
                                .maxStringLength(longest)
                                .build());
                features.forEach(builder::enable);
                return builder.build();
            });
        }
    }

    private static final Pattern START = Pattern.compile(
            "\\s*+(?:(?://|#).*+\\s*+){0,50}+(?:\\[\\s*+){0,1000}+(?:\\{\\s*+[\"}/]|(?<=\\[\\s{0,80})[\"\\]\\[/])");
    private static final Pattern LIBRARY_DETAIL = Pattern.compile(
            " \\((?:start marker|for \\w+ starting) at .*|: enable `.*| \\(not recognized as one since.*|, from `[^`]*`",
            Pattern.DOTALL);

    private static final Pattern EMBEDDED = Pattern.compile("\\s*+(?:\\{\\s*+[\"}]|\\[\\s*+[-\\d\"{\\[\\]])");
    private static final int SAMPLE_LINES = 20;

    private final JsonParser in;
    private final Limits limits;
    private final @Nullable LineIndex lineIndex;
    private final DocumentMeter footprint;
    private final long linesBefore;
    private final NamedValues.Builder records = new NamedValues.Builder();
    private final Supplier<@Nullable Object> readRecord = this::record;
    private long left;

    private JsonReader(JsonParser in, Limits limits, @Nullable LineIndex lineIndex, long firstLine) {
        this.in = in;
        this.limits = limits;
        this.lineIndex = lineIndex;
        this.footprint = new DocumentMeter(limits);
        this.linesBefore = firstLine - 1;
    }

    /** Whether the text starts as only JSON does. YAML's flow style has brackets too, but does not quote its names. */
    public static boolean recognises(Text text) {
        return START.matcher(text.head()).lookingAt();
    }

    /** Whether most of the first lines are whole objects or lists. The very first may be cut off, as by {@code tail}. */
    public static boolean isLines(Text text) {
        List<String> lines = text.head()
                .lines()
                .map(String::trim)
                .filter(line -> !line.isEmpty())
                .limit(SAMPLE_LINES)
                .toList();
        long whole = lines.stream()
                .filter(line ->
                        (line.startsWith("{") && line.endsWith("}")) || (line.startsWith("[") && line.endsWith("]")))
                .count();
        return whole * 2 >= lines.size();
    }

    /**
     * Hands over each document, or each of its items if it is a list. None may be larger than an event. One that the
     * consumer refuses is a bad row, and so is a damaged line of JSON Lines.
     */
    public static void items(
            Text text, long firstLine, Dialect dialect, Limits limits, BadRows badRows, Consumer<Item> consumer) {
        each(text, firstLine, dialect, limits, badRows, (reader, index) -> {
            Item item = reader.item(index, reader.readRecord);
            try {
                consumer.accept(item);
            } catch (BadInputException e) {
                badRows.add(e);
            }
        });
    }

    /** Hands over each document whole, however many events it holds, and notes where its parts were. */
    public static void documents(
            Text text, Dialect dialect, Limits limits, LineIndex lineIndex, Consumer<Item> consumer) {
        try (JsonParser in = dialect.parser(text, limits.longestText())) {
            JsonReader reader = new JsonReader(in, limits, lineIndex, 1);
            while (reader.advance() != null) {
                consumer.accept(reader.item(-1));
            }
        }
    }

    /** Calls {@code read} at the start of each document, or of each of its items, with the item's index or -1. */
    static void each(
            Text text,
            long firstLine,
            Dialect dialect,
            Limits limits,
            BadRows badRows,
            ObjLongConsumer<JsonReader> read) {
        RewindableReader lines = badRows.areSkipped() && isLines(text) ? new RewindableReader(text, firstLine) : null;

        for (long from = firstLine; ; ) {
            long damaged = 0;
            try (JsonParser in = dialect.parser(lines != null ? lines : text, limits.eventBytes())) {
                JsonReader reader = new JsonReader(in, limits, null, from);
                while (reader.advance() != null) {
                    damaged = reader.line();
                    if (lines != null) {
                        lines.keepFrom(damaged);
                    }
                    reader.eachItem(read);
                    damaged = 0;
                }
                return;
            } catch (BadInputException e) {
                if (lines == null) {
                    throw e;
                }
                long line = Math.max(from, damaged > 0 ? damaged : e.problem().line());
                badRows.add(
                        line == e.problem().line() || e instanceof UnreadableException
                                ? e
                                : Errors.atLine(line, "not valid JSON: the line ends before its value does"));
                from = line + 1;
                lines.resumeAt(from);
            }
        }
    }

    /** Whether a value is a string that starts as a JSON object or list does. */
    public static boolean isEmbedded(@Nullable Object value) {
        return value instanceof String text && EMBEDDED.matcher(text).lookingAt();
    }

    /** Parses the JSON inside a string that stands on this line. */
    public static @Nullable Object embedded(String json, long line, Limits limits) {
        return embedded(json, line, limits, reader -> reader.item(-1).value());
    }

    static @Nullable Object embedded(
            String json, long line, Limits limits, Function<JsonReader, @Nullable Object> read) {
        try (JsonParser in = Dialect.FOREIGN.parser(new StringReader(json), limits.eventBytes())) {
            var reader = new JsonReader(in, limits, null, line);
            reader.advance();
            Object value = read.apply(reader);
            if (reader.advance() != null) {
                throw new BadInputException("not valid JSON: more follows its end");
            }
            return value;
        } catch (BadInputException e) {
            throw Errors.moved(
                    e,
                    problem -> Problem.of("in the JSON inside a string: " + problem.cause())
                            .atLine(line));
        }
    }

    private void eachItem(ObjLongConsumer<JsonReader> read) {
        if (!in.isExpectedStartArrayToken()) {
            read.accept(this, -1);
            return;
        }
        for (long index = 0; advance() != JsonToken.END_ARRAY; index++) {
            read.accept(this, index);
        }
    }

    Limits limits() {
        return limits;
    }

    JsonParser parser() {
        return in;
    }

    private @Nullable JsonToken advance() {
        try {
            return in.nextToken();
        } catch (JacksonException e) {
            throw invalid(e);
        }
    }

    Item item(long index) {
        return item(index, () -> value(1));
    }

    /** Reads something of at most an event's size, which does not count toward whatever it lies in. */
    Item item(long index, Supplier<@Nullable Object> read) {
        long line = line();
        long outer = left;
        left = lineIndex == null ? limits.eventBytes() : Long.MAX_VALUE;
        try {
            Item item = new Item(read.get(), line, index);
            left = outer;
            return item;
        } catch (JacksonException e) {
            BadInputException error = invalid(e);
            long found = error.problem().line();
            // A line of JSON Lines that was cut short is only noticed on the next one.
            throw found <= line
                    ? error
                    : Errors.moved(
                            error,
                            problem -> new Problem(
                                    "",
                                    found,
                                    "",
                                    problem.column(),
                                    problem.cause() + " (in the value that starts on line " + line + ")"));
        } catch (LimitExceededException e) {
            throw e.problem().field().isEmpty() ? new Item(null, line, index).locate(e) : e;
        }
    }

    void checkDepth(int depth) {
        if (depth > limits.nesting() && in.currentToken().isStructStart()) {
            throw Errors.moved(limits.tooDeep(), this::here);
        }
    }

    @Nullable
    Object value(int depth) {
        JsonToken token = in.currentToken();
        spend(1);
        checkDepth(depth);
        if (lineIndex != null) {
            footprint.addValue();
        }
        return switch (token) {
            case START_OBJECT -> object(depth);
            case START_ARRAY -> list(depth);
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> {
                String literal = text();
                yield Character.isDigit(literal.charAt(literal.length() - 1)) ? Values.number(literal) : null;
            }
            case VALUE_TRUE -> true;
            case VALUE_FALSE -> false;
            case VALUE_NULL -> null;
            default -> text();
        };
    }

    private Map<String, @Nullable Object> object(int depth) {
        Map<String, @Nullable Object> object = new LinkedHashMap<>();
        for (String name = in.nextName(); name != null; name = in.nextName()) {
            spend(name.length() + 3);
            if (object.containsKey(name)) {
                throw givenTwice(name);
            }
            if (lineIndex != null) {
                lineIndex.add(object, name, line());
            }
            in.nextToken();
            object.put(name, value(depth + 1));
        }
        return object;
    }

    /** An item of {@link #items}. If it is an object, it shares its names with the like items before it. */
    private @Nullable Object record() {
        if (!in.isExpectedStartObjectToken()) {
            return value(1);
        }
        spend(1);
        records.start();
        for (String name = in.nextName(); name != null; name = in.nextName()) {
            spend(name.length() + 3);
            if (!records.addName(name)) {
                throw givenTwice(name);
            }
            in.nextToken();
            records.addValue(value(2));
        }
        return records.build();
    }

    private BadInputException givenTwice(String name) {
        return here(Problem.of("the property " + Errors.quote(name) + " is given twice"))
                .toException();
    }

    private List<@Nullable Object> list(int depth) {
        List<@Nullable Object> list = new ArrayList<>();
        while (in.nextToken() != JsonToken.END_ARRAY) {
            if (lineIndex != null) {
                lineIndex.add(list, list.size(), line());
            }
            list.add(value(depth + 1));
        }
        return list;
    }

    private String text() {
        spend(in.getStringLength());
        return in.getString();
    }

    /**
     * Counts characters against the size limit, to stop an oversized value before it is all in memory. It never counts
     * more than the value's real size.
     */
    void spend(int characters) {
        if (lineIndex != null) {
            footprint.addText(characters);
        }
        left -= characters;
        if (left < 0) {
            throw limits.eventTooLarge();
        }
    }

    long line() {
        return linesBefore + in.currentTokenLocation().getLineNr();
    }

    private Problem here(Problem problem) {
        return problem.atLine(line()).atColumn(in.currentTokenLocation().getColumnNr());
    }

    private BadInputException invalid(JacksonException e) {
        TokenStreamLocation place =
                e.getLocation() != null && e.getLocation().getLineNr() > 0 ? e.getLocation() : in.currentLocation();
        String cause =
                LIBRARY_DETAIL.matcher(String.valueOf(e.getOriginalMessage())).replaceAll("");
        Problem problem = Problem.of("not valid JSON: " + Errors.printable(cause))
                .atLine(linesBefore + place.getLineNr())
                .atColumn(place.getColumnNr());
        if (e instanceof StreamConstraintsException && cause.startsWith("String value length")) {
            String advice = "one text may have " + limits.longestText() + " characters";
            boolean inDocument = lineIndex != null
                    && limits.longestText() > limits.eventBytes()
                    && limits.memoryBytes() < Long.MAX_VALUE;
            return Errors.atLine(inDocument ? limits.tooMuchMemory(advice) : limits.eventTooLarge(), problem.line());
        }
        return problem.toException();
    }
}
