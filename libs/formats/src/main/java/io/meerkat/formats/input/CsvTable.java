package io.meerkat.formats.input;

import io.meerkat.formats.text.Errors;
import io.meerkat.formats.text.Text;
import io.meerkat.model.BadInputException;
import io.meerkat.model.definition.InputDefinition;
import io.meerkat.model.event.FieldPath;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one CSV text through an input. */
final class CsvTable {
    /** How many rows are looked at to tell whether the header leaves out a column of row numbers. */
    private static final int SAMPLE = 20;

    private final ReadingAssembler assembler;
    private final EnvelopeTemplates envelope;
    private final CsvHeader header;
    private final CsvColumns columns;
    private final CellParser values;
    private final boolean numbered;
    private final int width;

    /** A row may stop after the last column that has a name. */
    private final int leastWidth;

    private boolean started;

    private CsvTable(
            InputDefinition input,
            EnvelopeTemplates envelope,
            CsvHeader header,
            List<CsvRows.Row> sample,
            ReadingAssembler assembler) {
        this.assembler = assembler;
        this.envelope = envelope;
        this.header = header;
        this.numbered = hasRowNumbers(header, sample);
        List<String> titles = new ArrayList<>(header.cells());
        if (numbered) {
            titles.add(0, "");
            assembler.warn("the rows have one cell more than the header, so their first is read as a row number");
        }
        this.width = titles.size();
        this.leastWidth = IntStream.range(0, width)
                        .filter(i -> !titles.get(i).isEmpty())
                        .max()
                        .orElse(0)
                + 1;
        try {
            this.columns = new CsvColumns(input, envelope, titles, assembler::warn);
        } catch (BadInputException e) {
            throw Errors.atLine(e, header.line());
        }
        this.values = new CellParser(
                input,
                header.delimiter() == ';' ? CellParser.Thousands.LIKELY : CellParser.Thousands.POSSIBLE,
                columns::title);
    }

    static void read(Text text, DecodeJob job, ReadingAssembler assembler) {
        InputDefinition input = job.input();
        EnvelopeTemplates envelope = new EnvelopeTemplates(input, /* table= */ true).on(job.topic());
        CsvHeader header = CsvHeader.find(text, CsvColumns.wanted(input, envelope));
        if (header.found() == 0 && !text.head().substring(0, header.offset()).isBlank()) {
            assembler.warn(
                    "line " + header.line() + " was taken as the header, and the lines before it were passed over");
        }
        text.startAt(header.offset());
        CsvRows rows = new CsvRows(text, header.delimiter(), header.line(), job.limits(), job.badRows());
        rows.next();
        List<CsvRows.Row> sample = Stream.generate(rows::next)
                .limit(SAMPLE)
                .takeWhile(Objects::nonNull)
                .toList();
        CsvTable table = new CsvTable(input, envelope, header, sample, assembler);
        sample.forEach(table::add);
        for (CsvRows.Row row = rows.next(); row != null; row = rows.next()) {
            table.add(row);
        }
        table.values.warn("cells of column", assembler::warn);
    }

    /** R writes row numbers with no name above them. An unquoted decimal comma also adds a cell, and must not pass. */
    private static boolean hasRowNumbers(CsvHeader header, List<CsvRows.Row> sample) {
        int width = header.cells().size() + 1;
        List<String[]> wider = sample.stream()
                .map(CsvRows.Row::cells)
                .filter(cells -> cells.length == width)
                .toList();
        return wider.size() * 2 > sample.size()
                && wider.stream()
                        .anyMatch(cells -> !cells[width - 1].isEmpty()
                                || header.cells().get(width - 2).isEmpty())
                && wider.stream()
                                .map(cells -> cells[0])
                                .filter(first -> first.matches("\\d{1,8}"))
                                .distinct()
                                .count()
                        == wider.size()
                && (header.delimiter() != ','
                        || header.quoted()
                        || !wider.stream().allMatch(CsvTable::mayHoldDecimalComma));
    }

    private static boolean mayHoldDecimalComma(String[] cells) {
        return Arrays.stream(cells).noneMatch(cell -> cell.matches("-?\\d+\\.\\d+"))
                && IntStream.range(1, cells.length)
                        .anyMatch(i -> cells[i - 1].matches("-?\\d+") && cells[i].matches("\\d+"));
    }

    private void add(CsvRows.Row row) {
        if (isComment(row.cells()) || repeatsHeader(row.cells())) {
            return;
        }
        DraftReading draft;
        try {
            if (!started && isUnits(row.cells())) {
                assembler.warn(
                        "line " + row.line() + " has no time and no number, and was passed over as part of the header");
                return;
            }
            draft = draft(row.line(), fitted(row.cells()));
        } catch (BadInputException e) {
            assembler.refuse(Errors.atLine(e, row.line()));
            return;
        }
        started = true;
        assembler.add(draft);
    }

    private DraftReading draft(long line, String[] cells) {
        CsvColumns.Layout layout = columns.layout(cells);
        @Nullable Object[] fields = new Object[layout.columns().length];
        for (int i = 0; i < fields.length; i++) {
            int column = layout.columns()[i];
            fields[i] = values.read(cells[column], column, line);
        }
        EnvelopeTemplates.Row row = new EnvelopeTemplates.Row() {
            @Override
            public @Nullable String text(FieldPath path) {
                String cell = cells[columns.of(path)];
                return cell.isEmpty() ? null : cell;
            }

            @Override
            public String lacks(FieldPath path) {
                return "the column " + Errors.quote(columns.title(columns.of(path))) + " is empty";
            }
        };
        return envelope.draft(line, row, layout.names(), fields);
    }

    private String[] fitted(String[] cells) {
        if (cells.length == width) {
            return cells;
        }
        if (cells.length < leastWidth || Arrays.stream(cells).skip(width).anyMatch(cell -> !cell.isEmpty())) {
            String advice =
                    cells.length > width && header.delimiter() == ',' ? "; a cell that holds a comma needs quotes" : "";
            throw new BadInputException("expected " + width + " cells, as in the header on line " + header.line()
                    + ", found " + cells.length + advice);
        }
        String[] fitted = Arrays.copyOf(cells, width);
        Arrays.fill(fitted, Math.min(cells.length, width), width, "");
        return fitted;
    }

    private boolean isComment(String[] cells) {
        return cells[0].startsWith("#")
                && leastWidth > 1
                && Arrays.stream(cells).skip(1).allMatch(String::isEmpty);
    }

    /** The header comes again where files were joined, or where a logger restarted. */
    private boolean repeatsHeader(String[] cells) {
        return cells[0].equals(header.cells().get(0)) && Arrays.asList(cells).equals(header.cells());
    }

    private boolean isUnits(String[] cells) {
        return !envelope.timeFields().isEmpty()
                && Arrays.stream(cells).noneMatch(CsvHeader::isFigures)
                && envelope.timeFields().stream()
                        .mapToInt(columns::of)
                        .allMatch(column ->
                                column < cells.length && cells[column].chars().noneMatch(Character::isDigit));
    }
}
