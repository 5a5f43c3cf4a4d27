package io.meerkat.model.call;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.meerkat.model.value.Json;
import io.meerkat.model.value.Values;
import java.util.HexFormat;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;

/** Where a placeholder stands, which decides how its value is written so that it stays one value. */
public enum PlaceholderContext {
    PATH,
    /** A name or value in a URL's query or in a form. */
    QUERY,
    HEADER,
    JSON_STRING,
    JSON_VALUE,
    XML,
    /** One level of an MQTT topic, or part of one. */
    TOPIC,
    /** One word of an AMQP routing key, or part of one. */
    ROUTING_KEY,
    KAFKA_TOPIC,
    TEXT;

    private static final HexFormat HEX = HexFormat.of().withPrefix("%").withUpperCase();

    public String escape(Object value) {
        String text = Values.display(value);
        return switch (this) {
            case PATH -> {
                String encoded = percentEncode(text, PlaceholderContext::isUnreserved);
                yield text.equals(".") || text.contains("..") ? encoded.replace(".", "%2E") : encoded;
            }
            case QUERY -> percentEncode(text, PlaceholderContext::isUnreserved);
            case HEADER -> percentEncode(text, PlaceholderContext::isPrintableAscii);
            case JSON_STRING -> {
                String quoted = Json.write(text);
                yield quoted.substring(1, quoted.length() - 1);
            }
            case JSON_VALUE -> Json.write(value);
            case XML -> text.codePoints().mapToObj(PlaceholderContext::xml).collect(Collectors.joining());
            case TOPIC -> percentEncode(text, Topics::isPlain);
            case ROUTING_KEY -> RoutingKeys.escapeWord(text);
            case KAFKA_TOPIC -> RoutingKeys.escapeForKafka(text);
            case TEXT -> text;
        };
    }

    /** Whether the value is part of an address. An empty value there would change where the call goes. */
    public boolean addresses() {
        return this == PATH || this == TOPIC || this == ROUTING_KEY || this == KAFKA_TOPIC;
    }

    /**
     * A secret may keep its slashes in a path, because it comes from the operator and the tokens of chat webhooks span
     * several segments.
     */
    public String escapeSecret(String secret) {
        return this == PATH ? percentEncode(secret, c -> isUnreserved(c) || c == '/' || c == ':') : escape(secret);
    }

    static String percentEncode(String text, IntPredicate kept) {
        StringBuilder result = new StringBuilder();
        text.codePoints().forEach(c -> {
            if (kept.test(c)) {
                result.appendCodePoint(c);
            } else {
                HEX.formatHex(result, Character.toString(c).getBytes(UTF_8));
            }
        });
        return result.toString();
    }

    static boolean isUnreserved(int c) {
        return (c < 0x80 && Character.isLetterOrDigit(c)) || "-._~".indexOf(c) >= 0;
    }

    static boolean isPrintableAscii(int c) {
        return c >= ' ' && c <= '~';
    }

    private static String xml(int c) {
        if ("<>&\"'\t\n\r".indexOf(c) >= 0) {
            return "&#" + c + ";";
        }
        // XML has no way to write these at all.
        return c < ' ' || c == 0xFFFE || c == 0xFFFF ? "\uFFFD" : Character.toString(c);
    }
}
