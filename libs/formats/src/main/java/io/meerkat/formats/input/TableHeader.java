package io.meerkat.formats.input;

import io.meerkat.formats.BadRows;
import io.meerkat.formats.Limits;
import io.meerkat.formats.text.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds a table's header by the rows below it, for a file that has no input yet to name its columns.
 *
 * @param preamble the lines above it
 */
record TableHeader(List<String> titles, String preamble) {
    private static final int MAX_ROWS = 300;
    private static final Pattern TIME =
            Pattern.compile("\\d:\\d\\d:\\d\\d|^\\d{1,4}[-/. ]\\w{1,9}[-/. ]\\d|^\\d+:\\d\\d");

    private record Candidate(CsvRows.Row row, long rowsBelow) {
        long words() {
            return Arrays.stream(row.cells())
                    .filter(cell -> !cell.isEmpty())
                    .distinct()
                    .count();
        }

        boolean isComment() {
            return row.cells()[0].matches("#.+");
        }

        boolean namesATime() {
            return Arrays.stream(row.cells()).anyMatch(TimeGuess::isTimeTitle);
        }
    }

    static Optional<TableHeader> find(String head) {
        return Stream.of('\t', ';', ',', '|')
                .flatMap(delimiter -> candidates(head, delimiter).stream())
                .max(Comparator.comparingLong(Candidate::rowsBelow)
                        .thenComparing(Candidate::namesATime)
                        .thenComparing(candidate -> !candidate.isComment())
                        .thenComparingLong(Candidate::words))
                .map(best -> new TableHeader(
                        List.of(best.row().cells()),
                        head.lines().limit(best.row().line() - 1).collect(Collectors.joining("\n"))));
    }

    /** Whether the cell is a number or a time, which a header seldom has. */
    static boolean isData(String cell) {
        return CsvHeader.isFigures(cell) || TIME.matcher(cell).find();
    }

    /** Each row of words counts the rows of data that are as wide as it is, up to the next such table. */
    private static List<Candidate> candidates(String head, char delimiter) {
        CsvRows reader = new CsvRows(new Text(head), delimiter, 1, Limits.FILES, new BadRows(/* skipped= */ true));
        List<CsvRows.Row> rows = Stream.generate(reader::next)
                .limit(MAX_ROWS)
                .takeWhile(Objects::nonNull)
                .toList();
        List<Candidate> candidates = new ArrayList<>();
        for (int i = 0; i < rows.size(); i++) {
            int width = rows.get(i).cells().length;
            if (isTitles(rows.get(i))) {
                long below = rows.stream()
                        .skip(i + 1L)
                        .dropWhile(row -> !hasData(row))
                        .takeWhile(row -> !isTitles(row))
                        .filter(row ->
                                hasData(row) && row.cells().length > 1 && Math.abs(row.cells().length - width) <= 1)
                        .count();
                if (below > 0) {
                    candidates.add(new Candidate(rows.get(i), below));
                }
            }
        }
        return candidates;
    }

    private static boolean hasData(CsvRows.Row row) {
        return Arrays.stream(row.cells()).anyMatch(TableHeader::isData);
    }

    /** Channels may be titled by their numbers, but then the time has a title too. */
    private static boolean isTitles(CsvRows.Row row) {
        List<String> cells =
                Arrays.stream(row.cells()).filter(cell -> !cell.isEmpty()).toList();
        return cells.size() > 1
                && (!hasData(row)
                        || (cells.size() > 2
                                && TimeGuess.isTimeTitle(cells.get(0))
                                && cells.stream().noneMatch(TIME.asPredicate())));
    }
}
