package io.meerkat.model.definition;

import io.meerkat.model.value.Node;
import java.time.DayOfWeek;
import java.time.LocalDateTime;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Some hours of some weekdays, in local time. The start is included and the end is not. A period that ends before it
 * starts crosses midnight, and belongs to the day on which it starts.
 */
public record Period(Set<DayOfWeek> days, int fromMinute, int toMinute) {
    private static final int MINUTES_A_DAY = 24 * 60;
    private static final Pattern CLOCK = Pattern.compile("([01]?\\d|2[0-3]):([0-5]\\d)|(24):(00)");

    public static final Period ALWAYS = new Period(Set.of(DayOfWeek.values()), 0, MINUTES_A_DAY);

    static Period read(Node node) {
        Set<DayOfWeek> days = node.get("days").orElse(ALWAYS.days, list -> Set.copyOf(list.items(Period::day)));
        if (days.isEmpty()) {
            throw node.get("days").error("name at least one day, or leave it out for all");
        }
        int from = node.get("from").orElse(0, Period::minute);
        int to = node.get("to").orElse(MINUTES_A_DAY, Period::minute);
        if (from == MINUTES_A_DAY) {
            throw node.get("from").error("a day starts at 00:00");
        }
        if (from == to) {
            throw node.get("to").error("equals from; leave both out for the whole day");
        }
        return new Period(days, from, to);
    }

    public boolean contains(LocalDateTime time) {
        return contains(time.getDayOfWeek(), time.getHour() * 60 + time.getMinute());
    }

    private boolean contains(DayOfWeek day, int minute) {
        if (fromMinute < toMinute) {
            return days.contains(day) && minute >= fromMinute && minute < toMinute;
        }
        return minute >= fromMinute ? days.contains(day) : minute < toMinute && days.contains(day.minus(1));
    }

    private static DayOfWeek day(Node node) {
        String text = node.text().toUpperCase(Locale.ROOT);
        return Stream.of(DayOfWeek.values())
                .filter(day -> text.length() >= 3 && day.name().startsWith(text))
                .findFirst()
                .orElseThrow(() -> node.error("'" + node.text() + "' is not one of mon, tue, wed, thu, fri, sat, sun"));
    }

    private static int minute(Node node) {
        Matcher clock = CLOCK.matcher(node.text());
        if (!clock.matches()) {
            throw node.error("'" + node.text() + "' is not a time of day from \"00:00\" to \"24:00\"");
        }
        return clock.group(3) != null
                ? MINUTES_A_DAY
                : Integer.parseInt(clock.group(1)) * 60 + Integer.parseInt(clock.group(2));
    }
}
