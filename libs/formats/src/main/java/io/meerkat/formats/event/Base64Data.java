package io.meerkat.formats.event;

import io.meerkat.formats.Limits;
import io.meerkat.formats.document.JsonReader;
import io.meerkat.formats.document.LineIndex;
import io.meerkat.formats.text.Text;
import io.meerkat.model.BadInputException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A CloudEvent's {@code data_base64}, which is how its libraries write any payload that they were given as bytes. */
final class Base64Data {
    private static final String NAME = "data_base64";
    private static final byte GZIP_START = 0x1f;
    private static final Pattern JSON = Pattern.compile("(?is)[^;]*[/+]json\\s*(?:;.*)?");

    private Base64Data() {}

    /** The event with a JSON payload moved to {@code data}. Any other payload stays as it was sent. */
    static Map<String, @Nullable Object> decoded(Map<String, @Nullable Object> event, Limits limits) {
        if (!event.containsKey("specversion")
                || event.get("data") != null
                || !(event.get(NAME) instanceof String encoded)
                || encoded.isEmpty()) {
            return event;
        }
        if (event.get("datacontenttype") instanceof String type) {
            return isJson(type) ? withData(event, json(encoded, limits)) : event;
        }
        // Without a content type, only an object is surely JSON: other bytes may spell a number by chance.
        try {
            return json(encoded, limits) instanceof Map<?, ?> fields ? withData(event, fields) : event;
        } catch (BadInputException notJson) {
            return event;
        }
    }

    private static Map<String, @Nullable Object> withData(Map<String, @Nullable Object> event, @Nullable Object data) {
        Map<String, @Nullable Object> decoded = new LinkedHashMap<>(event);
        decoded.remove(NAME);
        decoded.put("data", data);
        return decoded;
    }

    static boolean isJson(String contentType) {
        return JSON.matcher(contentType).matches();
    }

    private static @Nullable Object json(String encoded, Limits limits) {
        try {
            return json(bytes(encoded), limits);
        } catch (BadInputException e) {
            throw new BadInputException(NAME, e.problem().cause());
        }
    }

    /** A payload's one JSON value. */
    static @Nullable Object json(byte[] payload, Limits limits) {
        List<@Nullable Object> values = new ArrayList<>();
        try (Text text = Text.of(payload, limits)) {
            JsonReader.documents(
                    text, JsonReader.Dialect.EVENTS, limits, LineIndex.ofListItems(), item -> values.add(item.value()));
        }
        if (values.size() != 1) {
            throw new BadInputException("expected one JSON value, found " + values.size());
        }
        return values.get(0);
    }

    private static byte[] bytes(String encoded) {
        byte[] bytes;
        try {
            bytes = Base64.getDecoder().decode(encoded);
        } catch (IllegalArgumentException e) {
            throw new BadInputException("not valid Base64");
        }
        // Text.of would unpack gzip or zip data, and the limit on that is meant for a whole request, not for each
        // event.
        if (bytes.length > 0 && (bytes[0] == GZIP_START || (bytes[0] == 'P' && bytes.length > 1 && bytes[1] == 'K'))) {
            throw new BadInputException("not valid JSON: compress the request, not an event's data");
        }
        return bytes;
    }
}
