package io.meerkat.engine.window;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;

/**
 * One summary as the manual defines it, worked out from all the events so far. Values are whole tenths, so that sums
 * are exact. It shares no code with the engine.
 *
 * @param ofCondition whether it summarises {@code v > 0.2} rather than {@code v}
 * @param millis the length of its window or its age limit, or 0 for {@code today} or no limit
 */
record NaiveSummary(String function, boolean ofCondition, boolean across, long millis, long midnight) {
    /** An event. One that {@code hasField} but no {@code tenths} has a null, and one without is a battery report. */
    record Sent(long time, String source, boolean hasField, Long tenths) {}

    String text() {
        String range = across
                ? "across source" + (millis == 0 ? "" : " within " + millis + "ms")
                : "over " + (millis == 0 ? "today" : millis + "ms");
        return function + "(" + (ofCondition ? "v > 0.2 " : "v ") + range + ")";
    }

    /** Returns NaN if it is unknown. */
    double at(long now, List<Sent> events) {
        List<Sent> readings = events.stream().filter(Sent::hasField).toList();
        long dayStart = now >= midnight ? midnight : 0;
        LongPredicate recent = time -> millis > 0 ? now - time < millis : across || time >= dayStart;
        if (across) {
            Map<String, Sent> newest = new LinkedHashMap<>();
            readings.forEach(each -> newest.put(each.source(), each));
            readings = List.copyOf(newest.values());
        }
        return switch (function) {
            case "duration", "integral", "timeAvg" -> held(readings, millis > 0 ? now - millis : dayStart, now);
            case "increase" -> increase(readings, recent);
            default ->
                ofSamples(readings.stream()
                        .filter(each -> each.tenths() != null && recent.test(each.time()))
                        .toList());
        };
    }

    private double held(List<Sent> readings, long from, long to) {
        long area = 0;
        long known = 0;
        Long last = null;
        for (int i = 0; i < readings.size(); i++) {
            long end = i + 1 < readings.size() ? readings.get(i + 1).time() : to;
            long length = Math.max(0, end - Math.max(from, readings.get(i).time()));
            last = readings.get(i).tenths();
            area += last == null ? 0 : length * (ofCondition ? (last > 2 ? 10 : 0) : last);
            known += last == null ? 0 : length;
        }
        if (!function.equals("timeAvg")) {
            return area / 10_000.0;
        }
        return known > 0 ? area / (10.0 * known) : last == null ? Double.NaN : last / 10.0;
    }

    private static double increase(List<Sent> readings, LongPredicate recent) {
        Map<String, Long> counters = new LinkedHashMap<>();
        long total = 0;
        for (Sent each : readings) {
            Long before = each.tenths() == null ? null : counters.put(each.source(), each.tenths());
            if (before != null && recent.test(each.time())) {
                boolean restarted = each.tenths() < before && 10 * each.tenths() <= 9 * before;
                total += Math.max(0, restarted ? each.tenths() : each.tenths() - before);
            }
        }
        return total / 10.0;
    }

    private double ofSamples(List<Sent> samples) {
        long[] values = samples.stream().mapToLong(Sent::tenths).toArray();
        long[] sorted = Arrays.stream(values).sorted().toArray();
        int n = values.length;
        long sum = Arrays.stream(values).sum();
        if (n == 0) {
            return List.of("count", "sum", "changes").contains(function) ? 0 : Double.NaN;
        }
        List<Long> distinctInTurn = new ArrayList<>();
        long squares = 0;
        for (long value : values) {
            squares += value * value;
            if (distinctInTurn.isEmpty() || distinctInTurn.get(distinctInTurn.size() - 1) != value) {
                distinctInTurn.add(value);
            }
        }
        return switch (function) {
            case "count" ->
                ofCondition
                        ? (double)
                                Arrays.stream(values).filter(value -> value > 2).count()
                        : n;
            case "sum" -> sum / 10.0;
            case "avg" -> sum / (10.0 * n);
            case "min" -> sorted[0] / 10.0;
            case "max" -> sorted[n - 1] / 10.0;
            case "median" -> (sorted[(n - 1) / 2] + sorted[n / 2]) / 20.0;
            case "stddev" -> Math.sqrt((double) (n * squares - sum * sum)) / (10.0 * n);
            case "changes" -> distinctInTurn.size() - 1;
            case "slope" -> slope(samples, sum);
            default -> throw new AssertionError(function);
        };
    }

    private static double slope(List<Sent> samples, long sum) {
        long times = 0;
        long squares = 0;
        long products = 0;
        for (Sent each : samples) {
            long time = each.time() - samples.get(0).time();
            times += time;
            squares += time * time;
            products += time * each.tenths();
        }
        long spread = samples.size() * squares - times * times;
        return spread == 0 ? Double.NaN : 100.0 * (samples.size() * products - times * sum) / spread;
    }
}
