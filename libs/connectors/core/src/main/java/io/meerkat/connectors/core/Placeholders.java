package io.meerkat.connectors.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.meerkat.model.call.BodyTemplate;
import io.meerkat.model.call.CallText;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.value.Json;
import org.jspecify.annotations.Nullable;

/**
 * Fills in a call's placeholders from one composite event. Each method throws {@link InvalidCallException}, naming
 * {@code where}, if one has no value or the result would be too large.
 *
 * <p>A route's message is the exception. It may be about any alarm, such as that of a sensor with no row in a table, and
 * must still reach someone. So a value that it lacks reads {@code unknown}, unless that value says where the call goes.
 */
public record Placeholders(CompositeEvent composite, Network network) {
    private static final int MAX_LINE_CHARS = 16 << 10;
    private static final int MAX_BODY_CHARS = 16 << 20;

    /** Fills in a URL, header or topic. */
    public String line(CallText text, String where) {
        return fill(text, where, MAX_LINE_CHARS, true);
    }

    /** Fills in the address of a person, for which no value may be missing. */
    public String recipient(CallText text) {
        return fill(text, "recipient", MAX_LINE_CHARS, false);
    }

    /** Fills in a name whose length its protocol limits. */
    public String name(CallText text, String where, int mostBytes) {
        String name = line(text, where);
        if (name.getBytes(UTF_8).length > mostBytes) {
            throw InvalidCallException.aboutEvent("the values make the " + where + " pass " + mostBytes + " bytes");
        }
        return name;
    }

    /** Fills in text that may be as long as a body. */
    public String text(CallText text, String where) {
        return fill(text, where, MAX_BODY_CHARS, true);
    }

    /** Fills in the body that the user wrote. Without one, the body is the composite event as JSON. */
    public byte[] body(@Nullable BodyTemplate written, String where) {
        return written == null
                ? Json.MAPPER.writeValueAsBytes(composite.toDocument())
                : text(written.text(), where).getBytes(UTF_8);
    }

    /** Returns the media type of {@link #body}. */
    public static String typeOf(@Nullable BodyTemplate written) {
        return written == null ? BodyTemplate.JSON : written.contentType();
    }

    private String fill(CallText text, String where, int limit, boolean forReading) {
        int[] length = {0};
        return text.render(slot -> {
            String value = slot instanceof CallText.Field field
                    ? field(field, where, forReading)
                    : Secrets.read((CallText.Secret) slot, where, network.environment());
            length[0] += value.length();
            if (length[0] > limit) {
                throw InvalidCallException.aboutEvent("the values in the " + where + " pass " + limit + " characters");
            }
            return value;
        });
    }

    private String field(CallText.Field field, String where, boolean forReading) {
        Object value = composite.lookUp(field.path());
        if (value == null && forReading && !field.place().addresses() && composite.isRouteMessage()) {
            return field.write("unknown");
        }
        if (value == null) {
            throw InvalidCallException.aboutEvent(placeholder(field, where) + " has no value in this composite event");
        }
        if (field.place().addresses() && value.equals("")) {
            throw InvalidCallException.aboutEvent(
                    placeholder(field, where) + " is empty, which would make it another path");
        }
        return field.write(value);
    }

    private static String placeholder(CallText.Field field, String where) {
        return "{" + field.path().text() + "} in the " + where;
    }
}
