package io.meerkat.formats.time;

import io.meerkat.model.definition.InputDefinition.Convention;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;
import org.jspecify.annotations.Nullable;

/** Reads a calendar date with an optional time of day and offset. One pass and no exceptions, as it runs for each row. */
final class TimeScanner {
    static final long DAY = 86_400_000;

    private static final int NONE = Integer.MIN_VALUE;

    private final String text;
    private final @Nullable Convention order;
    private int at;
    private int digits;
    private long timeOfDay;
    private int offsetMinutes = NONE;

    private TimeScanner(String text, @Nullable Convention order) {
        this.text = text;
        this.order = order;
    }

    /**
     * Null if the text is no time.
     *
     * @param order if it says where the year is, that may have two digits
     */
    static @Nullable WrittenTime scan(String text, @Nullable Convention order) {
        return new TimeScanner(text, order).date();
    }

    private @Nullable WrittenTime date() {
        if (Character.isLetter(peek())) {
            if (named(DayOfWeek.values()) > 0) {
                separator();
            }
            int month = named(Month.values());
            if (month > 0) {
                separator();
                int day = number(2);
                return separator() ? whole(lastYear(), month, day) : null;
            }
        }
        int first = number(8);
        int firstDigits = digits;
        if (firstDigits == 8) {
            return whole(first / 10_000, first / 100 % 100, first % 100);
        }
        if (!separator()) {
            return null;
        }
        int month = named(Month.values());
        int second = month > 0 ? month : number(2);
        if (!separator()) {
            return null;
        }
        if (firstDigits == 4) {
            return whole(first, second, number(2));
        }
        if (order == Convention.YEAR_FIRST) {
            return firstDigits == 2 ? whole(2000 + first, second, number(2)) : null;
        }
        int year = lastYear();
        if (month > 0 || first == second) {
            return whole(year, second, first);
        }
        WrittenTime dayFirst = whole(year, second, first);
        WrittenTime monthFirst = whole(year, first, second);
        return dayFirst == null && monthFirst == null ? null : new WrittenTime.Unordered(text, dayFirst, monthFirst);
    }

    private int lastYear() {
        int year = number(4);
        boolean comesLast = order == Convention.DAY_FIRST || order == Convention.MONTH_FIRST;
        return digits == 4 ? year : digits == 2 && comesLast ? 2000 + year : NONE;
    }

    /** Joins the date with what follows it, and leaves the position where it was. */
    private @Nullable WrittenTime whole(int year, int month, int day) {
        int start = at;
        boolean readable = at == text.length() || (clock() && offset() && at == text.length());
        at = start;
        if (!readable
                || year < 1
                || month < 1
                || month > 12
                || day < 1
                || day > Month.of(month).length(Year.isLeap(year))) {
            return null;
        }
        long local = LocalDate.of(year, month, day).toEpochDay() * DAY + timeOfDay;
        return offsetMinutes == NONE
                ? new WrittenTime.Local(local)
                : new WrittenTime.Exact(local - offsetMinutes * 60_000L);
    }

    private boolean clock() {
        boolean basic = take('T') || take('t');
        if (!basic && !take('_') && !separator()) {
            return false;
        }
        int hour = number(2);
        basic &= isDigit(peek());
        // With only one dot, as in 10.30, the number could be a fraction of an hour.
        char mark = peek() == '.' && text.startsWith(".", at + 3) ? '.' : ':';
        if (!basic && !take(mark)) {
            return false;
        }
        int minute = twoDigits();
        boolean hasSeconds = basic ? isDigit(peek()) : take(mark);
        int second = hasSeconds ? twoDigits() : 0;
        int millis = hasSeconds && (take('.') || take(',')) ? fraction() : 0;
        spaces();
        boolean morning = halfOfDay("a");
        if (morning || halfOfDay("p")) {
            hour = hour < 1 || hour > 12 ? NONE : hour % 12 + (morning ? 0 : 12);
        }
        timeOfDay = ((hour * 60L + minute) * 60 + second) * 1000 + millis;
        // 24:00 ends a day, and a leap second is the next one's start.
        return hour >= 0
                && minute >= 0
                && minute < 60
                && second >= 0
                && second <= 60
                && millis >= 0
                && timeOfDay <= DAY;
    }

    /** Takes "pm", "p.m.", "p. m." or a last "p". */
    private boolean halfOfDay(String letter) {
        int start = at;
        if (!word(letter)) {
            return false;
        }
        take('.');
        spaces();
        if (word("m") || at == text.length()) {
            take('.');
            return true;
        }
        at = start;
        return false;
    }

    private int fraction() {
        int millis = number(3);
        int scale = digits == 1 ? 100 : digits == 2 ? 10 : 1;
        while (isDigit(peek())) {
            at++;
        }
        return millis == NONE ? NONE : millis * scale;
    }

    private boolean offset() {
        spaces();
        if (word("z") || word("utc") || word("gmt")) {
            offsetMinutes = 0;
        }
        int sign = take('+') ? 1 : take('-') ? -1 : 0;
        if (sign == 0) {
            return true;
        }
        int hours = number(2);
        int minutes = take(':') || isDigit(peek()) ? twoDigits() : 0;
        offsetMinutes = sign * (hours * 60 + minutes);
        // Java and Go name the zone after the offset, which says all that is needed.
        if ((peek() == '[' && text.endsWith("]"))
                || (peek() == ' ' && text.substring(at).matches(" [A-Z]{3,5}"))) {
            at = text.length();
        }
        return hours >= 0 && hours <= 18 && minutes >= 0 && minutes < 60;
    }

    /** The number, from 1, of the constant whose English name or first three letters come next; otherwise 0. */
    private int named(Enum<?>[] constants) {
        if (Character.isLetter(peek())) {
            for (int i = 0; i < constants.length; i++) {
                if (word(constants[i].name()) || word(constants[i].name().substring(0, 3))) {
                    return i + 1;
                }
            }
        }
        return 0;
    }

    private boolean separator() {
        int start = at;
        if (peek() == '-' || peek() == '/' || peek() == '.' || peek() == ',') {
            at++;
        }
        spaces();
        return at > start;
    }

    private void spaces() {
        while (peek() != 0 && Character.isSpaceChar(peek())) {
            at++;
        }
    }

    private int twoDigits() {
        int number = number(2);
        return digits == 2 ? number : NONE;
    }

    private int number(int mostDigits) {
        int number = 0;
        for (digits = 0; digits < mostDigits && isDigit(peek()); digits++) {
            number = number * 10 + text.charAt(at++) - '0';
        }
        return digits == 0 ? NONE : number;
    }

    private boolean word(String word) {
        boolean found = at < text.length() && text.regionMatches(true, at, word, 0, word.length());
        at += found ? word.length() : 0;
        return found;
    }

    private boolean take(char c) {
        boolean found = peek() == c;
        at += found ? 1 : 0;
        return found;
    }

    private char peek() {
        return at < text.length() ? text.charAt(at) : 0;
    }

    private static boolean isDigit(char c) {
        return c >= '0' && c <= '9';
    }
}
