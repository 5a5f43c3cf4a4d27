package io.meerkat.model.value;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.io.NumberInput;
import tools.jackson.core.io.NumberOutput;

/** Conversions between plain values. There is one number type, and NaN stands for "not a number". */
public final class Values {
    /** Every decimal of this many digits survives a trip through a double. */
    private static final int EXACT_DIGITS = 15;

    private static final double LARGEST_PLAIN = 1e15;
    private static final double SMALLEST_PLAIN = 1e-16;

    private Values() {}

    /** The value of a literal in JSON's number syntax: a Double if that prints the same, and otherwise a Numeral. */
    public static Number number(String literal) {
        double value = parseShort(literal);
        if (Double.isNaN(value)) {
            return new Numeral(literal, parseAny(literal));
        }
        boolean negativeZero = value == 0 && literal.charAt(0) == '-';
        boolean trailingZero = literal.charAt(literal.length() - 1) == '0' && literal.indexOf('.') >= 0;
        return negativeZero || trailingZero ? new Numeral(literal, value) : (Number) value;
    }

    /** A number, or text that spells one, as a double. Anything else is NaN. */
    public static double toNumber(@Nullable Object value) {
        if (value instanceof Number number) {
            return finite(number.doubleValue());
        }
        return value instanceof String text ? spelledBy(text.strip()) : Double.NaN;
    }

    private static double spelledBy(String text) {
        if (!isDecimal(text)) {
            return Double.NaN;
        }
        double value = parseShort(text);
        return Double.isNaN(value) ? finite(parseAny(text)) : value;
    }

    /** A text, number or boolean as it was sent. Anything else is null. */
    public static @Nullable String toText(@Nullable Object value) {
        if (value instanceof Double number) {
            return format(number);
        }
        return value instanceof String || value instanceof Number || value instanceof Boolean ? value.toString() : null;
    }

    /** Any value for people to read: nothing for null, and JSON for a list or an object. */
    public static String display(@Nullable Object value) {
        String text = value == null ? "" : toText(value);
        return text != null ? text : Json.write(value);
    }

    /** The shortest spelling, with no fraction for whole numbers. */
    public static String format(double number) {
        double size = Math.abs(number);
        if (number == Math.rint(number) && size < LARGEST_PLAIN) {
            return Long.toString((long) number);
        }
        // Double.toString differs between Java versions, and keys are made from this text.
        String shortest = NumberOutput.toString(number, true);
        return shortest.indexOf('E') >= 0 && size >= SMALLEST_PLAIN && size < LARGEST_PLAIN
                ? new BigDecimal(shortest).stripTrailingZeros().toPlainString()
                : shortest;
    }

    public static double finite(double number) {
        return Double.isInfinite(number) ? Double.NaN : number;
    }

    /** What kind of value this is, for an error message. */
    public static String describe(@Nullable Object value) {
        if (value instanceof Map) {
            return "an object";
        }
        if (value instanceof List) {
            return "a list";
        }
        return value == null ? "nothing" : value instanceof String ? "'" + value + "'" : display(value);
    }

    /**
     * NaN for a literal with an exponent or many digits. A few digits and their power of ten are both exact as doubles,
     * so one division rounds as a full parse would.
     */
    private static double parseShort(String literal) {
        long whole = 0;
        int digits = 0;
        int point = -1;
        for (int i = afterSign(literal, 0); i < literal.length(); i++) {
            char c = literal.charAt(i);
            if (isDigit(c) && digits < EXACT_DIGITS) {
                whole = whole * 10 + (c - '0');
                digits++;
            } else if (c == '.' && point < 0) {
                point = digits;
            } else {
                return Double.NaN;
            }
        }
        if (digits == 0) {
            return Double.NaN;
        }
        double size = point < 0 ? (double) whole : (double) whole / Decimals.POWERS_OF_TEN[digits - point];
        return literal.charAt(0) == '-' ? -size : size;
    }

    private static double parseAny(String literal) {
        return NumberInput.parseDouble(literal, /* useFastParser= */ true);
    }

    /** Stricter than Double.parseDouble, which would also take "1d", "0x1p3" and "Infinity". */
    private static boolean isDecimal(String text) {
        int start = afterSign(text, 0);
        int at = afterDigits(text, start);
        int digits = at - start;
        if (at < text.length() && text.charAt(at) == '.') {
            int end = afterDigits(text, at + 1);
            digits += end - at - 1;
            at = end;
        }
        if (digits > 0 && at < text.length() && (text.charAt(at) == 'e' || text.charAt(at) == 'E')) {
            int exponent = afterSign(text, at + 1);
            at = afterDigits(text, exponent);
            return at > exponent && at == text.length();
        }
        return digits > 0 && at == text.length();
    }

    private static int afterSign(String text, int at) {
        return at < text.length() && (text.charAt(at) == '-' || text.charAt(at) == '+') ? at + 1 : at;
    }

    private static int afterDigits(String text, int from) {
        int at = from;
        while (at < text.length() && isDigit(text.charAt(at))) {
            at++;
        }
        return at;
    }

    private static boolean isDigit(char c) {
        return c >= '0' && c <= '9';
    }
}
