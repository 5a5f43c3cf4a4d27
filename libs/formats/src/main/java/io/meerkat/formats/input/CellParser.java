package io.meerkat.formats.input;

import io.meerkat.formats.UnreadableException;
import io.meerkat.formats.text.Errors;
import io.meerkat.formats.text.Text;
import io.meerkat.model.BadInputException;
import io.meerkat.model.definition.InputDefinition;
import io.meerkat.model.definition.InputDefinition.Decimal;
import io.meerkat.model.value.Node;
import io.meerkat.model.value.Values;
import java.text.Normalizer;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Parses the cells of one table, or the texts of one document, and infers their decimal mark from them. */
final class CellParser {

    private static final int LONGEST_WORD = "unavailable".length();
    private static final int LONGEST_NUMBER = 400;
    private static final char MINUS_SIGN = '\u2212';

    private static final Pattern WITH_POINT = notation("\\.", ",");
    private static final Pattern WITH_COMMA = notation(",", ".");
    private static final Pattern SIGNED_FRACTION = Pattern.compile("\\+\\d++[.,]\\d++(?:[eE][-+]?\\d++)?");
    /** Negative fractions as accountants write them. A whole number in brackets is more often a note. */
    private static final Pattern BOOKKEEPING = Pattern.compile("\\(\\d++[.,]\\d++\\)|\\d++[.,]\\d++-");

    private static final Pattern NOT_IN_LITERAL = Pattern.compile("[^-+\\d.eE]");
    private static final Pattern WITH_UNIT =
            Pattern.compile("[-(\\p{Sc}]?\\d++(?:[.,]\\d++)?(?: ?[%°\\p{Sc}]\\p{L}?| [\\p{L}/]{1,6}|[-)])");

    private static final class Column {
        @Nullable
        Decimal mark;

        /** The mark by which a cell that could be read either way was read. */
        @Nullable
        Decimal assumed;

        long numbers;
        long texts;
        long firstTextLine;
        String firstText = "";
    }

    /** How likely 1.234 is to mean 1234, where its own column does not show the decimal mark. */
    enum Thousands {
        /** It does unless other columns have a decimal point. This suits tables that are delimited by semicolons. */
        LIKELY,
        /** It does only if other columns have a decimal comma. */
        POSSIBLE,
        /** It never does. This suits text that programs write, such as XML. */
        UNLIKELY;

        static Thousands in(Text table, CsvHeader header) {
            return table.isSheet() ? UNLIKELY : header.delimiter() == ';' ? LIKELY : POSSIBLE;
        }
    }

    private final @Nullable Decimal stated;
    private final List<String> missing;
    private final Thousands thousands;
    private final IntFunction<String> titles;
    private Column[] columns = {};
    private boolean anyPoint;
    private boolean anyComma;

    CellParser(InputDefinition input, Thousands thousands, IntFunction<String> titles) {
        this.stated = input.decimal();
        this.missing = input.missing();
        this.thousands = thousands;
        this.titles = titles;
    }

    private Column column(int index) {
        if (index >= columns.length) {
            columns = Stream.concat(
                            Arrays.stream(columns), Stream.generate(Column::new).limit(index + 1))
                    .toArray(Column[]::new);
        }
        return columns[index];
    }

    boolean hasNumbers(int index) {
        return column(index).numbers > 0;
    }

    /** Only notes what the cell shows of the decimal mark. */
    void learn(String cell, int index) {
        if (!cell.isEmpty()) {
            Column column = column(index);
            column.assumed = null;
            number(cell, index);
            column.assumed = null;
        }
    }

    /** At most three groups of digits, so that an address such as 192.168.100.200 stays text. */
    private static Pattern notation(String mark, String grouping) {
        return Pattern.compile("-?(?:0|[1-9]\\d*|[1-9]\\d{0,2}(?:[" + grouping + "' \u00A0\u202F]\\d{3}){1,2})(?:"
                + mark + "\\d+)?(?:[eE][-+]?\\d{1,3})?");
    }

    /** Whether an empty cell or text says that the value is unknown. Otherwise the event lacks the field. */
    static boolean emptyIsNull(InputDefinition input) {
        return input.missing().contains("");
    }

    /** A plain value, or a {@link AmbiguousValue}. */
    @Nullable
    Object read(String cell, int index, long line) {
        if (cell.isEmpty()) {
            return null;
        }
        Column column = column(index);
        Object number = number(cell, index);
        if (number != null) {
            column.numbers++;
            return number;
        }
        return notNumber(cell, column, line);
    }

    private @Nullable Object notNumber(String cell, Column column, long line) {
        if (!missing.isEmpty() && missing.contains(cell)) {
            return null;
        }
        // No word ends in a digit, as most names of devices and most times do.
        if (cell.length() <= LONGEST_WORD && !isDigit(cell.charAt(cell.length() - 1))) {
            String word = cell.toLowerCase(Locale.ROOT);
            if (InputDefinition.MISSING_WORDS.contains(word)) {
                return null;
            }
            if (word.equals("true") || word.equals("false")) {
                return word.equals("true");
            }
        }
        // Rules read 007 and +5 as numbers too, so those are nothing to warn of.
        if (Double.isNaN(Values.toNumber(cell)) && column.texts++ == 0) {
            column.firstText = cell;
            column.firstTextLine = line;
        }
        return cell;
    }

    /** The noun says what is counted, such as "cells of column". */
    void warn(String noun, Consumer<String> warn) {
        for (int i = 0; i < columns.length; i++) {
            Column column = columns[i];
            if (column.texts > 0
                    && (column.numbers > 0
                            || WITH_UNIT.matcher(column.firstText).matches())) {
                warn.accept(noun + " " + Errors.quote(titles.apply(i))
                        + " that are not numbers were kept as text: " + column.texts + ", the first being "
                        + Errors.quote(column.firstText) + " on line " + column.firstTextLine);
            }
        }
    }

    private @Nullable Object number(String written, int index) {
        String cell = normalised(written);
        int start = cell.charAt(0) == '-' ? 1 : 0;
        int end = afterDigits(cell, start);
        if (end == start || (end > start + 1 && cell.charAt(start) == '0') || cell.length() > LONGEST_NUMBER) {
            return null;
        }
        if (end == cell.length()) {
            return Values.number(cell);
        }
        char next = cell.charAt(end);
        if (next == '-' || next == '/' || next == ':') {
            return null;
        }
        boolean simple =
                (next == '.' || next == ',') && end + 1 < cell.length() && afterDigits(cell, end + 1) == cell.length();
        if (simple && (cell.length() - end != 4 || end - start > 3 || cell.charAt(start) == '0')) {
            return certain(
                    next == '.' ? cell : cell.replace(',', '.'), next == '.' ? Decimal.POINT : Decimal.COMMA, index);
        }
        return simple ? ambiguous(cell, next, index) : grouped(cell, index);
    }

    /**
     * Normalises forms such as +1,5 and .5. A plus sign before a whole number stays, since it may be a telephone
     * number.
     */
    private static String normalised(String cell) {
        char first = cell.charAt(0);
        char last = cell.charAt(cell.length() - 1);
        if (isDigit(first) && isDigit(last)) {
            return cell;
        }
        if (last >= '０' && last <= '９') {
            return normalised(Normalizer.normalize(cell, Normalizer.Form.NFKC));
        }
        if ((last == ')' || last == '-') && BOOKKEEPING.matcher(cell).matches()) {
            return "-" + cell.substring(first == '(' ? 1 : 0, cell.length() - 1);
        }
        if (first == MINUS_SIGN || first == '－') {
            return normalised("-" + cell.substring(1));
        }
        if (first == '+' && SIGNED_FRACTION.matcher(cell).matches()) {
            return cell.substring(1);
        }
        int start = first == '-' ? 1 : 0;
        boolean bare = start < cell.length() && (cell.charAt(start) == '.' || cell.charAt(start) == ',');
        return bare ? cell.substring(0, start) + "0" + cell.substring(start) : cell;
    }

    private @Nullable Object grouped(String cell, int index) {
        // A time such as 05.01.2026 10:00 starts like a number, and is spared the patterns.
        if (cell.indexOf(':') >= 0) {
            return null;
        }
        boolean point = WITH_POINT.matcher(cell).matches();
        boolean comma = WITH_COMMA.matcher(cell).matches();
        if (point == comma) {
            return point ? Values.number(literal(cell, Decimal.POINT)) : null;
        }
        Decimal mark = point ? Decimal.POINT : Decimal.COMMA;
        return certain(literal(cell, mark), mark, index);
    }

    private @Nullable Object certain(String literal, Decimal mark, int index) {
        if (stated != null) {
            return stated == mark ? Values.number(literal) : null;
        }
        Column column = columns[index];
        if (column.assumed != null && column.assumed != mark) {
            throw new UnreadableException(
                    Errors.printable(titles.apply(index)),
                    "this cell has a decimal " + Node.spelling(mark) + ", but earlier ones were read with a "
                            + Node.spelling(column.assumed) + advice());
        }
        column.mark = column.mark == null ? mark : column.mark;
        anyPoint |= mark == Decimal.POINT;
        anyComma |= mark == Decimal.COMMA;
        return Values.number(literal);
    }

    /** For 1,234 and 1.234, in which the sign may mark a fraction or the thousands. */
    private Object ambiguous(String cell, char sign, int index) {
        Decimal mark = markOf(index);
        boolean fraction = thousands == Thousands.UNLIKELY
                ? stated == null && columns[index].mark == null
                : mark == null && thousands == Thousands.POSSIBLE;
        if (sign == '.' && fraction) {

            mark = Decimal.POINT;
        }
        if (mark != null) {
            columns[index].assumed = mark;
            return Values.number(
                    (sign == '.') == (mark == Decimal.POINT) ? cell.replace(',', '.') : literal(cell, mark));
        }
        return new AmbiguousValue() {
            @Override
            public @Nullable Object resolved() {
                Decimal shown = markOf(index);
                columns[index].assumed = shown;
                return shown == null ? null : Values.number(literal(cell, shown));
            }

            @Override
            public BadInputException unresolvedError() {
                return new UnreadableException(
                        Errors.printable(titles.apply(index)),
                        Errors.quote(cell) + " could be " + literal(cell, Decimal.POINT) + " or "
                                + literal(cell, Decimal.COMMA) + ", and no nearby row shows which" + advice());
            }
        };
    }

    private @Nullable Decimal markOf(int index) {
        if (stated != null || columns[index].mark != null) {
            return stated != null ? stated : columns[index].mark;
        }
        return anyPoint == anyComma ? null : anyPoint ? Decimal.POINT : Decimal.COMMA;
    }

    private static String advice() {
        return "; add 'decimal: point' or 'decimal: comma' to the input";
    }

    private static String literal(String cell, Decimal mark) {
        return NOT_IN_LITERAL
                .matcher(mark == Decimal.POINT ? cell : cell.replace(".", "").replace(',', '.'))
                .replaceAll("");
    }

    private static int afterDigits(String text, int from) {
        int at = from;
        while (at < text.length() && isDigit(text.charAt(at))) {
            at++;
        }
        return at;
    }

    private static boolean isDigit(char c) {
        return c >= '0' && c <= '9';
    }
}
