package io.meerkat.formats.input;

import io.meerkat.formats.Limits;
import io.meerkat.formats.text.Errors;
import io.meerkat.model.BadInputException;
import io.meerkat.model.Problem;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.Iterator;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;

/** The rows of a CSV text, each with the line on which it starts. Cells are trimmed, and blank rows passed over. */
final class CsvRows {
    /** The parser reads this far past the end of a row, at most. */
    private static final int READ_AHEAD = 32 << 10;

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Row(long line, String[] cells) {}

    private final CSVParser parser;
    private final Iterator<CSVRecord> records;
    private final long firstLine;
    private final Limits limits;
    private long readForRow;

    CsvRows(Reader text, char delimiter, long firstLine, Limits limits) {
        this.firstLine = firstLine;
        this.limits = limits;
        CSVFormat format = CSVFormat.RFC4180
                .builder()
                .setDelimiter(delimiter)
                .setIgnoreSurroundingSpaces(true)
                .get();
        try {
            this.parser = format.parse(new Metered(text));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        this.records = parser.iterator();
    }

    /** Null at the end. */
    @Nullable
    Row next() {
        while (true) {
            long line = firstLine + parser.getCurrentLineNumber();
            readForRow = 0;
            try {
                if (!records.hasNext()) {
                    return null;
                }
                String[] cells = records.next().values();
                long length = 0;
                for (int i = 0; i < cells.length; i++) {
                    cells[i] = trim(cells[i]);
                    length += cells[i].length();
                }
                if (length > limits.eventBytes()) {
                    throw limits.eventTooLarge();
                }
                if (length > 0) {
                    return new Row(line, cells);
                }
            } catch (BadInputException e) {
                throw Errors.atLine(e, line);
            } catch (UncheckedIOException e) {
                if (e.getCause() instanceof CSVException) {
                    throw Errors.atLine(
                            line,
                            "a quoted cell is never closed, or text follows its closing quote; a quote within a cell is written twice");
                }
                throw e;
            }
        }
    }

    /** Also takes off no-break spaces, the byte-order mark of an appended file and the end-of-file mark of DOS. */
    private static String trim(String cell) {
        int from = 0;
        int to = cell.length();
        while (from < to && isPadding(cell.charAt(from))) {
            from++;
        }
        while (from < to && isPadding(cell.charAt(to - 1))) {
            to--;
        }
        return cell.substring(from, to);
    }

    private static boolean isPadding(char c) {
        return c <= ' ' || (c >= 0xA0 && (Character.isSpaceChar(c) || c == 0xFEFF || c == 0x200B));
    }

    /** Stops a row that never ends before it fills the heap. */
    private final class Metered extends Reader {
        private final Reader text;

        Metered(Reader text) {
            this.text = text;
        }

        @Override
        public int read(char[] into, int offset, int length) throws IOException {
            if (readForRow > (long) limits.eventBytes() + READ_AHEAD) {
                throw Errors.moved(
                        limits.eventTooLarge(),
                        problem -> Problem.of(problem.cause() + "; is a quote in this row never closed?"));
            }
            int count = text.read(into, offset, length);
            readForRow += count;
            return count;
        }

        @Override
        public void close() throws IOException {
            text.close();
        }
    }
}
