package io.meerkat.formats.time;

import java.time.DayOfWeek;
import java.time.LocalTime;
import java.time.Month;
import java.time.format.DateTimeFormatter;
import java.time.format.TextStyle;
import java.time.temporal.TemporalAccessor;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Rewrites the words of one language in a time as English ones, which is all that the parsers know. */
final class TimeWords {
    private static final Pattern OPTIONAL = Pattern.compile("[.\\p{Z}]");
    private static final String GAP = "[.\\p{Z}]{0,2}";

    /** Words that only join the parts of a date, as in "5 de enero de 2026" and "5 января 2026 г.". */
    private static final Pattern FILLER = Pattern.compile("(?<= )(?:de|del|à|um|om|kl|klo|г|р|r)\\.?,?(?: |$)");

    private static final Pattern EAST_ASIAN_DATE = Pattern.compile("(\\d+)[年년] ?(\\d+)[月월] ?(\\d+)[日일] ?");
    private static final Pattern LEADING_HALF = Pattern.compile("(AM|PM) ?(\\d+:[\\d:]+)");

    private final Map<String, Month> months = new HashMap<>();
    private final Map<String, String> halves = new HashMap<>();
    private final Pattern word;
    private final Pattern weekday;
    private final Locale locale;

    TimeWords(Locale locale) {
        this.locale = locale;
        Map<String, Set<Month>> abbreviations = new HashMap<>();
        for (Month month : Month.values()) {
            names(month, "MMMM", "MMM", "LLLL", "LLL").forEach(name -> {
                months.put(name, month);
                abbreviations
                        .computeIfAbsent(name.substring(0, Math.min(3, name.length())), unused -> new HashSet<>())
                        .add(month);
            });
        }
        // Devices often cut a name to three letters, whatever the language's own abbreviation is.
        abbreviations.forEach((name, meant) -> {
            if (meant.size() == 1) {
                months.putIfAbsent(name, meant.iterator().next());
            }
        });
        names(LocalTime.of(9, 0), "a").forEach(name -> halves.put(name, "AM"));
        names(LocalTime.of(15, 0), "a").forEach(name -> halves.put(name, "PM"));
        word = anyOf("(?<!\\p{L})", Stream.concat(months.keySet().stream(), halves.keySet().stream()), "");
        weekday = anyOf("^", Arrays.stream(DayOfWeek.values()).flatMap(day -> names(day, "EEEE", "EEE")), ",? *");
    }

    /** The text with English names for its month and its half of the day, and nothing else changed. */
    String translate(String text, TextStyle style) {
        return word.matcher(text).replaceAll(found -> {
            String name = key(found.group());
            Month month = months.get(name);
            return month != null
                    ? month.getDisplayName(style, Locale.US)
                    : halves.getOrDefault(name, Matcher.quoteReplacement(found.group()));
        });
    }

    /** The forms in which {@link TimeScanner} may know the text. There are two, since the Spanish "mar" is a month and a weekday. */
    Stream<String> plainForms(String text) {
        return Stream.of(text, weekday.matcher(text).replaceFirst("")).map(form -> {
            String dated = EAST_ASIAN_DATE.matcher(form).replaceFirst("$1-$2-$3 ");
            // A name may have taken with it the dot that parted it from the year.
            String english = translate(dated, TextStyle.SHORT).replaceFirst("(?<=[A-Z][a-z]{2})(?=\\d)", " ");
            return LEADING_HALF
                    .matcher(FILLER.matcher(english).replaceAll(""))
                    .replaceFirst("$2 $1")
                    .strip();
        });
    }

    private Stream<String> names(TemporalAccessor value, String... patterns) {
        return Arrays.stream(patterns)
                .map(pattern -> key(DateTimeFormatter.ofPattern(pattern, locale).format(value)))
                .filter(name -> !name.isEmpty() && name.chars().noneMatch(Character::isDigit));
    }

    private String key(String name) {
        return OPTIONAL.matcher(name.toLowerCase(locale)).replaceAll("");
    }

    /** Systems differ in the dots and spaces of a word such as "p. m.", so those may stand anywhere in it. */
    private static Pattern anyOf(String before, Stream<String> names, String after) {
        String choices = names.distinct()
                .sorted(Comparator.comparingInt(String::length).reversed())
                .map(name -> name.codePoints()
                        .mapToObj(Character::toString)
                        .map(Pattern::quote)
                        .collect(Collectors.joining(GAP)))
                .collect(Collectors.joining("|"));
        return Pattern.compile("(?iu)" + before + "(?:" + choices + ")(?!\\p{L})\\.?" + after);
    }
}
