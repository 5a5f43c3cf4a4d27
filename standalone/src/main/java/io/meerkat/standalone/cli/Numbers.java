package io.meerkat.standalone.cli;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Map;
import java.util.stream.Collectors;

/** Formats learned numbers, such as thresholds, with few enough digits for people to read. */
public final class Numbers {
    private static final MathContext SHOWN = new MathContext(4);

    private Numbers() {}

    /** Four significant digits, but never fewer than the whole part has. */
    public static String brief(double number) {
        if (!Double.isFinite(number)) {
            return String.valueOf(number);
        }
        BigDecimal exact = BigDecimal.valueOf(number);
        BigDecimal rounded = Math.abs(number) >= 1000 ? exact.setScale(0, RoundingMode.HALF_UP) : exact.round(SHOWN);
        return rounded.stripTrailingZeros().toPlainString();
    }

    /** As in {@code intensity 611.2, speed 61.08}. */
    public static String byName(Map<String, Double> numbers) {
        return numbers.entrySet().stream()
                .map(entry -> entry.getKey() + " " + brief(entry.getValue()))
                .collect(Collectors.joining(", "));
    }
}
