package io.meerkat.formats.input;

import io.meerkat.formats.text.Errors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the column that tells a sample's devices apart: its values repeat, and each has times that do not. */
final class SourceGuess {
    private static final String CONSTANT = "sensor-1";
    private static final String THING =
            "(?:source|sensor|device|dev|entity|mote|station|stations|probe|node|logger|meter|asset|thing|machine|"
                    + "gerat|fuhler|capteur|sonde|dispositivo|estacion)";
    private static final String LABEL = "(?:id|ids|name|label|eui|no|nr|number|code|sn|serial|mac|addr|address)";

    private static final Pattern DEVICE =
            Pattern.compile("(?:^| )" + THING + "(?: info| ids)?(?: ?" + LABEL + ")?$|^idelem$");
    private static final Pattern HARDWARE =
            Pattern.compile("(?:^| )(?:serial|sn|s n|mac|imei|eui)(?: ?" + LABEL + ")?$");
    private static final Pattern PLACE =
            Pattern.compile("(?:^| )(?:room|location|site|zone|tag|host|topic|channel|raum|standort)(?: ?" + LABEL
                    + ")?$|^(?:friendly )?name$");
    private static final Pattern ID = Pattern.compile("(?:^| )(?:id|codigo|code)$");
    private static final Pattern LABELLED = Pattern.compile(LABEL + "$|^idelem$");

    /** In a table with one value to a row, this says which quantity the value is. */
    private static final Pattern QUANTITY =
            Pattern.compile("^(?:field|metric|measurement|measure|parameter|variable|quantity|key)(?: name)?$");

    private static final Pattern NO_SOURCE = Pattern.compile(
            "gateway|application|tenant|profile|correlation|deduplication|time zone|\\b(?:message|msg|entry|row|record|event|reading|type|session|request|frame) id$|^(?:table|result)$");
    private static final Pattern STATE = Pattern.compile(
            "state|status|alarm|door|mode|dir\\b|direction|event|condition|weather|quality|flag|error|comment|note|message|payload|day");
    private static final Pattern STATE_WORD = Pattern.compile(
            "(?i)on|off|open|closed?|ok|yes|no|high|low|normal|alarm|-+|[NSEW]{1,3}|.*\\d:\\d\\d.*|-?[\\d.,]+ ?\\D{1,5}");

    /** A longer id that never repeats is that of a message. */
    private static final int LONGEST_NAME = 20;

    private final List<@Nullable Long> times;
    private final int rows;

    private SourceGuess(List<@Nullable Long> times) {
        this.times = times;
        this.rows = times.size();
    }

    /** How a column would divide the rows. */
    private record Division(SampleColumn column, int rank, long sources, long clashes) {}

    static boolean isSourceTitle(String title) {
        return rank(new SampleColumn(title, List.of())) > 0;
    }

    /** @param times one for each record, or null where it has none */
    static Choice of(List<SampleColumn> columns, List<@Nullable Long> times) {
        return new SourceGuess(times).choose(columns);
    }

    /** For a recording whose messages do not name their device. Levels that all topics share are left out. */
    static Choice ofTopics(List<String> topics) {
        List<List<String>> levels = topics.stream()
                .distinct()
                .map(topic -> List.of(topic.split("/", -1)))
                .toList();
        int depth = levels.get(0).size();
        int[] varying = IntStream.range(0, depth)
                .filter(i -> levels.stream()
                                .map(topic -> i < topic.size() ? topic.get(i) : "")
                                .distinct()
                                .count()
                        > 1)
                .toArray();
        if (varying.length == 1 && varying[0] < 2 && levels.stream().allMatch(topic -> topic.size() == depth)) {
            return Choice.certain(Map.of("source", "{topic[" + varying[0] + "]}"));
        }
        return new Choice(
                Map.of("source", "{topic}"),
                depth > 1 ? List.of(Map.of("source", "{topic[1]}")) : List.of(),
                List.of(
                        "each topic is taken as a source; if one level names the device, use that, and list the topics to read in topics"));
    }

    private static int rank(SampleColumn column) {
        if (column.isNamed(NO_SOURCE)) {
            return 0;
        }
        return column.isNamed(DEVICE) || column.path().equals("_key")
                ? 4
                : column.isNamed(HARDWARE) ? 3 : column.isNamed(PLACE) ? 2 : column.isNamed(ID) ? 1 : 0;
    }

    private Choice choose(List<SampleColumn> columns) {
        long clashes = clashes(List.of());
        List<Division> possible = columns.stream()
                .filter(column -> !column.isNamed(NO_SOURCE) && couldName(column))
                .map(column -> new Division(column, rank(column), column.distinct(), clashes(List.of(column))))
                .filter(division -> repeatsEnough(division, clashes))
                .toList();
        List<Division> named = possible.stream()
                .filter(division -> division.rank() > 0)
                .sorted(Comparator.comparing((Division division) -> division.rank() == 1 && division.sources() == rows)
                        .thenComparingLong(Division::clashes)
                        .thenComparing(division -> division.sources() == 1 || division.rank() == 1)
                        .thenComparingInt(division -> -division.rank())
                        .thenComparing(division -> division.column().path().endsWith("addr")
                                || division.column().isNamed(Pattern.compile("eui$"))))
                .toList();
        List<SampleColumn> chosen =
                new ArrayList<>(named.stream().limit(1).map(Division::column).toList());
        List<List<SampleColumn>> others = new ArrayList<>();
        List<String> doubts = new ArrayList<>();

        for (Division division : possible) {
            if (division.rank() == 0
                    && division.column().isNamed(QUANTITY)
                    && !division.column().isNumeric()
                    && divides(division.column(), chosen)) {
                chosen.add(division.column());
                doubts.add("the rows hold different quantities, so "
                        + Errors.quote(division.column().path())
                        + " is made part of the source; it could be the type instead");
            }
        }
        long left = clashes(chosen);
        possible.stream()
                .filter(division ->
                        left > 0 && division.sources() < rows && clashes(with(chosen, division.column())) * 10 <= left)
                .min(Comparator.comparing((Division division) -> -division.rank())
                        .thenComparing(division -> division.column().isNumeric())
                        .thenComparingLong(Division::sources))
                .ifPresent(division -> {
                    if (division.rank() == 0) {
                        others.add(List.copyOf(chosen));
                        doubts.add("rows with the same time differ in "
                                + Errors.quote(division.column().path())
                                + ", so that is taken to tell their sources apart");
                    }
                    chosen.add(division.column());
                });

        for (Division other : possible) {
            boolean plausible = other.rank() > 0 ? other.sources() < rows : mayBeNames(other.column());
            boolean outranks = !named.isEmpty()
                    && other.rank() > named.get(0).rank()
                    && other.clashes() <= named.get(0).clashes()
                    && other.sources() != named.get(0).sources();
            if (others.size() < 2
                    && !chosen.contains(other.column())
                    && ((plausible && divides(other.column(), chosen)) || outranks)) {
                others.add(outranks ? List.of(other.column()) : with(chosen, other.column()));
                doubts.add(Errors.quote(other.column().path()) + " could also tell the sources apart");
            }
        }
        if (chosen.size() == 1 && clashes == 0 && chosen.get(0).distinct() > 1 && isVaguelyTitled(chosen.get(0))) {
            others.add(List.of());
            doubts.add("the values of " + Errors.quote(chosen.get(0).path())
                    + " are taken as sources, though they could be readings or label the rows");
        }
        return new Choice(
                settings(chosen), others.stream().map(SourceGuess::settings).toList(), doubts);
    }

    private static Map<String, Object> settings(List<SampleColumn> columns) {
        return Map.of(
                "source",
                columns.isEmpty()
                        ? CONSTANT
                        : columns.stream().map(SampleColumn::placeholder).collect(Collectors.joining("/")));
    }

    private static List<SampleColumn> with(List<SampleColumn> columns, SampleColumn another) {
        return Stream.concat(columns.stream(), Stream.of(another)).toList();
    }

    private boolean couldName(SampleColumn column) {
        return column.present().count() * 2 > rows
                && !column.path().contains("}")
                && column.present()
                        .noneMatch(value -> value instanceof Boolean
                                || (value instanceof Double number && number != Math.rint(number)));
    }

    /** A row number never repeats. Nor do the devices of a short file, or of one moment, but their title says more. */
    private boolean repeatsEnough(Division division, long clashes) {
        SampleColumn column = division.column();
        if (division.sources() == 1 || division.sources() * 3 <= rows * 2L) {
            return true;
        }
        boolean oneMoment = clashes == rows - 1L;
        return (oneMoment && (division.rank() > 0 || !column.isNumeric()))
                || (division.rank() > 1 && (!column.isNumeric() || column.isNamed(LABELLED)))
                || (division.rank() == 1
                        && column.present()
                                .anyMatch(value -> value instanceof String text && text.length() <= LONGEST_NAME));
    }

    private boolean isVaguelyTitled(SampleColumn column) {
        return column.isNumeric()
                ? rank(column) == 1 || !column.isNamed(LABELLED)
                : rank(column) == 1 && column.distinct() == rows;
    }

    private static boolean mayBeNames(SampleColumn column) {
        return !column.isNumeric() && !column.isNamed(STATE) && !column.looksLike(STATE_WORD);
    }

    /** Whether the column varies within any of the sources that the others give. */
    private boolean divides(SampleColumn column, List<SampleColumn> others) {
        List<SampleColumn> both = with(others, column);
        int[] filled = IntStream.range(0, rows)
                .filter(row -> column.values().get(row) != null)
                .toArray();
        return Arrays.stream(filled).mapToObj(row -> key(both, row)).distinct().count()
                > Arrays.stream(filled)
                        .mapToObj(row -> key(others, row))
                        .distinct()
                        .count();
    }

    /** Counts the rows whose time their source has had before. A few do not count, since loggers repeat rows and clocks go back. */
    private long clashes(List<SampleColumn> columns) {
        Set<List<Object>> seen = new HashSet<>();
        long clashes = IntStream.range(0, rows)
                .filter(row -> {
                    Long time = times.get(row);
                    return time != null && !seen.add(List.of(time, key(columns, row)));
                })
                .count();
        return clashes * 50 < rows ? 0 : clashes;
    }

    private static List<@Nullable Object> key(List<SampleColumn> columns, int row) {
        return columns.stream()
                .<@Nullable Object>map(column -> column.values().get(row))
                .toList();
    }
}
