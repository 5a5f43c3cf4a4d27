package io.meerkat.web;

import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.Map;
import org.jspecify.annotations.Nullable;

// This only describes a body. The formats library reads it, which takes more forms and names the place of an error.
/**
 * A reading. Any other property is one of its fields. With {@code data} or {@code specversion}, it is read as a
 * CloudEvent.
 *
 * @param type what rules select it by. It may not start with {@code rule.} or {@code meerkat.}.
 * @param source the device that it is from
 * @param time ISO 8601, or seconds or milliseconds since 1970. By default, the time of its arrival. A backtest
 *     needs it.
 * @param id beside {@code data}, it lets a retry count once. In the flat form it is a field like any other.
 * @param data the fields, as an object
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record NewEvent(
        String type,
        String source,
        @Nullable String time,
        @Nullable String id,
        @Nullable Map<String, @Nullable Object> data,
        @JsonAnyGetter Map<String, @Nullable Object> fields) {}
