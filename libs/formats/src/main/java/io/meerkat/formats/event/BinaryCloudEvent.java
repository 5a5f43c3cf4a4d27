package io.meerkat.formats.event;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.meerkat.formats.Limits;
import io.meerkat.formats.text.Errors;
import io.meerkat.formats.text.Text;
import io.meerkat.model.BadInputException;
import io.meerkat.model.event.Reading;
import java.nio.charset.CharacterCodingException;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A CloudEvent in HTTP's binary mode: its attributes are {@code ce-} headers, and its data is the body. */
public final class BinaryCloudEvent {
    private static final String PREFIX = "ce-";
    private static final Set<String> REQUIRED = Set.of("specversion", "type", "source");
    private static final Pattern ESCAPE = Pattern.compile("%(\\p{XDigit}{2})");
    private static final Pattern TEXT = Pattern.compile("(?is)text/.*|[^;]*[/+]xml\\s*(?:;.*)?");

    /** Layout and escapes can make JSON several times as long as the event that it holds. */
    private static final int MAX_EXPANSION = 8;

    private BinaryCloudEvent() {}

    /** Whether a header carries an attribute. No others need be given here. */
    public static boolean isAttribute(String header) {
        return !attribute(header).isEmpty();
    }

    /**
     * Whether a request is in binary mode. One in structured mode may have the same headers, so its content type
     * decides.
     */
    public static boolean isSent(Map<String, List<String>> headers, @Nullable String contentType) {
        return !headers.isEmpty()
                && !requireNonNullElse(contentType, "")
                        .strip()
                        .toLowerCase(Locale.ROOT)
                        .startsWith("application/cloudevents")
                && headers.keySet().stream().map(BinaryCloudEvent::attribute).anyMatch(REQUIRED::contains);
    }

    /** Gives what the same event would in structured mode. The headers' characters each stand for a byte. */
    public static Reading read(
            Map<String, List<String>> headers,
            @Nullable String contentType,
            byte[] body,
            Limits limits,
            LocalEventTimes local) {
        Map<String, @Nullable Object> event = new LinkedHashMap<>();
        headers.forEach((header, values) -> {
            String name = attribute(header);
            if (name.equals("data") || name.equals("data_base64")) {
                throw new BadInputException(PREFIX + name, "in binary mode the data is the body");
            }
            if (!name.isEmpty() && (values.size() != 1 || event.put(name, decoded(name, values.get(0))) != null)) {
                throw new BadInputException(PREFIX + name, "this header is given twice");
            }
        });
        REQUIRED.stream()
                .sorted()
                .filter(name -> !event.containsKey(name))
                .findFirst()
                .ifPresent(name -> {
                    throw new BadInputException(
                            PREFIX + name, "missing; a CloudEvent in binary mode needs this header");
                });
        if (body.length > (long) MAX_EXPANSION * limits.eventBytes()) {
            throw limits.eventTooLarge();
        }
        if (body.length > 0) {
            addData(event, requireNonNullElse(contentType, ""), body, limits);
        }
        return EventDecoder.reading(event, limits, local);
    }

    private static void addData(Map<String, @Nullable Object> event, String contentType, byte[] body, Limits limits) {
        // curl sends this content type with any body, so it says nothing about the data.
        boolean unlabelled = contentType.isBlank() || contentType.startsWith("application/x-www-form-urlencoded");
        if (Base64Data.isJson(contentType) || (unlabelled && body[0] == '{')) {
            event.put("data", Base64Data.json(body, limits));
        } else if (TEXT.matcher(contentType).matches()) {
            try (Text text = Text.of(body, limits)) {
                event.put("data", text.rest(limits.eventBytes()));
            }
        } else {
            event.put("data_base64", Base64.getEncoder().encodeToString(body));
        }
    }

    private static String attribute(String header) {
        String name = header.toLowerCase(Locale.ROOT);
        return name.startsWith(PREFIX) ? name.substring(PREFIX.length()) : "";
    }

    /** A percent sign that starts no escape stays, since many senders encode nothing. */
    private static String decoded(String name, String header) {
        String text = header.strip();
        if (text.length() > 1 && text.startsWith("\"") && text.endsWith("\"")) {
            text = text.substring(1, text.length() - 1).replaceAll("\\\\(.)", "$1");
        }
        String bytes = ESCAPE.matcher(text)
                .replaceAll(escape ->
                        Matcher.quoteReplacement(String.valueOf((char) Integer.parseInt(escape.group(1), 16))));
        try {
            return UTF_8.newDecoder().decode(ISO_8859_1.encode(bytes)).toString();
        } catch (CharacterCodingException e) {
            throw new BadInputException(PREFIX + name, Errors.quote(header) + " is not percent-encoded UTF-8");
        }
    }
}
