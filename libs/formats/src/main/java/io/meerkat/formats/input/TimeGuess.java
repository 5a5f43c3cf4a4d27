package io.meerkat.formats.input;

import io.meerkat.formats.text.Errors;
import io.meerkat.model.Times;
import io.meerkat.model.template.Template;
import io.meerkat.model.value.Values;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The columns that give a sample's times, judged by their cells.
 *
 * @param times one for each record, or null where it has none
 */
record TimeGuess(Choice choice, List<SampleColumn> columns, List<@Nullable Long> times) {
    private static final Pattern TIME = Pattern.compile(
            "time|date|fecha|datum|zeit|tijd|horodat|epoch|unix|\\b(?:ts|t|dt|tst|at|utc|when|hora|heure|ora|data|changed|updated|seen|created)\\b");
    private static final Pattern NO_TIME = Pattern.compile(
            "(?:up|run|air|on|life|travel) ?time|elapsed|duration|zone|offset|format|interval|timeout|^data\\b.|^millis$");

    /** Times of something other than the reading. */
    private static final Pattern INCIDENTAL = Pattern.compile(
            "boot|install|calibrat|expir|export|generated|sunrise|sunset|total start|\\b(?:min|max|tmn|tmx|since|next|stop)\\b");

    /** When a reading reached a server, which is second best to when it was taken. */
    private static final Pattern ARRIVAL =
            Pattern.compile("receiv|insert|upload|ingest|server|publish|created|updated");

    private static final Pattern ZONE = Pattern.compile("\\b(?:time ?zone|tz|utc offset|gmt offset)\\b");
    private static final Pattern DATED = Pattern.compile("(?=.{6,60}$).*\\d.*\\d.*\\d.*");
    private static final Pattern CLOCK = Pattern.compile("\\D{0,4}\\d\\d?(?::\\d\\d|\\.\\d\\d\\.)[^/]{0,24}");
    private static final Pattern CLOCK_ALONE = Pattern.compile("\\d\\d?:[\\d:.]+\\D*");
    private static final Pattern WITH_CLOCK = Pattern.compile(".*:.*");
    private static final Pattern HALF_OF_DAY = Pattern.compile("(?i)[ap]\\.?m\\.?");
    private static final Pattern OFFSET = Pattern.compile("(?:UTC|GMT)?[-+]\\d\\d:\\d\\d|UTC|GMT|Z");
    private static final Pattern HOURLY_DIGITS = Pattern.compile("19\\d{8}");
    private static final Pattern SPREADSHEET_DAYS = Pattern.compile("[45]\\d{4}(?:\\.\\d+)?");
    private static final List<Pattern> PARTS = Stream.of(
                    "year|yyyy|yr|jahr|ano",
                    "month|mo|mm|monat|mes",
                    "day|dd|dy|tag|dia",
                    "hour|hh|hr|stunde|hora",
                    "minute|min|mn|mi|minuto",
                    "second|sec|ss")
            .map(names -> Pattern.compile("^(?:" + names + ")(?: utc)?$"))
            .toList();

    /** More columns of one kind than this are not combined. */
    private static final int MAX_COMBINED = 4;

    private static final long MINUTE = 60_000;

    private record Candidate(String template, List<SampleColumn> columns, List<TimeSpelling> spellings) {
        TimeSpelling best() {
            return spellings.get(0);
        }

        boolean isNamed(Pattern name) {
            return columns.stream().anyMatch(column -> column.isNamed(name));
        }

        boolean isTitled() {
            return columns.stream().anyMatch(column -> isTimeTitle(column.path()));
        }

        /** A meter's total may be as large as a count of seconds. */
        boolean isBareNumber() {
            return columns.size() == 1 && columns.get(0).isNumeric() && !isTitled();
        }

        String titles() {
            return columns.stream().map(SampleColumn::path).collect(Collectors.joining(" "));
        }

        boolean isAnchored() {
            return !best().isLocal() || !ZoneGuess.of(titles(), "").settings().isEmpty();
        }

        Map<String, Object> settings(TimeSpelling spelling, String zoneNotes) {
            Map<String, Object> settings = new HashMap<>(spelling.settings());
            settings.put("time", template);
            settings.putAll(zone(zoneNotes).settings());
            return settings;
        }

        Choice zone(String zoneNotes) {
            return best().isLocal() ? ZoneGuess.of(titles(), zoneNotes) : Choice.NONE;
        }
    }

    static boolean isTimeTitle(String title) {
        String words = SampleColumn.words(title);
        return TIME.matcher(words).find() && !NO_TIME.matcher(words).find() && !title.equals("data");
    }

    /** @param sparse whether many records may lack the time, as messages of a recording do */
    static TimeGuess of(List<SampleColumn> columns, int rows, String preamble, boolean sparse) {
        List<Candidate> found = candidates(columns).stream()
                .filter(candidate -> sparse || candidate.best().count() * 2 > rows)
                .filter(candidate ->
                        !candidate.isBareNumber() || candidate.best().distinct() > 1)
                .filter(candidate -> candidate.best().distinct() > 1 || !candidate.isNamed(INCIDENTAL))
                .toList();
        long most = found.stream()
                .mapToLong(candidate -> candidate.best().distinct())
                .max()
                .orElse(0);
        List<Candidate> ranked = found.stream()
                .sorted(Comparator.comparing(Candidate::isBareNumber)
                        .thenComparing(candidate -> candidate.best().isDateAlone())
                        .thenComparing(candidate -> candidate.isNamed(INCIDENTAL))
                        .thenComparing(candidate -> candidate.best().distinct() == 1 && most > 1)
                        .thenComparing(candidate -> -candidate.best().count())
                        .thenComparing(candidate -> candidate.isNamed(ARRIVAL) && !candidate.isAnchored())
                        .thenComparing(candidate -> candidate.best().distinct() * 10 < most)
                        .thenComparing(candidate -> candidate.isNamed(ARRIVAL))
                        .thenComparing(candidate -> !candidate.isAnchored())
                        .thenComparing(candidate -> -candidate.columns().size()))
                .toList();
        if (ranked.isEmpty()) {
            return untimed(rows, "no column holds a date with a time of day");
        }
        String zoneNotes = preamble
                + columns.stream()
                        .filter(column -> column.isNamed(ZONE))
                        .map(column -> "\ntime zone: "
                                + Values.display(column.present().findFirst().orElse("")))
                        .collect(Collectors.joining());
        return chosen(ranked, zoneNotes);
    }

    static TimeGuess untimed(int rows, String cause) {
        return new TimeGuess(
                new Choice(
                        Map.of("interval", "1m"),
                        List.of(),
                        List.of(
                                cause
                                        + ", so the rows are placed a minute apart; set interval to their real distance, or time to their time")),
                List.of(),
                Collections.nCopies(rows, null));
    }

    /** Whether the rows have dates without a time of day. */
    boolean isDateAlone() {
        return !columns.isEmpty()
                && new TimeSpelling(Map.of(), times, true).isDateAlone()
                && !columns.get(0).looksLike(WITH_CLOCK)
                && columns.size() == 1;
    }

    private static TimeGuess chosen(List<Candidate> ranked, String zoneNotes) {
        Candidate best = ranked.get(0);
        String quoted = Errors.quote(best.template());
        List<Map<String, Object>> others = new ArrayList<>();
        List<String> doubts = new ArrayList<>(best.zone(zoneNotes).doubts());
        if (best.spellings().size() > 1) {
            best.spellings().stream().skip(1).forEach(spelling -> others.add(best.settings(spelling, zoneNotes)));
            doubts.add("the dates in " + quoted + " can be read in more than one way, and the first could be "
                    + best.spellings().stream()
                            .map(spelling ->
                                    Times.format(spelling.present().findFirst().orElseThrow())
                                                    .substring(0, 10) + " ("
                                            + spelling.settings().values().stream()
                                                    .map(String::valueOf)
                                                    .sorted()
                                                    .collect(Collectors.joining(", "))
                                            + ")")
                            .collect(Collectors.joining(" or ")));
        }
        if (best.isBareNumber() || best.best().settings().containsValue("spreadsheet")) {
            doubts.add("the numbers in " + quoted + " are taken as times, from "
                    + Times.format(best.best().present().findFirst().orElseThrow())
                    + " on, though they could be something else");
        }
        if (best.best().isDateAlone()
                && (best.best().distinct() > 1 || !best.columns().get(0).looksLike(WITH_CLOCK))) {
            doubts.add(quoted + " has no time of day, so each row is placed at midnight");
        }
        ranked.stream().skip(1).filter(other -> isRival(other, best)).limit(2).forEach(other -> {
            others.add(other.settings(other.best(), zoneNotes));
            doubts.add("the time could be " + quoted + " or " + Errors.quote(other.template()) + ", which differ");
        });
        return new TimeGuess(
                new Choice(best.settings(best.best(), zoneNotes), others, doubts),
                best.columns(),
                best.best().times());
    }

    /** Another column is no rival if it has the same moments, to the minute, or has them in a local time. */
    private static boolean isRival(Candidate other, Candidate best) {
        if (other.isBareNumber()
                || other.isNamed(INCIDENTAL)
                || other.best().isDateAlone()
                || (other.best().distinct() == 1 && best.best().distinct() > 1)
                || best.columns().containsAll(other.columns())) {
            return false;
        }
        boolean shifted = best.isAnchored() && other.best().isLocal();
        for (int row = 0; row < best.best().times().size(); row++) {
            Long one = best.best().times().get(row);
            Long another = other.best().times().get(row);
            long apart = one == null || another == null ? 0 : Math.abs(one - another);
            if (apart >= MINUTE
                    && !(shifted && apart <= 14 * 60 * MINUTE && (apart + MINUTE) % (15 * MINUTE) < 2 * MINUTE)) {
                return true;
            }
        }
        return false;
    }

    private static List<Candidate> candidates(List<SampleColumn> all) {
        List<SampleColumn> columns = all.stream()
                .filter(column -> !column.isNamed(NO_TIME) || !column.isNumeric())
                .toList();
        List<Candidate> found = new ArrayList<>();
        columns.forEach(column -> single(column).ifPresent(found::add));
        List<SampleColumn> dates = found.stream()
                .filter(candidate -> candidate.best().isDateAlone())
                .map(candidate -> candidate.columns().get(0))
                .limit(MAX_COMBINED)
                .toList();
        List<SampleColumn> parts = PARTS.stream()
                .<@Nullable SampleColumn>map(name -> columns.stream()
                        .filter(column -> column.isNamed(name))
                        .findFirst()
                        .orElse(null))
                .toList();
        for (SampleColumn date : dates) {
            int at = columns.indexOf(date);
            // Where there are several dates, each belongs with the time of day next to it.
            columns.stream()
                    .filter(column -> !dates.contains(column)
                            && (column.looksLike(CLOCK)
                                    || (isTimeTitle(column.path()) && column.looksLike(Pattern.compile("\\d{4,6}")))))
                    .sorted(Comparator.comparingInt(column -> Math.abs(2 * (columns.indexOf(column) - at) - 1)))
                    .limit(dates.size() == 1 ? MAX_COMBINED : 1)
                    .forEach(clock ->
                            joined(List.of(date, clock), List.of("", " ", "")).ifPresent(found::add));
            SampleColumn hour = parts.get(3);
            if (hour != null && parts.get(4) == null) {
                joined(List.of(date, hour), List.of("", " ", ":00")).ifPresent(found::add);
            } else if (hour != null) {
                joined(List.of(date, hour, parts.get(4)), List.of("", " ", ":", ""))
                        .ifPresent(found::add);
            }
        }
        List<SampleColumn> given = parts.stream().takeWhile(Objects::nonNull).toList();
        if (given.size() >= 3) {
            List<String> marks =
                    new ArrayList<>(List.of("", "-", "-", " ", ":", ":").subList(0, given.size()));
            marks.add(given.size() == 4 ? ":00" : "");
            joined(given, marks).ifPresent(found::add);
        }
        found.replaceAll(candidate -> extended(extended(candidate, columns, HALF_OF_DAY), all, OFFSET));
        return found;
    }

    private static Optional<Candidate> single(SampleColumn column) {
        Optional<TimeSpelling> stated = Optional.empty();
        if (column.looksLike(HOURLY_DIGITS)) {
            stated = TimeSpelling.as("yyyyMMddHH", column.texts())
                    .filter(spelling -> spelling.count() == column.present().count());
        } else if (column.looksLike(SPREADSHEET_DAYS) && isTimeTitle(column.path())) {
            stated = TimeSpelling.as("spreadsheet", column.texts());
        }
        return stated.map(spelling -> new Candidate(column.placeholder(), List.of(column), List.of(spelling)))
                .or(() -> column.looksLike(DATED) && !column.looksLike(CLOCK_ALONE)
                        ? joined(List.of(column), List.of("", ""))
                        : Optional.empty());
    }

    /** Adds a column that holds AM and PM, or the offset, to a local time that lacks it. */
    private static Candidate extended(Candidate time, List<SampleColumn> columns, Pattern cells) {
        return columns.stream()
                .filter(column -> time.best().isLocal() && !time.isAnchored() && column.looksLike(cells))
                .findFirst()
                .flatMap(column -> {
                    List<SampleColumn> used = Stream.concat(time.columns().stream(), Stream.of(column))
                            .toList();
                    return rendered(time.template() + " " + column.placeholder(), used);
                })
                .filter(longer -> longer.best().count() >= time.best().count())
                .orElse(time);
    }

    /** @param marks the text before each column, and after the last */
    private static Optional<Candidate> joined(List<SampleColumn> columns, List<String> marks) {
        return rendered(
                IntStream.range(0, columns.size())
                                .mapToObj(i -> marks.get(i) + columns.get(i).placeholder())
                                .collect(Collectors.joining())
                        + marks.get(columns.size()),
                columns);
    }

    private static Optional<Candidate> rendered(String text, List<SampleColumn> columns) {
        if (columns.stream().anyMatch(column -> column.path().contains("}"))) {
            return Optional.empty();
        }
        Template template = Template.parse(text);
        List<@Nullable String> cells = new ArrayList<>();
        for (int i = 0; i < columns.get(0).values().size(); i++) {
            int row = i;
            Iterator<SampleColumn> next = columns.iterator();
            boolean whole = columns.stream().allMatch(column -> column.values().get(row) != null);
            cells.add(
                    whole
                            ? template.render(unused ->
                                    Values.display(next.next().values().get(row)))
                            : null);
        }
        List<TimeSpelling> spellings = TimeSpelling.of(cells);
        return spellings.isEmpty() ? Optional.empty() : Optional.of(new Candidate(text, columns, spellings));
    }
}
