package io.meerkat.formats.time;

import io.meerkat.model.definition.InputDefinition.Convention;
import io.meerkat.model.definition.InputDefinition.TimeFormat;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.TextStyle;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses a time by the input's pattern, which must fit the whole text. Without a pattern, it detects the format. */
public final class TimeParser {
    private static final Pattern NUMBER = Pattern.compile("-?\\d{1,20}(?:[.,]\\d{1,20})?(?:[eE]\\+?\\d{1,2})?");

    private static final String MONTH = "(?:0[1-9]|1[0-2])";
    private static final String DAY = "(?:0[1-9]|[12]\\d|3[01])";
    private static final String HOUR = "(?:[01]\\d|2[0-4])";

    /** From 20191101 to 20191101073000123. Counted from 1970, 2019110107 would lie in 2033, and 201911010730 in 1976. */
    private static final Pattern COMPACT =
            Pattern.compile("20\\d\\d" + MONTH + DAY + HOUR + "?|20\\d{10}|(?:19|20)\\d{12}(?:\\d{3})?");

    /** A date and time such as 2601051000 or 050120261000, in which only a pattern can tell the parts apart. */
    private static final Pattern COMPACT_UNORDERED = Pattern.compile("(?:(?:2[1-9]|3\\d)" + MONTH + DAY + "|(?:" + DAY
            + MONTH + "|" + MONTH + DAY + ")20\\d\\d)" + HOUR + "(?:[0-5]\\d){1,2}");

    /** As seconds this is in the year 5138 and as milliseconds in 1973, so the size of a number tells its unit. */
    private static final BigDecimal MAX_SECONDS = new BigDecimal("1e11");

    private static final BigDecimal MIN_SECONDS = new BigDecimal("1e8");
    private static final BigDecimal YEAR_10000 = BigDecimal.valueOf(253_402_300_800_000L);
    private static final long SPREADSHEET_START = LocalDate.of(1899, 12, 30).toEpochDay() * TimeScanner.DAY;

    private final @Nullable DateTimeFormatter pattern;
    private final @Nullable DateTimeFormatter localPattern;
    private final @Nullable Convention convention;
    private final @Nullable TimeWords words;
    private final boolean unsetClocks;

    /**
     * @param unsetClocks whether a small number is a device's seconds since it started. In a table it is more likely a
     *     row number or a spreadsheet's count of days, and is refused.
     */
    public TimeParser(@Nullable TimeFormat format, @Nullable Locale locale, boolean unsetClocks) {
        this.words = locale == null ? null : new TimeWords(locale);
        this.pattern = format == null ? null : format.pattern();
        this.localPattern = pattern == null || locale == null ? null : pattern.withLocale(locale);
        this.convention = format == null ? null : format.convention();
        this.unsetClocks = unsetClocks;
    }

    /** Null if the text is no time. */
    public @Nullable WrittenTime parse(String written) {
        return parse(written, 0);
    }

    /**
     * As {@link #parse(String)}. From 2033 on, seconds since 1970 can spell a date, so a number that lies within a year of
     * {@code expectedMillis} is taken for seconds.
     */
    public @Nullable WrittenTime parse(String written, long expectedMillis) {
        String text = written.strip();
        if (pattern != null) {
            WrittenTime time = byPattern(text, localPattern != null ? localPattern : pattern);
            if (time == null && words != null) {
                time = byPattern(words.translate(text, TextStyle.SHORT), pattern);
                return time != null ? time : byPattern(words.translate(text, TextStyle.FULL), pattern);
            }
            return time;
        }
        if (text.indexOf(':') < 0 && NUMBER.matcher(text).matches()) {
            return byNumber(text, expectedMillis);
        }
        return words == null
                ? scan(text)
                : words.plainForms(text)
                        .map(this::scan)
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElse(null);
    }

    private @Nullable WrittenTime scan(String text) {
        WrittenTime time = TimeScanner.scan(text, convention);
        if (time instanceof WrittenTime.Unordered either) {
            if (convention == Convention.DAY_FIRST) {
                return either.dayFirst();
            }
            return convention == Convention.MONTH_FIRST ? either.monthFirst() : either;
        }
        return time;
    }

    private static @Nullable WrittenTime byPattern(String text, DateTimeFormatter pattern) {
        try {
            TemporalAccessor read = pattern.parse(text);
            LocalTime clock = read.query(TemporalQueries.localTime());
            LocalDateTime local = LocalDate.from(read).atTime(clock == null ? LocalTime.MIDNIGHT : clock);
            if (local.getYear() < 1 || local.getYear() > 9999) {
                return null;
            }
            return read.query(TemporalQueries.zone()) == null
                    ? new WrittenTime.Local(local.toInstant(ZoneOffset.UTC).toEpochMilli())
                    : new WrittenTime.Exact(Instant.from(read).toEpochMilli());
        } catch (DateTimeException e) {
            return null;
        }
    }

    private @Nullable WrittenTime byNumber(String text, long expectedMillis) {
        BigDecimal number = new BigDecimal(text.replace(',', '.'));
        if (convention == Convention.SPREADSHEET) {
            // Spreadsheets print too few digits for the milliseconds to mean anything.
            BigDecimal seconds = number.multiply(BigDecimal.valueOf(86_400)).setScale(0, RoundingMode.HALF_UP);
            return seconds.abs().compareTo(MAX_SECONDS) < 0
                    ? new WrittenTime.Local(SPREADSHEET_START + seconds.longValue() * 1000)
                    : null;
        }
        if (convention == Convention.EPOCH_SECONDS || convention == Convention.EPOCH_MILLIS) {
            return exact(convention == Convention.EPOCH_SECONDS ? number.movePointRight(3) : number);
        }
        // Seconds and milliseconds between 2001 and 2033 look like this, and are spared the patterns below.
        boolean usualCount = (text.charAt(0) == '1' && (text.length() == 10 || text.length() == 13))
                || Math.abs(number.doubleValue() * 1000 - expectedMillis) < 365.0 * TimeScanner.DAY;
        if (!usualCount && COMPACT.matcher(text).matches()) {
            String clock = text.length() == 10 ? text.substring(8) + "00" : text.substring(8);
            String fraction = clock.length() > 6 ? clock.substring(0, 6) + "." + clock.substring(6) : clock;
            return TimeScanner.scan(text.substring(0, 8) + (clock.isEmpty() ? "" : "T" + fraction), null);
        }
        if (!usualCount && COMPACT_UNORDERED.matcher(text).matches()) {
            return null;
        }
        // A spreadsheet shows an epoch time as 1.57257E+12, which has lost hours.
        if (!unsetClocks && (number.compareTo(MIN_SECONDS) < 0 || number.scale() < 0)) {
            return null;
        }
        for (int step = 0; step < 3 && number.abs().compareTo(MAX_SECONDS) >= 0; step++) {
            number = number.movePointLeft(3);
        }
        return exact(number.movePointRight(3));
    }

    private static @Nullable WrittenTime exact(BigDecimal millis) {
        return millis.abs().compareTo(YEAR_10000) < 0 ? new WrittenTime.Exact(millis.longValue()) : null;
    }
}
