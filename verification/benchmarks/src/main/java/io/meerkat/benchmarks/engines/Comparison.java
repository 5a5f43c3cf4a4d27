package io.meerkat.benchmarks.engines;

import static java.util.stream.Collectors.joining;

import io.meerkat.benchmarks.engines.Timings.Cell;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** {@code ./meerkat bench engines} and {@code scaling}: checks every result, then times, and prints Markdown. */
public final class Comparison {
    /** A machine's speed drifts, so the engines take turns, and their passes are pooled. */
    private static final int ROUNDS = Integer.getInteger("meerkat.bench.rounds", 3);

    /** The others are so far off that drift cannot change their places, and are measured once. */
    private static final List<String> RIVALS = List.of(Meerkat.NAME, "Esper");

    private record Row(String title, Variant checked, Variant timed) {}

    private record Pair(String title, Variant small, Variant large) {}

    private static final List<Row> ROWS = List.of(
            new Row("W1, traffic", Variant.W1, Variant.W1),
            new Row("W2, one rule", Variant.W2_ONE, Variant.W2_ONE_REPLAYED),
            new Row("W2, 1,000 rules", Variant.W2, Variant.W2_REPLAYED),
            new Row("W3, long trend", Variant.W3, Variant.W3),
            new Row("W4, silence", Variant.W4, Variant.W4));

    private static final List<Pair> PAIRS = List.of(
            new Pair("keys of W1, to 10,000", Variant.W1, Variant.W1_MORE_KEYS),
            new Pair("keys of W4, to 10,000", Variant.W4_FEWER_KEYS, Variant.W4),
            new Pair("events of W1, to 2 million", Variant.W1_TENTH, Variant.W1),
            new Pair("runs in W3's window, to 78,000", Variant.W3_TENTH, Variant.W3),
            new Pair("window of an average, to 3,000 values a key", Variant.AVERAGE, Variant.AVERAGE_LONGER));

    private final Timings timings = new Timings();

    /** The cells that gave the right result, and how many seconds that took. */
    private final Map<Cell, Double> checked = new LinkedHashMap<>();

    private Comparison() {}

    public static void main(String[] parts) {
        for (String part : parts) {
            switch (part) {
                case "engines" -> new Comparison().engines();
                case "scaling" -> new Comparison().scaling();
                default -> throw new IllegalArgumentException("there is no benchmark '" + part + "'");
            }
        }
        // A peer may have left a thread running.
        System.exit(0);
    }

    private void engines() {
        List<Contender<?>> all = Contender.all();
        for (Row row : ROWS) {
            all.forEach(each -> Stream.of(row.checked(), row.timed()).forEach(variant -> check(each, variant)));
        }
        measure(ROWS.stream()
                .flatMap(row -> all.stream().map(each -> cell(each, row.timed())))
                .toList());

        List<Contender<?>> others = all.subList(1, all.size());
        head(
                "Events a second",
                Stream.concat(
                        all.stream().map(Contender::name), others.stream().map(each -> "Meerkat / " + each.name())));
        for (Row row : ROWS) {
            double own = timings.eventsASecond(cell(all.get(0), row.timed()));
            Function<Contender<?>, Double> rate = each -> timings.eventsASecond(cell(each, row.timed()));
            line(
                    row.title(),
                    Stream.concat(
                            all.stream()
                                    .map(each -> figure(rate.apply(each))
                                            + (each.insteadOf(row.timed()) == row.timed() ? "" : " †")),
                            others.stream().map(each -> figure(own / rate.apply(each)))));
        }
        System.out.println("\n† On a shorter stream.");
        head("Bytes", all.stream().map(Contender::name));
        for (Row row : ROWS) {
            line(
                    "Allocated for an event of " + row.title(),
                    all.stream().map(each -> whole(timings.bytesAnEvent(cell(each, row.timed())))));
        }
        line(
                "Held for an open run of W3, with its event",
                all.stream()
                        .map(each -> each.insteadOf(Variant.W3) == Variant.W3 ? whole(Retained.perOpenRun(each)) : ""));
    }

    private void scaling() {
        var meerkat = new Meerkat();
        List<Variant> variants = PAIRS.stream()
                .flatMap(pair -> Stream.of(pair.small(), pair.large()))
                .distinct()
                .toList();
        variants.forEach(variant -> check(meerkat, variant));
        measure(variants.stream().map(variant -> cell(meerkat, variant)).toList());
        head("Ten times the", Stream.of("Cost of an event", "Heap held"));
        for (Pair pair : PAIRS) {
            double cost = timings.eventsASecond(cell(meerkat, pair.small()))
                    / timings.eventsASecond(cell(meerkat, pair.large()));
            double heap = Retained.halfWay(meerkat, pair.large()) / (double) Retained.halfWay(meerkat, pair.small());
            line(pair.title(), Stream.of(cost, heap).map(ratio -> "× " + figure(ratio)));
        }
    }

    private static Cell cell(Contender<?> contender, Variant variant) {
        return new Cell(contender.name(), contender.insteadOf(variant));
    }

    private void check(Contender<?> contender, Variant wanted) {
        checked.computeIfAbsent(cell(contender, wanted), cell -> {
            Passes<?> passes = Passes.of(contender, cell.variant().make());
            long start = System.nanoTime();
            Tally tally = passes.whole();
            double seconds = (System.nanoTime() - start) / 1e9;
            if (seconds > Timings.LONG_PASS_SECONDS && RIVALS.contains(contender.name())) {
                // The first pass may have been long only for loading and compiling, and must not cost an engine its
                // warm-up.
                start = System.nanoTime();
                passes.whole();
                seconds = (System.nanoTime() - start) / 1e9;
            }
            if (!tally.equals(cell.variant().result())) {
                throw new IllegalStateException(cell + " gave " + tally + " instead of "
                        + cell.variant().result());
            }
            System.err.println(cell.engine() + " on " + cell.variant() + " is right: " + tally);
            return seconds;
        });
    }

    private void measure(List<Cell> cells) {
        for (int round = 1; round <= ROUNDS; round++) {
            for (Cell cell : cells) {
                double seconds = checked.getOrDefault(cell, 1.0);
                if (round > 1 && (seconds > Timings.LONG_PASS_SECONDS || !RIVALS.contains(cell.engine()))) {
                    continue;
                }
                timings.measure(cell, seconds);
                System.err.println("Round " + round + ": " + cell.engine() + " on " + cell.variant() + ", "
                        + figure(timings.eventsASecond(cell)) + " events a second");
            }
        }
    }

    private static void head(String title, Stream<String> columns) {
        List<String> names = columns.toList();
        System.out.println();
        line(title, names.stream());
        System.out.println("|---|" + "---:|".repeat(names.size()));
    }

    private static void line(String title, Stream<String> cells) {
        System.out.println(Stream.concat(Stream.of(title), cells).collect(joining(" | ", "| ", " |")));
    }

    /** To about three digits, which is more than two runs agree on. */
    private static String figure(double number) {
        if (number >= 1e6) {
            return figure(number / 1e6) + " million";
        }
        double unit = Math.pow(10, Math.floor(Math.log10(number)) - 2);
        return number >= 100
                ? whole(Math.rint(number / unit) * unit)
                : String.format(Locale.ROOT, number >= 10 ? "%.1f" : "%.2f", number);
    }

    private static String whole(double number) {
        return String.format(Locale.ROOT, "%,.0f", number);
    }
}
