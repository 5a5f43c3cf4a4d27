package io.meerkat.connectors.http;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads the Retry-After header, in seconds or as a date. */
final class RetryAfter {
    private static final long LONGEST_SECONDS = Duration.ofDays(1).toSeconds();

    /** These are HTTP's date form, and the two obsolete ones that a recipient must still accept. */
    private static final List<DateTimeFormatter> DATES = List.of(
            DateTimeFormatter.RFC_1123_DATE_TIME,
            DateTimeFormatter.ofPattern("EEEE, dd-MMM-yy HH:mm:ss 'GMT'", Locale.US)
                    .withZone(ZoneOffset.UTC),
            DateTimeFormatter.ofPattern("EEE MMM ppd HH:mm:ss yyyy", Locale.US).withZone(ZoneOffset.UTC));

    private RetryAfter() {}

    /** Returns at most a day, and 0 for an unreadable header. A date is compared with the server's own clock. */
    static long millis(String header, @Nullable String dateHeader, Instant now) {
        String value = header.strip();
        double seconds;
        if (value.matches("[0-9]+")) {
            seconds = Double.parseDouble(value);
        } else {
            Instant sent =
                    Optional.ofNullable(dateHeader).flatMap(RetryAfter::date).orElse(now);
            seconds = date(value).orElse(sent).getEpochSecond() - (double) sent.getEpochSecond();
        }
        return 1000 * (long) Math.max(0, Math.min(seconds, (double) LONGEST_SECONDS));
    }

    private static Optional<Instant> date(String text) {
        for (DateTimeFormatter form : DATES) {
            try {
                return Optional.of(form.parse(text, Instant::from));
            } catch (DateTimeException e) {
                // It may be in the next form.
            }
        }
        return Optional.empty();
    }
}
