package io.meerkat.formats.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.meerkat.model.value.Json;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes lines of CSV, escaped so that a spreadsheet does not take any cell for a formula. */
public final class Csv {
    public static final String MEDIA_TYPE = "text/csv;charset=UTF-8";

    /** Without it, Excel reads UTF-8 as the system's own encoding. */
    public static final String BYTE_ORDER_MARK = "\uFEFF";

    private static final Pattern NUMBER = Pattern.compile("-?\\d++(?:\\.\\d++)?(?:[eE][-+]?\\d++)?");

    /** Where the decimal mark is a comma, a spreadsheet starts a new cell at each semicolon, even one within quotes. */
    private static final Pattern BEFORE_FORMULA = Pattern.compile("(?<=^|;)(?=[\\h\\v\"]*+[-+=@＝＋－＠])");

    private static final Pattern NEEDS_QUOTES = Pattern.compile("[,;\"\t\r\n]|^ | $");

    private Csv() {}

    /** A cell that spells a number stays one. */
    public static String line(List<String> cells) {
        return cells.stream()
                .map(cell -> NUMBER.matcher(cell).matches() ? cell : textCell(cell))
                .collect(Collectors.joining(","));
    }

    /** As {@link #line}, for values that say themselves whether they are text. A null gives an empty cell. */
    public static String lineOfValues(List<? extends @Nullable Object> values) {
        return values.stream()
                .map(value -> value == null
                        ? ""
                        : value instanceof String text ? textCell(text) : line(List.of(Json.write(value))))
                .collect(Collectors.joining(","));
    }

    /** Writes a whole file, and leaves the stream open. */
    public static void write(Stream<String> lines, OutputStream target) throws IOException {
        var out = new BufferedWriter(new OutputStreamWriter(target, UTF_8));
        out.write(BYTE_ORDER_MARK);
        for (Iterator<String> each = lines.iterator(); each.hasNext(); ) {
            out.append(each.next()).append("\r\n");
        }
        out.flush();
    }

    private static String textCell(String text) {
        String inert = BEFORE_FORMULA.matcher(text).replaceAll("'");
        return NEEDS_QUOTES.matcher(inert).find() ? '"' + inert.replace("\"", "\"\"") + '"' : inert;
    }
}
