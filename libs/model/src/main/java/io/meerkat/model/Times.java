package io.meerkat.model;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.util.Locale;

/** Times are milliseconds since 1970 inside Meerkat, and ISO 8601 in UTC outside. */
public final class Times {
    private static final DateTimeFormatter WITH_OFFSET = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
            .appendPattern("[XXX][XX][X]")
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    private Times() {}

    public static String format(long millis) {
        return Instant.ofEpochMilli(millis).toString();
    }

    /** Reads a time that states its offset. */
    public static long parse(String text) {
        try {
            return OffsetDateTime.parse(text.strip().replaceFirst(" ", "T"), WITH_OFFSET)
                    .toInstant()
                    .toEpochMilli();
        } catch (DateTimeException | ArithmeticException e) {
            throw new BadInputException("'" + text + "' is not a time; write it like 2026-01-05T10:00:00Z");
        }
    }
}
