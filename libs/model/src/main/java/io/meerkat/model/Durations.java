package io.meerkat.model;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and writes durations such as {@code 500ms}, {@code 1h30m} and {@code PT20M}. */
public final class Durations {
    /** Far longer than any rule needs, and short enough that adding it to a time cannot overflow. */
    private static final Duration LONGEST = Duration.ofDays(36_500);

    private static final Pattern PART = Pattern.compile("(\\d{1,15}(?:\\.\\d{1,9})?)(ms|s|m|h|d)");
    private static final List<String> UNITS = List.of("d", "h", "m", "s", "ms");
    private static final long[] MILLIS = {86_400_000, 3_600_000, 60_000, 1_000, 1};

    private Durations() {}

    public static Duration parse(String text) {
        String spelling = text.strip();
        BigDecimal millis = spelling.regionMatches(true, 0, "P", 0, 1) ? iso(spelling) : parts(spelling);
        if (millis.compareTo(BigDecimal.valueOf(LONGEST.toMillis())) > 0) {
            throw new BadInputException("'" + text + "' is longer than " + format(LONGEST.toMillis()));
        }
        if (millis.signum() < 0 || millis.stripTrailingZeros().scale() > 0) {
            throw new BadInputException("'" + text + "' must be a whole number of milliseconds, 0 or more");
        }
        return Duration.ofMillis(millis.longValue());
    }

    public static String format(long millis) {
        if (millis == 0) {
            return "0s";
        }
        StringBuilder text = new StringBuilder(millis < 0 ? "-" : "");
        long rest = Math.abs(millis);
        for (int i = 0; i < MILLIS.length; i++) {
            if (rest >= MILLIS[i]) {
                text.append(rest / MILLIS[i]).append(UNITS.get(i));
                rest %= MILLIS[i];
            }
        }
        return text.toString();
    }

    private static BigDecimal iso(String text) {
        try {
            Duration duration = Duration.parse(text);
            return BigDecimal.valueOf(duration.toSeconds(), -3).add(BigDecimal.valueOf(duration.toNanosPart(), 6));
        } catch (DateTimeParseException e) {
            throw unreadable(text);
        }
    }

    private static BigDecimal parts(String text) {
        Matcher part = PART.matcher(text);
        BigDecimal millis = BigDecimal.ZERO;
        int at = 0;
        do {
            if (!part.region(at, text.length()).lookingAt()) {
                throw unreadable(text);
            }
            BigDecimal unit = BigDecimal.valueOf(MILLIS[UNITS.indexOf(part.group(2))]);
            millis = millis.add(new BigDecimal(part.group(1)).multiply(unit));
            at = part.end();
        } while (at < text.length());
        return millis;
    }

    private static BadInputException unreadable(String text) {
        return new BadInputException(
                "'" + text + "' is not a duration; write it like 500ms, 90s, 20m, 6h, 3d, 1h30m or PT20M");
    }
}
