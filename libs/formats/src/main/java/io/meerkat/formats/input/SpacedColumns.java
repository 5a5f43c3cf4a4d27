package io.meerkat.formats.input;

import io.meerkat.formats.text.LineReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Splits the lines of a table whose columns are set apart by spaces. A cell may be blank or have a space in it, so where
 * counting a line's words does not give its cells, each word belongs to the title that it stands under.
 */
final class SpacedColumns {
    /** Some text of a line, and where it starts and ends. */
    private record Span(String text, int start, int end) {
        boolean overlaps(Span other) {
            return start < other.end && other.start < end;
        }
    }

    private static final Pattern WORD = Pattern.compile("\"[^\"]*+\"(?!\\S)|[^\\x00-\\x20]++");
    private static final Pattern PHRASE = Pattern.compile("\\S++(?: \\S++)*+");
    private static final Pattern WORD_OR_TIME =
            Pattern.compile("\\d++[-/.]\\d++[-/.]\\d++ ++\\d++:\\S++(?: [AaPp][Mm]?+(?!\\S))?|" + WORD.pattern());
    private static final Pattern SEVERAL_NUMBERS = Pattern.compile(
            "(?<!\\S)[-+]?[\\d.,]++ ++[-+]?[\\d.,]++(?!\\S)|[\\d/.-]{6}+ ++\\d++:\\S++ ++[-+]?\\d|^[\\d:/.-]++ ++[-+]?[\\d.,]++$");
    private static final Pattern RULE = Pattern.compile("[\\s+|]*+[-=_]{2}[-=_+|\\s]*+");

    private static final int LONGEST_CELL = 500;

    private final List<Span> titles;
    private final List<String> sample;

    /** Whether every line of the sample has a word for each title. */
    private final boolean counted;

    /** Whether the cells of the sample stand under their titles. */
    private final boolean aligned;

    private SpacedColumns(List<Span> titles, boolean padded, List<String> sample) {
        this.titles = titles;
        this.sample = sample;
        this.counted = sample.stream().allMatch(line -> spans(WORD, line).size() == titles.size());
        this.aligned = padded
                && sample.stream().filter(line -> byPosition(line) != null).count() * 2 > sample.size();
    }

    /** Returns the ways in which a header may be split, the likelier first: at every space, or only at wider gaps. */
    static List<SpacedColumns> under(String header, List<String> sample) {
        boolean padded = header.stripTrailing().contains("  ");
        var byWords = new SpacedColumns(spans(WORD, header), padded, sample);
        if (!padded) {
            return List.of(byWords);
        }
        var byPhrases = new SpacedColumns(spans(PHRASE, header), padded, sample);
        boolean eachWordHasCells = byWords.counted
                && sample.stream().allMatch(line -> Arrays.equals(byWords.byPosition(line), words(line)));
        return eachWordHasCells ? List.of(byWords, byPhrases) : List.of(byPhrases, byWords);
    }

    /** For a table without a header, in which every word is a cell. */
    static SpacedColumns untitled() {
        return new SpacedColumns(List.of(), false, List.of());
    }

    static String[] words(String line) {
        return texts(spans(WORD, line));
    }

    /** Whether a line is neither blank, nor a comment, nor a rule of dashes. */
    static boolean isRow(String line) {
        return LineReader.hasData(line) && !RULE.matcher(line).matches();
    }

    /** Returns the titles. One that is used twice is told apart by the word above it, as in a header of two lines. */
    List<String> titles(String lineAbove) {
        List<String> plain = List.of(texts(titles));
        String[] above = plain.stream().distinct().count() < plain.size() ? byPosition(lineAbove) : null;
        List<String> names = new ArrayList<>(plain);
        for (int i = 0; above != null && i < above.length; i++) {
            if (Collections.frequency(plain, plain.get(i)) > 1) {
                names.set(i, (above[i] + " " + plain.get(i)).strip());
            }
        }
        return names;
    }

    boolean isAligned() {
        return aligned;
    }

    /** How many lines of the sample have a cell for each title. */
    long fittingLines() {
        return sample.stream()
                .filter(line -> words(line).length > 1 && split(line).length == titles.size())
                .count();
    }

    /** Returns a line's cells, or its words if it does not fit the titles. */
    String[] split(String line) {
        String[] words = words(line);
        if (titles.isEmpty() || (counted && words.length == titles.size())) {
            return words;
        }
        String[] placed = aligned ? byPosition(line) : null;
        if (placed != null) {
            return placed;
        }
        for (Pattern cell : List.of(PHRASE, WORD_OR_TIME)) {
            String[] cells = texts(spans(cell, line));
            if (words.length > titles.size() && cells.length == titles.size() && areSingle(cells)) {
                return cells;
            }
        }
        return words;
    }

    /** Returns null unless it is clear which title each word stands under. */
    private String @Nullable [] byPosition(String line) {
        String[] cells = new String[titles.size()];
        Arrays.fill(cells, "");
        int column = 0;
        int previousEnd = -2;
        int previousColumn = -1;
        String waiting = "";
        for (Span word : spans(WORD, line)) {
            while (column < titles.size() && titles.get(column).end <= word.start) {
                column++;
            }
            boolean under = column < titles.size() && titles.get(column).overlaps(word);
            boolean adjoins = word.start == previousEnd + 1;
            if ((under && column + 1 < titles.size() && titles.get(column + 1).overlaps(word))
                    || (!adjoins && (!waiting.isEmpty() || (under && column == previousColumn)))) {
                return null;
            }
            if (under) {
                cells[column] = (cells[column] + waiting + " " + word.text).strip();
                waiting = "";
                previousColumn = column;
            } else if (adjoins && waiting.isEmpty() && previousColumn >= 0) {
                cells[previousColumn] += " " + word.text;
            } else {
                waiting += " " + word.text;
            }
            previousEnd = word.end;
            if (waiting.length() > LONGEST_CELL
                    || (previousColumn >= 0 && cells[previousColumn].length() > LONGEST_CELL)) {
                return null;
            }
        }
        return waiting.isEmpty() && areSingle(cells) ? cells : null;
    }

    private static boolean areSingle(String[] cells) {
        return Arrays.stream(cells)
                .noneMatch(cell -> cell.contains(" ")
                        && Character.isDigit(cell.charAt(cell.length() - 1))
                        && SEVERAL_NUMBERS.matcher(cell).find());
    }

    private static List<Span> spans(Pattern pattern, String line) {
        List<Span> spans = new ArrayList<>();
        for (Matcher found = pattern.matcher(line); found.find(); ) {
            String text = found.group();
            boolean quoted = text.length() > 1 && text.startsWith("\"") && text.endsWith("\"");
            spans.add(new Span(quoted ? text.substring(1, text.length() - 1) : text, found.start(), found.end()));
        }
        return spans;
    }

    private static String[] texts(List<Span> spans) {
        return spans.stream().map(Span::text).toArray(String[]::new);
    }
}
