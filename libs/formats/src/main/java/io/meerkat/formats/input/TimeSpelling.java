package io.meerkat.formats.input;

import io.meerkat.formats.time.TimeParser;
import io.meerkat.formats.time.WrittenTime;
import io.meerkat.model.Times;
import io.meerkat.model.definition.InputDefinition.TimeFormat;
import io.meerkat.model.event.Reading;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * One way to read a column of times.
 *
 * @param settings the {@code timeFormat} and {@code locale} that it needs
 * @param times one for each record, with a local time counted as if in UTC; null where the cell does not fit
 * @param isLocal whether the times need a zone
 */
record TimeSpelling(Map<String, Object> settings, List<@Nullable Long> times, boolean isLocal) {
    private static final long YEAR_1900 = Times.parse("1900-01-01T00:00:00Z");
    private static final long YEAR_2100 = Times.parse("2100-01-01T00:00:00Z");
    private static final Pattern WORD = Pattern.compile("\\p{L}{2}");
    private static final Pattern TWELVE_HOURS = Pattern.compile("(?i)\\d ?[ap]m");

    /** None of these has a day and a month that could change places. */
    private static final List<String> PATTERNS = List.of(
            "yyyyMMdd HHmm",
            "yyyyMMdd HHmmss",
            "yyyyMMdd_HHmmss",
            "yyyyMMdd-HHmmss",
            "yyyyMMdd:HHmm",
            "yyyy-MM-dd HHmm",
            "yyyy-MM-dd-HH-mm-ss",
            "yyyy-MM-dd_HH-mm-ss",
            "yyyy:MM:dd HH:mm:ss",
            "yyyy-M-d H:m",
            "yyyy-M-d H:m:s",
            "EEE MMM ppd HH:mm:ss yyyy");

    private static final List<String> LOCALES = List.of(
            "de", "fr", "es", "it", "pt", "nl", "pl", "cs", "sk", "hr", "hu", "ro", "sv", "da", "nb", "fi", "el", "tr",
            "ru", "uk", "zh", "ja", "ko");

    /** The different ways in which most of the cells are times, with the likeliest first. */
    static List<TimeSpelling> of(List<@Nullable String> cells) {
        List<String> first = cells.stream().filter(Objects::nonNull).limit(20).toList();
        List<TimeSpelling> found = ordered(cells, first, null);
        if (found.stream()
                .noneMatch(spelling -> spelling.count()
                        == cells.stream().filter(Objects::nonNull).count())) {
            if (cells.stream()
                    .anyMatch(cell -> cell != null && WORD.matcher(cell).find() && cell.contains(":"))) {
                LOCALES.forEach(locale -> found.addAll(ordered(cells, first, locale)));
            }
            PATTERNS.forEach(pattern -> read(cells, first, pattern, null).ifPresent(found::add));
        }
        long most = found.stream().mapToLong(TimeSpelling::count).max().orElse(0);
        Set<List<@Nullable Long>> seen = new HashSet<>();
        List<TimeSpelling> fitting = found.stream()
                .filter(spelling -> spelling.count() == most && seen.add(spelling.times()))
                // With the day and the month swapped, one day's step becomes a month's.
                .sorted(Comparator.comparingLong(TimeSpelling::span))
                .toList();
        // Few devices put a short year first, so that is not offered if it scatters the rows over years.
        return fitting.stream()
                .filter(spelling -> !spelling.settings().containsValue("year-first")
                        || spelling.span() == fitting.get(0).span())
                .toList();
    }

    static Optional<TimeSpelling> as(String format, List<@Nullable String> cells) {
        return read(cells, cells.stream().filter(Objects::nonNull).limit(20).toList(), format, null);
    }

    private static List<TimeSpelling> ordered(
            List<@Nullable String> cells, List<String> first, @Nullable String locale) {
        List<TimeSpelling> found = new ArrayList<>();
        read(cells, first, null, locale).ifPresent(found::add);
        if (found.isEmpty() || found.get(0).count() < cells.size()) {
            boolean american = first.stream().anyMatch(TWELVE_HOURS.asPredicate());
            for (String order : american
                    ? List.of("month-first", "day-first", "year-first")
                    : List.of("day-first", "month-first", "year-first")) {
                read(cells, first, order, locale).ifPresent(found::add);
            }
        }
        return found;
    }

    private static Optional<TimeSpelling> read(
            List<@Nullable String> cells, List<String> first, @Nullable String format, @Nullable String locale) {
        var parser = new TimeParser(
                format == null ? null : TimeFormat.parse(format),
                locale == null ? null : Locale.forLanguageTag(locale),
                /* unsetClocks= */ true);
        if (first.stream().allMatch(cell -> millis(parser.parse(cell)) == null)) {
            return Optional.empty();
        }
        List<@Nullable Long> times = new ArrayList<>();
        boolean isLocal = false;
        for (String cell : cells) {
            WrittenTime time = cell == null ? null : parser.parse(cell);
            isLocal |= time instanceof WrittenTime.Local;
            times.add(millis(time));
        }
        Map<String, Object> settings = new HashMap<>();
        if (format != null) {
            settings.put("timeFormat", format);
        }
        if (locale != null) {
            settings.put("locale", locale);
        }
        var spelling = new TimeSpelling(settings, times, isLocal);
        return spelling.count() * 2 > cells.stream().filter(Objects::nonNull).count()
                ? Optional.of(spelling)
                : Optional.empty();
    }

    /** A small number is an uptime or a year, and no count from 1970. */
    private static @Nullable Long millis(@Nullable WrittenTime time) {
        if (time instanceof WrittenTime.Local local && local.millis() >= YEAR_1900 && local.millis() < YEAR_2100) {
            return local.millis();
        }
        return time instanceof WrittenTime.Exact exact
                        && exact.millis() >= Reading.EARLIEST_TRUSTED
                        && exact.millis() < YEAR_2100
                ? Long.valueOf(exact.millis())
                : null;
    }

    LongStream present() {
        return times.stream().filter(Objects::nonNull).mapToLong(Long::longValue);
    }

    long count() {
        return present().count();
    }

    long distinct() {
        return present().distinct().count();
    }

    boolean isDateAlone() {
        return isLocal && present().allMatch(time -> time % Duration.ofDays(1).toMillis() == 0);
    }

    private long span() {
        LongSummaryStatistics range = present().summaryStatistics();
        return range.getMax() - range.getMin();
    }
}
