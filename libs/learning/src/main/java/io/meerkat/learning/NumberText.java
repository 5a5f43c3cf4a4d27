package io.meerkat.learning;

import io.meerkat.model.value.Values;
import java.math.BigDecimal;
import java.math.MathContext;

/** Formats numbers for a fit's explanations. */
final class NumberText {
    private static final MathContext DIGITS = new MathContext(4);

    private NumberText() {}

    static String number(double value) {
        return Values.format(new BigDecimal(value).round(DIGITS).doubleValue());
    }

    static String percent(double fraction) {
        return Values.format(Math.rint(fraction * 1000) / 10) + "%";
    }
}
