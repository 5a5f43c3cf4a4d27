package io.meerkat.forwarder.store;

import io.meerkat.host.CannotStartException;
import io.meerkat.model.value.Json;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationFeature;

/** Encodes notes and dead letters with the version of their format, as {@code {"format": 1, "value": …}}. */
public final class StoredNotes {
    private static final int FORMAT = 1;

    private record Note(int format, Object value) {}

    private StoredNotes() {}

    public static byte[] encode(Object value) {
        return Json.MAPPER.writeValueAsBytes(new Note(FORMAT, value));
    }

    public static <T> T decode(byte[] note, Class<T> type) {
        try (JsonParser in = atValue(note)) {
            return Json.MAPPER
                    .readerFor(type)
                    .without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                    .readValue(in);
        }
    }

    /** Throws if a later release wrote it. */
    public static void check(byte[] note) {
        atValue(note).close();
    }

    private static JsonParser atValue(byte[] note) {
        JsonParser in = Json.MAPPER.createParser(note);
        in.nextToken();
        int format = "format".equals(in.nextName()) ? in.nextIntValue(0) : 0;
        if (format != FORMAT) {
            in.close();
            throw new CannotStartException(
                    "The forwarder's state has format " + format + ", and this release of Meerkat reads only " + FORMAT,
                    "Upgrade this service.",
                    null);
        }
        in.nextName();
        in.nextToken();
        return in;
    }
}
