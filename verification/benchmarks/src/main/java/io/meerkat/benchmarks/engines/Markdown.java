package io.meerkat.benchmarks.engines;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Prints tables of figures. */
final class Markdown {
    private Markdown() {}

    static void head(String title, Stream<String> columns) {
        List<String> names = columns.toList();
        System.out.println();
        line(title, names.stream());
        System.out.println("|---|" + "---:|".repeat(names.size()));
    }

    static void line(String title, Stream<String> cells) {
        System.out.println(Stream.concat(Stream.of(title), cells).collect(joining(" | ", "| ", " |")));
    }

    /** To about three digits, which is more than two runs agree on. */
    static String figure(double number) {
        if (number >= 1e6) {
            return figure(number / 1e6) + " million";
        }
        double unit = Math.pow(10, Math.floor(Math.log10(number)) - 2);
        return number >= 100
                ? whole(Math.rint(number / unit) * unit)
                : String.format(Locale.ROOT, number >= 10 ? "%.1f" : "%.2f", number);
    }

    static String whole(double number) {
        return String.format(Locale.ROOT, "%,.0f", number);
    }
}
