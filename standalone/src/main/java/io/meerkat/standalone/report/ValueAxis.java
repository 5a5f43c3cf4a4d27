package io.meerkat.standalone.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.DoubleStream;

/** A vertical axis. Its sums are in halves, so that not even the largest numbers overflow. */
record ValueAxis(double low, double high) {
    static final int HEIGHT = 1000;

    private static final double MARGIN = 0.06;

    /** From 0 at the top to 1 at the bottom. A constant lies in the middle. */
    double share(double value) {
        double half = high / 2 - low / 2;
        return half == 0 ? 0.5 : MARGIN + (1 - 2 * MARGIN) * ((high / 2 - value / 2) / half);
    }

    long y(double value) {
        return Math.round(share(value) * HEIGHT);
    }

    /** Up to seven round values, or the ends if the range is too narrow for any. */
    List<Double> ticks() {
        double rough = high / 6 - low / 6;
        if (rough < Math.max(Math.abs(low), Math.abs(high)) * 1e-9 || rough < Double.MIN_NORMAL) {
            return DoubleStream.of(low, high).distinct().boxed().toList();
        }
        double unit = Math.pow(10, Math.floor(Math.log10(rough)));
        double step = unit
                * DoubleStream.of(1, 2, 5)
                        .filter(n -> n * unit >= rough)
                        .findFirst()
                        .orElse(10);
        List<Double> ticks = new ArrayList<>();
        for (long n = (long) Math.ceil(low / step); n * step <= high; n++) {
            ticks.add(n * step);
        }
        return ticks;
    }

    /** Without the noise of binary fractions, and with an exponent only where digits would not fit. */
    static String label(double value) {
        BigDecimal number = BigDecimal.valueOf(value).round(new MathContext(10)).stripTrailingZeros();
        String plain = number.toPlainString();
        return plain.length() <= 7 || plain.length() <= number.toString().length() ? plain : number.toString();
    }
}
