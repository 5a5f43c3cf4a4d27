package io.meerkat.standalone.cli;

import java.util.ArrayList;
import java.util.List;

/** Aligned columns of results. The first rows set the widths, so a table of any length needs little memory. */
public final class Table {
    private static final int MEASURED_ROWS = 500;

    /** A longer cell pushes its own row aside instead of widening every row. */
    private static final int WIDEST = 40;

    private final Terminal terminal;
    private final int[] widths;
    private final List<List<String>> held = new ArrayList<>();
    private long rows = -1;

    public Table(Terminal terminal, String... headings) {
        this.terminal = terminal;
        this.widths = new int[headings.length];
        add(headings);
    }

    public void add(String... cells) {
        List<String> row = List.of(cells).stream().map(Terminal::printable).toList();
        held.add(row);
        if (++rows >= MEASURED_ROWS) {
            finish();
            return;
        }
        for (int column = 0; column < widths.length; column++) {
            widths[column] = Math.max(widths[column], Math.min(WIDEST, width(row.get(column))));
        }
    }

    /** Prints what is still held. A table without rows has no headings either. */
    public void finish() {
        if (rows > 0) {
            held.forEach(this::print);
            held.clear();
        }
    }

    private void print(List<String> row) {
        var line = new StringBuilder();
        for (int column = 0; column < widths.length; column++) {
            String cell = row.get(column);
            line.append(cell).append(" ".repeat(Math.max(0, widths[column] - width(cell)) + 2));
        }
        terminal.result(line.toString().stripTrailing());
    }

    private static int width(String cell) {
        return cell.codePointCount(0, cell.length());
    }
}
