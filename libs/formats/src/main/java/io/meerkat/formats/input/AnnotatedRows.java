package io.meerkat.formats.input;

import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The rows of InfluxDB's annotated CSV, in which each table may have other columns, and defaults for its empty cells. */
final class AnnotatedRows implements Supplier<CsvRows.@Nullable Row> {
    private final Supplier<CsvRows.@Nullable Row> rows;
    private String[] defaults = {};
    private CsvRows.@Nullable Row nextHeader;

    /** The preamble is the text above the first header. */
    AnnotatedRows(String preamble, char delimiter, Supplier<CsvRows.@Nullable Row> rows) {
        this.rows = rows;
        preamble.lines()
                .map(line -> line.replace("\"", "").strip())
                .filter(line -> line.startsWith("#default"))
                .forEach(line -> defaults = line.split(" *" + Pattern.quote(String.valueOf(delimiter)) + " *", -1));
    }

    static boolean isHeader(List<String> cells) {
        return cells.size() > 2 && cells.subList(0, 3).equals(List.of("", "result", "table"));
    }

    /** Returns null at the end of each table. */
    @Override
    public CsvRows.@Nullable Row get() {
        for (CsvRows.Row row = nextHeader == null ? rows.get() : null; row != null; row = rows.get()) {
            String[] cells = row.cells();
            if (cells[0].startsWith("#")) {
                defaults = cells[0].equals("#default") ? cells : defaults;
            } else if (isHeader(List.of(cells))) {
                nextHeader = row;
                return null;
            } else {
                for (int i = 1; i < Math.min(cells.length, defaults.length); i++) {
                    cells[i] = cells[i].isEmpty() ? defaults[i] : cells[i];
                }
                return row;
            }
        }
        return null;
    }

    /** Moves on to the next table and returns its header, or null if there is none. */
    CsvRows.@Nullable Row nextTable() {
        CsvRows.Row header = nextHeader;
        nextHeader = null;
        return header;
    }
}
