package io.meerkat.standalone.cli;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Writes lines of CSV, escaped so that a spreadsheet does not take any cell for a formula. */
final class Csv {
    /** Without it, Excel reads UTF-8 as the system's own encoding. */
    static final String BYTE_ORDER_MARK = "\uFEFF";

    private static final Pattern NUMBER = Pattern.compile("-?\\d++(?:\\.\\d++)?(?:[eE][-+]?\\d++)?");

    /** Where the decimal mark is a comma, a spreadsheet starts a new cell at each semicolon, even one within quotes. */
    private static final Pattern BEFORE_FORMULA = Pattern.compile("(?<=^|;)(?=[\\h\"]*+[-+=@＝＋－＠])");

    private static final Pattern NEEDS_QUOTES = Pattern.compile("[,;\"]|^ | $");

    private Csv() {}

    /** The cells must have no line breaks or other controls. */
    static String line(List<String> cells) {
        return cells.stream().map(Csv::cell).collect(Collectors.joining(","));
    }

    private static String cell(String text) {
        if (NUMBER.matcher(text).matches()) {
            return text;
        }
        String inert = BEFORE_FORMULA.matcher(text).replaceAll("'");
        return NEEDS_QUOTES.matcher(inert).find() ? '"' + inert.replace("\"", "\"\"") + '"' : inert;
    }
}
