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
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses a time with the input's {@code timeFormat} if that fits, and otherwise detects its format. */
public final class TimeParser {
    private static final Pattern NUMBER = Pattern.compile("-?\\d{1,20}(?:[.,]\\d{1,20})?(?:[eE]\\+?\\d{1,2})?");

    /** 20191101073000 or 201911010730. As milliseconds these would lie in 2609 and 1976. */
    private static final Pattern COMPACT = Pattern.compile("20\\d{10}(?:\\d\\d)?");

    /** As seconds this is in the year 5138 and as milliseconds in 1973, so the size of a number tells its unit. */
    private static final BigDecimal MAX_SECONDS = new BigDecimal("1e11");

    private static final BigDecimal MIN_SECONDS = new BigDecimal("1e8");
    private static final BigDecimal YEAR_10000 = BigDecimal.valueOf(253_402_300_800_000L);
    private static final long SPREADSHEET_START = LocalDate.of(1899, 12, 30).toEpochDay() * TimeScanner.DAY;

    private final @Nullable TimeFormat format;
    private final @Nullable Convention convention;
    private final boolean unsetClocks;

    /**
     * @param unsetClocks whether a small number is a device's seconds since it started. In a table it is more likely a
     *     row number or a spreadsheet's count of days, and is refused.
     */
    public TimeParser(@Nullable TimeFormat format, boolean unsetClocks) {
        this.format = format;
        this.convention = format == null ? null : format.convention();
        this.unsetClocks = unsetClocks;
    }

    /** Null if the text is no time. */
    public @Nullable WrittenTime parse(String written) {
        String text = written.strip();
        DateTimeFormatter pattern = format == null ? null : format.pattern();
        WrittenTime time = pattern == null ? null : byPattern(text, pattern);
        if (time != null) {
            return time;
        }
        if (text.indexOf(':') < 0 && NUMBER.matcher(text).matches()) {
            return byNumber(text);
        }
        time = TimeScanner.scan(text, convention == Convention.DAY_FIRST || convention == Convention.MONTH_FIRST);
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

    private @Nullable WrittenTime byNumber(String text) {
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
        if (COMPACT.matcher(text).matches()) {
            return TimeScanner.scan(text.substring(0, 8) + "T" + text.substring(8), false);
        }
        // A spreadsheet shows an epoch time as 1.57257E+12, which has lost hours.
        if (!unsetClocks && (number.compareTo(MIN_SECONDS) < 0 || number.scale() < 0)) {
            return text.startsWith("20") ? TimeScanner.scan(text, false) : null;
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
