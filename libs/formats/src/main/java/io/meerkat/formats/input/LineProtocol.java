package io.meerkat.formats.input;

import io.meerkat.formats.text.Errors;
import io.meerkat.formats.time.WrittenTime;
import io.meerkat.model.BadInputException;
import io.meerkat.model.Problem;
import io.meerkat.model.value.Values;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses one line of InfluxDB's line protocol: {@code measurement,tag=text field=value,field=value timestamp}. */
final class LineProtocol {
    private static final String NAME = "(?:[^\\\\,= ]++|\\\\.)++";
    private static final Pattern START =
            Pattern.compile(NAME + "(?:," + NAME + "=(?:[^\\\\, ]++|\\\\.)++)*+ ++" + NAME + "=[^= ]");
    private static final Pattern NUMBER = Pattern.compile(
            "([-+]?\\d{1,20}+)[iu]|[-+]?(?:\\d{1,400}+\\.?\\d{0,400}+|\\.\\d{1,400}+)(?:[eE][-+]?\\d{1,3}+)?");
    private static final Pattern TIMESTAMP = Pattern.compile("-?\\d{1,19}+");

    /** As seconds this is in the year 5138 and as milliseconds in 1973, so the size of a timestamp tells its precision. */
    private static final long MAX_SECONDS = 100_000_000_000L;

    private final String line;
    private int at;

    private LineProtocol(String line) {
        this.line = line;
    }

    static boolean recognises(String line) {
        return START.matcher(line).lookingAt();
    }

    static FieldMapping.Parts parse(String line) {
        return new LineProtocol(line).point();
    }

    private FieldMapping.Parts point() {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        fields.put("_measurement", text(", ", "a measurement"));
        while (take(',')) {
            fields.put(key("a tag"), text(", ", "the tag's value"));
        }
        skipSpaces();
        do {
            String name = key("a field");
            if (fields.containsKey(name)) {
                throw new BadInputException("the tag or field " + Errors.quote(name) + " is given twice");
            }
            fields.put(name, take('"') ? string() : value());
        } while (take(','));
        if (at < line.length() && !take(' ')) {
            throw expected("a comma or a space");
        }
        skipSpaces();
        return new FieldMapping.Parts(fields, fields, Set.of(), at == line.length() ? null : time());
    }

    private String key(String what) {
        int start = at;
        String key = text(",= ", what + " like name=value");
        if (!take('=')) {
            at = start;
            throw expected(what + " like name=value");
        }
        return key;
    }

    private String text(String ends, String what) {
        String text = until(ends, ",= ");
        if (text.isEmpty()) {
            throw expected(what);
        }
        return text;
    }

    private String string() {
        String text = until("\"", "\"\\");
        if (!take('"')) {
            throw expected("the string's closing quote");
        }
        return text;
    }

    /** Reads up to one of the ends. A backslash before anything that cannot be escaped stands for itself. */
    private String until(String ends, String escapable) {
        StringBuilder text = new StringBuilder();
        while (at < line.length() && ends.indexOf(line.charAt(at)) < 0) {
            if (line.charAt(at) == '\\' && at + 1 < line.length() && escapable.indexOf(line.charAt(at + 1)) >= 0) {
                at++;
            }
            text.append(line.charAt(at++));
        }
        return text.toString();
    }

    private @Nullable Object value() {
        int start = at;
        String written = until(", ", "");
        Matcher number = NUMBER.matcher(written);
        if (number.matches()) {
            return Values.number(new BigDecimal(number.group(1) != null ? number.group(1) : written).toString());
        }
        return switch (written.toLowerCase(Locale.ROOT)) {
            case "t", "true" -> true;
            case "f", "false" -> false;
            case "nan", "-nan", "inf", "+inf", "-inf" -> null;
            default -> {
                at = start;
                throw expected("a number, true, false or a string in double quotes");
            }
        };
    }

    private WrittenTime time() {
        String written = line.substring(at);
        if (!TIMESTAMP.matcher(written).matches()
                || new BigDecimal(written).toBigInteger().bitLength() >= Long.SIZE) {
            throw expected("a timestamp");
        }
        long time = Long.parseLong(written);
        if (time > -MAX_SECONDS && time < MAX_SECONDS) {
            return new WrittenTime.Exact(time * 1000);
        }
        while (time <= -MAX_SECONDS * 1000 || time >= MAX_SECONDS * 1000) {
            time /= 1000;
        }
        return new WrittenTime.Exact(time);
    }

    private boolean take(char c) {
        boolean found = at < line.length() && line.charAt(at) == c;
        at += found ? 1 : 0;
        return found;
    }

    private void skipSpaces() {
        while (at < line.length() && line.charAt(at) == ' ') {
            at++;
        }
    }

    private BadInputException expected(String what) {
        return Problem.of("not valid line protocol: expected " + what + ", found "
                        + (at < line.length() ? Errors.quote(line.substring(at)) : "the end of the line"))
                .atColumn(at + 1)
                .toException();
    }
}
