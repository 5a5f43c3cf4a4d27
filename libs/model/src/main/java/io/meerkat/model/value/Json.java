package io.meerkat.model.value;

import io.meerkat.model.BadInputException;
import io.meerkat.model.Problem;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JacksonModule;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;

/** JSON to and from plain values, with numbers spelled as they were sent. */
public final class Json {
    /** Also maps Java records. It ignores unknown properties, so that it can read what a later release wrote. */
    public static final JsonMapper MAPPER = JsonMapper.builder()
            .addModule(module())
            .disable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private Json() {}

    /** Teaches another mapper to read and write plain values as this one does. */
    public static JacksonModule module() {
        return new SimpleModule("meerkat-values")
                .addSerializer(Double.class, new ValueSerializer<Double>() {
                    @Override
                    public void serialize(Double number, JsonGenerator out, SerializationContext context) {
                        if (Double.isFinite(number)) {
                            out.writeNumber(Values.format(number));
                        } else {
                            out.writeNull();
                        }
                    }
                })
                .addDeserializer(Object.class, new ValueDeserializer<Object>() {
                    @Override
                    public @Nullable Object deserialize(JsonParser in, DeserializationContext context) {
                        return read(in);
                    }
                });
    }

    public static String write(@Nullable Object value) {
        return MAPPER.writeValueAsString(value);
    }

    /** Reads one whole document. */
    public static @Nullable Object parse(String text) {
        try (JsonParser in = MAPPER.createParser(text)) {
            if (in.nextToken() == null) {
                throw new BadInputException("expected JSON, found nothing");
            }
            Object value = read(in);
            if (in.nextToken() != null) {
                throw new BadInputException("more follows the end of the JSON value");
            }
            return value;
        } catch (JacksonException e) {
            Problem problem = Problem.of("not valid JSON: " + e.getOriginalMessage());
            var place = e.getLocation();
            throw (place == null ? problem : problem.atLine(place.getLineNr()).atColumn(place.getColumnNr()))
                    .toException();
        }
    }

    /** Reads the value that starts at the parser's current token, and leaves the parser on its last token. */
    public static @Nullable Object read(JsonParser in) {
        return switch (in.currentToken()) {
            case START_OBJECT -> {
                Map<String, @Nullable Object> object = new LinkedHashMap<>();
                for (String name = in.nextName(); name != null; name = in.nextName()) {
                    in.nextToken();
                    object.put(name, read(in));
                }
                yield object;
            }
            case START_ARRAY -> {
                List<@Nullable Object> list = new ArrayList<>();
                while (in.nextToken() != JsonToken.END_ARRAY) {
                    list.add(read(in));
                }
                yield list;
            }
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> Values.number(in.getString());
            case VALUE_TRUE -> true;
            case VALUE_FALSE -> false;
            case VALUE_NULL -> null;
            default -> in.getString();
        };
    }
}
