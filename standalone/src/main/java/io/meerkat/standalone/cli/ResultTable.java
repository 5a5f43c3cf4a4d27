package io.meerkat.standalone.cli;

import static java.util.Objects.requireNonNullElse;

import io.meerkat.formats.text.Csv;
import io.meerkat.formats.text.Errors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Prints results as aligned columns or as CSV. The first rows set the widths, so a table of any length needs little
 * memory.
 */
public final class ResultTable {
    private static final int MEASURED_ROWS = 500;

    /** A longer cell pushes its own row aside instead of widening every row. */
    private static final int WIDEST = 40;

    private static final Set<String> TIME_HEADINGS = Set.of("time", "raised", "until", "start", "end");

    private final Terminal terminal;
    private final boolean csv;
    private final int[] widths;

    /** The columns whose times people read on the site's clock. */
    private final BitSet timeColumns = new BitSet();

    private final List<List<String>> held = new ArrayList<>();
    private long rows = -1;
    private boolean begun;

    /** CSV has the headings as they are given, and a table for people has them in capitals. */
    public ResultTable(Terminal terminal, OutputFormat format, String... headings) {
        this.terminal = terminal;
        this.csv = format == OutputFormat.CSV;
        this.widths = new int[headings.length];
        for (int column = 0; column < headings.length; column++) {
            timeColumns.set(column, format == OutputFormat.TABLE && TIME_HEADINGS.contains(headings[column]));
        }
        add(Arrays.stream(headings)
                .map(heading -> csv ? heading : heading.toUpperCase(Locale.ROOT))
                .toArray(String[]::new));
    }

    /** Widens the first columns, for rows that are printed before later ones are known. */
    public void reserve(int... least) {
        for (int column = 0; column < least.length; column++) {
            widths[column] = Math.max(widths[column], least[column]);
        }
    }

    /** A null cell has no value, and prints as a dash, or in CSV as nothing. */
    public void add(@Nullable String... cells) {
        List<String> row = IntStream.range(0, cells.length)
                .mapToObj(column -> shown(cells[column], column))
                .map(cell -> Errors.printable(requireNonNullElse(cell, csv ? "" : "-")))
                .toList();
        held.add(row);
        if (++rows >= MEASURED_ROWS) {
            flush();
            return;
        }
        for (int column = 0; column < widths.length; column++) {
            widths[column] = Math.max(widths[column], Math.min(WIDEST, width(row.get(column))));
        }
    }

    /** Prints the buffered rows, after which more may be added. With no rows, only CSV prints its headings. */
    public void flush() {
        if (rows > 0 || csv) {
            for (List<String> row : held) {
                terminal.result(csv ? (begun ? "" : Csv.BYTE_ORDER_MARK) + Csv.line(row) : aligned(row));
                begun = true;
            }
            held.clear();
        }
    }

    private @Nullable String shown(@Nullable String cell, int column) {
        return cell != null && rows >= 0 && timeColumns.get(column) ? terminal.time(cell) : cell;
    }

    private String aligned(List<String> row) {
        var line = new StringBuilder();
        for (int column = 0; column < widths.length; column++) {
            String cell = row.get(column);
            line.append(cell).append(" ".repeat(Math.max(0, widths[column] - width(cell)) + 2));
        }
        return line.toString().stripTrailing();
    }

    private static int width(String cell) {
        return cell.codePointCount(0, cell.length());
    }
}
