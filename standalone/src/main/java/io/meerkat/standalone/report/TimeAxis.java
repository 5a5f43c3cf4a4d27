package io.meerkat.standalone.report;

import io.meerkat.model.Times;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.LongStream;

/** The time that the charts cover, divided into columns. */
record TimeAxis(long from, long to) {
    static final int COLUMNS = 600;

    private static final int MOST_TICKS = 8;
    private static final long MINUTE = 60_000;
    private static final long DAY = 1440 * MINUTE;
    private static final long[] STEP_SECONDS = {
        1, 2, 5, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200, 86_400, 172_800, 345_600,
        604_800, 1_209_600
    };

    static String format(long time) {
        return Times.format(time).replace("T", " ").replace("Z", "");
    }

    /** From 0 at the start to 1 at the end. A single moment lies in the middle. */
    double share(long time) {
        return from == to ? 0.5 : Math.max(0, Math.min(1, ((double) time - from) / ((double) to - from)));
    }

    int column(long time) {
        return Math.min(COLUMNS - 1, (int) (share(time) * COLUMNS));
    }

    /** Round times and their labels. */
    Map<Long, String> ticks() {
        long step = LongStream.of(STEP_SECONDS)
                .map(seconds -> seconds * 1000)
                .filter(millis -> (to - from) / millis < MOST_TICKS)
                .findFirst()
                .orElse(0);
        if (step == 0) {
            return months();
        }
        Map<Long, String> ticks = new LinkedHashMap<>();
        for (long time = -Math.floorDiv(-from, step) * step; time <= to; time += step) {
            ticks.put(time, label(time, time % DAY == 0 ? "d MMM" : step < MINUTE ? "HH:mm:ss" : "HH:mm"));
        }
        return ticks;
    }

    private Map<Long, String> months() {
        long needed = (to - from) / (30 * DAY) / MOST_TICKS + 1;
        long step = needed <= 3 ? needed : needed <= 6 ? 6 : (needed + 11) / 12 * 12;
        Map<Long, String> ticks = new LinkedHashMap<>();
        LocalDate month = LocalDate.ofEpochDay(Math.floorDiv(from, DAY)).withDayOfYear(1);
        for (; month.toEpochDay() * DAY <= to; month = month.plusMonths(step)) {
            long time = month.toEpochDay() * DAY;
            if (time >= from) {
                ticks.put(time, label(time, step < 12 ? "MMM yyyy" : "yyyy"));
            }
        }
        return ticks;
    }

    private static String label(long time, String pattern) {
        return DateTimeFormatter.ofPattern(pattern, Locale.US)
                .format(Instant.ofEpochMilli(time).atZone(ZoneOffset.UTC));
    }
}
