package io.meerkat.formats.input;

import io.meerkat.formats.UnreadableException;
import io.meerkat.formats.text.Errors;
import io.meerkat.model.BadInputException;
import java.net.URLDecoder;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Parses a posted form, or a line such as {@code temp=21.5,hum=40}. Every value is text, and a repeated key gives a list. */
final class KeyValuePairs {
    private static final String LETTER = "[\\p{L}\\p{N}_.\\[\\]()/%°-]";

    /** A key may have spaces in it only after a comma or a semicolon, since spaces also separate pairs. */
    private static final Pattern KEY = Pattern.compile(
            "(?<![^,;&|\\s])([\\p{L}_]" + LETTER + "*+) *+= *+|(?<=[,;]) ?+(\\p{L}++ \\p{L}" + LETTER + "*+)=");

    /** Base64 ends in equals signs, and is no pair. */
    private static final Pattern PAIRS = Pattern.compile("[\\p{L}_]" + LETTER + "*+ *+= *+[^=\\s]");

    private static final Pattern FORM =
            Pattern.compile("[?&]?+[^=&,;\\s]++=(?:[^&]*+&++[^=&,;\\s]++=|[^=&]*+&|(?=[^=\\s]*+$).*?%\\p{XDigit}{2})");
    private static final Pattern LONE_PERCENT = Pattern.compile("%(?!\\p{XDigit}{2})");
    private static final Pattern SECRET =
            Pattern.compile("(?i)pass(?:key|word|wd)|pwd|secret|(?:access_?|auth_?)?token|api[_-]?key");
    private static final String SEPARATORS = ",;&| \t";

    private KeyValuePairs() {}

    static boolean isForm(String line) {
        return FORM.matcher(line).lookingAt();
    }

    static boolean recognises(String line) {
        return PAIRS.matcher(line).lookingAt();
    }

    static FieldMapping.Parts parseForm(String line, Charset charset) {
        Map<String, List<String>> pairs = new LinkedHashMap<>();
        for (String pair : line.substring(line.startsWith("?") ? 1 : 0).split("&", -1)) {
            int equals = pair.indexOf('=');
            if (equals > 0) {
                add(pairs, decode(pair.substring(0, equals), charset), decode(pair.substring(equals + 1), charset));
            } else if (!pair.isEmpty()) {
                throw new BadInputException(
                        "expected name=value between the form's & signs, found " + Errors.quote(pair));
            }
        }
        // A weather station without a clock writes this for the time of arrival.
        pairs.remove("dateutc", List.of("now"));
        return parts(pairs);
    }

    static FieldMapping.Parts parse(String line) {
        Map<String, List<String>> pairs = new LinkedHashMap<>();
        Matcher key = KEY.matcher(line);
        if (!key.lookingAt()) {
            throw new BadInputException("expected pairs like temp=21.5,hum=40, found " + Errors.quote(line));
        }
        for (boolean more = true; more; ) {
            String name = key.group(1) != null ? key.group(1) : key.group(2);
            int start = key.end();
            int quoteEnd = line.startsWith("\"", start) ? line.indexOf('"', start + 1) : -1;
            more = key.find(Math.max(start, quoteEnd));
            int end = more ? key.start() : line.length();
            while (end > start && SEPARATORS.indexOf(line.charAt(end - 1)) >= 0) {
                end--;
            }
            add(pairs, name, quoteEnd == end - 1 ? line.substring(start + 1, quoteEnd) : line.substring(start, end));
        }
        return parts(pairs);
    }

    private static String decode(String encoded, Charset charset) {
        String text = URLDecoder.decode(
                encoded.indexOf('%') < 0
                        ? encoded
                        : LONE_PERCENT.matcher(encoded).replaceAll("%25"),
                charset);
        if (text.indexOf('\uFFFD') >= 0) {
            throw new UnreadableException(
                    "",
                    Errors.quote(encoded) + " is not percent-encoded " + charset
                            + "; name the form's encoding in the input, as in 'encoding: windows-1252'");
        }
        return text.strip();
    }

    private static void add(Map<String, List<String>> pairs, String name, String value) {
        pairs.computeIfAbsent(name, unused -> new ArrayList<>(1)).add(value);
    }

    /** A station's password comes with every post. Templates may read it, but it is no field for all to see. */
    private static FieldMapping.Parts parts(Map<String, List<String>> pairs) {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        pairs.forEach((name, values) -> fields.put(name, values.size() == 1 ? values.get(0) : values));
        Set<String> secrets =
                fields.keySet().stream().filter(SECRET.asMatchPredicate()).collect(Collectors.toSet());
        return new FieldMapping.Parts(fields, fields, secrets, null);
    }
}
