package io.meerkat.web;

import io.meerkat.model.value.Json;
import org.jspecify.annotations.Nullable;

/**
 * One server-sent event.
 *
 * @param id what a client that reconnects sends as {@code Last-Event-ID}
 * @param name null for the default, which a browser hands to {@code onmessage}
 * @param data what to send, as JSON
 */
public record ServerEvent(@Nullable String id, @Nullable String name, Object data) {
    String toText() {
        return line("id", id) + line("event", name) + "data: " + Json.write(data) + "\n\n";
    }

    private static String line(String field, @Nullable String value) {
        return value == null ? "" : field + ": " + value.replaceAll("[\\r\\n\\x00]", " ") + "\n";
    }
}
