package io.meerkat.formats.document;

import io.meerkat.formats.LimitExceededException;
import io.meerkat.formats.Limits;
import io.meerkat.formats.text.Errors;
import io.meerkat.formats.text.Text;
import io.meerkat.model.BadInputException;
import io.meerkat.model.Problem;
import io.meerkat.model.value.Values;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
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
        STRICT(),
        /** Comments and trailing commas, as people type them. */
        TYPED(
                JsonReadFeature.ALLOW_JAVA_COMMENTS,
                JsonReadFeature.ALLOW_YAML_COMMENTS,
                JsonReadFeature.ALLOW_TRAILING_COMMA),
        /** Those, and NaN and Infinity as Python writes them, which become null. */
        FOREIGN(
                JsonReadFeature.ALLOW_JAVA_COMMENTS,
                JsonReadFeature.ALLOW_YAML_COMMENTS,
                JsonReadFeature.ALLOW_TRAILING_COMMA,
                JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS);

        @SuppressWarnings("ImmutableEnumChecker") // A factory's settings are fixed once it is built.
        private final JsonFactory factory;

        Dialect(JsonReadFeature... features) {
            var builder = JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxStringLength(Limits.FILES.eventBytes())
                            .build());
            for (JsonReadFeature feature : features) {
                builder.enable(feature);
            }
            factory = builder.build();
        }
    }

    private static final Pattern START = Pattern.compile(
            "\\s*+(?:(?://|#).*+\\s*+){0,50}+(?:\\[\\s*+){0,1000}+(?:\\{\\s*+[\"}/]|(?<=\\[\\s{0,80})[\"\\]\\[/])");
    private static final Pattern LIBRARY_DETAIL = Pattern.compile(
            " \\((?:start marker|for \\w+ starting) at .*|: enable `.*| \\(not recognized as one since.*|, from `[^`]*`",
            Pattern.DOTALL);

    private final JsonParser in;
    private final Limits limits;
    private final @Nullable Places places;
    private final long allowance;
    private long left;

    private JsonReader(JsonParser in, Limits limits, @Nullable Places places) {
        this.in = in;
        this.limits = limits;
        this.places = places;
        this.allowance = places == null ? limits.eventBytes() : Long.MAX_VALUE;
    }

    /** Whether the text starts as only JSON does. YAML's flow style has brackets too, but does not quote its names. */
    public static boolean recognises(Text text) {
        return START.matcher(text.head()).lookingAt();
    }

    /** Hands over each document, or each of its items if it is a list. None may be larger than an event. */
    public static void items(Text text, Dialect dialect, Limits limits, Consumer<Item> consumer) {
        read(text, dialect, limits, null, consumer);
    }

    /** Hands over each document whole, whatever its size, and notes where its parts were. */
    public static void documents(Text text, Dialect dialect, Limits limits, Places places, Consumer<Item> consumer) {
        read(text, dialect, limits, places, consumer);
    }

    private static void read(
            Text text, Dialect dialect, Limits limits, @Nullable Places places, Consumer<Item> consumer) {
        try (JsonParser in = dialect.factory.createParser(ObjectReadContext.empty(), text)) {
            JsonReader reader = new JsonReader(in, limits, places);
            while (reader.advance() != null) {
                if (places == null && in.isExpectedStartArrayToken()) {
                    for (long index = 0; reader.advance() != JsonToken.END_ARRAY; index++) {
                        consumer.accept(reader.item(index));
                    }
                } else {
                    consumer.accept(reader.item(-1));
                }
            }
        }
    }

    private @Nullable JsonToken advance() {
        try {
            return in.nextToken();
        } catch (JacksonException e) {
            throw invalid(e);
        }
    }

    private Item item(long index) {
        long line = line();
        left = allowance;
        try {
            return new Item(value(1), line, index);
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
            throw new Item(null, line, index).locate(e);
        }
    }

    private @Nullable Object value(int depth) {
        JsonToken token = in.currentToken();
        spend(1);
        if (token.isStructStart() && depth > limits.nesting()) {
            throw Errors.moved(limits.tooDeep(), this::here);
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
                throw here(Problem.of("the property " + Errors.quote(name) + " is given twice"))
                        .toException();
            }
            if (places != null) {
                places.add(object, name, line());
            }
            in.nextToken();
            object.put(name, value(depth + 1));
        }
        return object;
    }

    private List<@Nullable Object> list(int depth) {
        List<@Nullable Object> list = new ArrayList<>();
        while (in.nextToken() != JsonToken.END_ARRAY) {
            if (places != null) {
                places.add(list, list.size(), line());
            }
            list.add(value(depth + 1));
        }
        return list;
    }

    private String text() {
        spend(in.getStringLength());
        return in.getString();
    }

    /** Counts no more than the value's real size, and stops an oversized one before it is all in memory. */
    private void spend(int characters) {
        left -= characters;
        if (left < 0) {
            throw limits.eventTooLarge();
        }
    }

    private long line() {
        return in.currentTokenLocation().getLineNr();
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
                .atLine(place.getLineNr())
                .atColumn(place.getColumnNr());
        return e instanceof StreamConstraintsException && cause.startsWith("String value length")
                ? Errors.atLine(limits.eventTooLarge(), problem.line())
                : problem.toException();
    }
}
