package io.meerkat.formats.text;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.dhatim.fastexcel.reader.Cell;

/** Writes a workbook's cells as those of a tab-separated file. A formula gives the value that was saved with it. */
final class SheetCells {
    /** What a cell's format says that its number is. */
    private enum Meaning {
        NUMBER,
        DATE,
        TIME,
        PRECISE_TIME,
        DURATION
    }

    /** A spreadsheet shows 15 digits, and those after them are the noise of binary arithmetic. */
    private static final MathContext SHOWN = new MathContext(15);

    private static final int MAX_PLAIN_DIGITS = 30;
    private static final int DAYS_TO_YEAR_9999 = 2_950_000;
    private static final Pattern ELAPSED = Pattern.compile("\\[(?:h++|m++|s++)]");
    private static final Pattern DECORATION = Pattern.compile("\"[^\"]*+\"|\\[[^\\]\\[]*+]|[\\\\_*].|general");
    private static final Pattern LINE_END = Pattern.compile("\r\n?|\n");

    private final char decimalMark;
    private final Map<Integer, Meaning> meanings = new HashMap<>();

    SheetCells(char decimalMark) {
        this.decimalMark = decimalMark;
    }

    String write(Cell cell) {
        if (cell.getValue() instanceof BigDecimal number) {
            Integer format = cell.getDataFormatId();
            Meaning meaning =
                    format == null ? Meaning.NUMBER : meanings.computeIfAbsent(format, id -> meaning(id, cell));
            boolean isTime = meaning != Meaning.NUMBER
                    && number.signum() >= 0
                    && number.doubleValue() < (meaning == Meaning.DURATION ? 1 : DAYS_TO_YEAR_9999);
            return isTime ? time(cell, number, meaning) : number(number);
        }
        // With no line break in a cell, the lines that errors name are the sheet's rows.
        String text = LINE_END.matcher(cell.getText()).replaceAll(" ");
        return text.isEmpty() ? "" : '"' + text.replace("\"", "\"\"") + '"';
    }

    private String number(BigDecimal number) {
        if (Math.abs((long) number.scale()) > MAX_PLAIN_DIGITS) {
            return number.toString().replace('.', decimalMark);
        }
        BigDecimal shown = number.scale() <= 0 ? number : number.round(SHOWN).stripTrailingZeros();
        return shown.toPlainString().replace('.', decimalMark);
    }

    private static String time(Cell cell, BigDecimal days, Meaning meaning) {
        // Times that were filled down a column drift by milliseconds, which their format hides.
        LocalDateTime time = meaning == Meaning.PRECISE_TIME
                ? cell.asDate()
                : cell.asDate().plus(500, ChronoUnit.MILLIS).truncatedTo(ChronoUnit.SECONDS);
        String clock = DateTimeFormatter.ISO_LOCAL_TIME.format(time);
        if (days.compareTo(BigDecimal.ONE) < 0) {
            return clock;
        }
        boolean dateOnly = meaning == Meaning.DATE && time.toLocalTime().equals(LocalTime.MIDNIGHT);
        return time.toLocalDate() + (dateOnly ? "" : " " + clock);
    }

    private static Meaning meaning(int id, Cell cell) {
        String written = cell.getDataFormatString();
        if (written == null) {
            // These built-in formats are the dates and times of East Asian and Thai editions.
            boolean isDate = (id >= 27 && id <= 36) || (id >= 50 && id <= 58) || (id >= 71 && id <= 81);
            return isDate ? Meaning.DATE : Meaning.NUMBER;
        }
        String format = written.toLowerCase(Locale.ROOT);
        if (ELAPSED.matcher(format).find()) {
            return Meaning.DURATION;
        }
        String codes = DECORATION.matcher(format).replaceAll("");
        if (codes.contains("s.0")) {
            return Meaning.PRECISE_TIME;
        }
        if (codes.contains("0") || codes.contains("#")) {
            return Meaning.NUMBER;
        }
        if (codes.contains("h") || codes.contains("s")) {
            return Meaning.TIME;
        }
        return codes.contains("d") || codes.contains("m") || codes.contains("y") ? Meaning.DATE : Meaning.NUMBER;
    }
}
