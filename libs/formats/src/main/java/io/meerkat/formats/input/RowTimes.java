package io.meerkat.formats.input;

import io.meerkat.formats.UnreadableException;
import io.meerkat.formats.text.Errors;
import io.meerkat.formats.time.TimeParser;
import io.meerkat.formats.time.WrittenTime;
import io.meerkat.model.BadInputException;
import io.meerkat.model.definition.InputDefinition.TimeFormat;
import io.meerkat.model.value.Values;
import org.jspecify.annotations.Nullable;

/** Reads the times of one file, and learns from them whether its dates put the day or the month first. */
final class RowTimes {
    private final TimeParser parser;
    private final @Nullable TimeFormat format;
    private boolean dayFirst;

    /** The date that showed the order, and its line. */
    private @Nullable String evidence;

    /** The last time is cached, because consecutive rows from different sensors often share it. */
    private String lastText = "";

    private @Nullable WrittenTime lastTime;

    RowTimes(@Nullable TimeFormat format, boolean unsetClocks) {
        this.parser = new TimeParser(format, unsetClocks);
        this.format = format;
    }

    /** A {@link WrittenTime} or a {@link AmbiguousValue}. */
    Object read(String text, long line) {
        WrittenTime time = text.equals(lastText) ? lastTime : parser.parse(text);
        lastText = text;
        lastTime = time;
        if (time == null) {
            throw new BadInputException("time", Errors.quote(text) + " is not a time" + advice(text));
        }
        if (!(time instanceof WrittenTime.Unordered date)) {
            return time;
        }
        if (date.dayFirst() == null || date.monthFirst() == null) {
            learn(date, line);
        }
        return new AmbiguousValue() {
            @Override
            public @Nullable Object resolved() {
                return evidence == null ? null : dayFirst ? date.dayFirst() : date.monthFirst();
            }

            @Override
            public BadInputException unresolvedError() {
                return new UnreadableException(
                        "time",
                        Errors.quote(text) + " could have the day or the month first, and no nearby row shows which; "
                                + "add 'timeFormat: day-first' or 'timeFormat: month-first' to the input");
            }
        };
    }

    private void learn(WrittenTime.Unordered date, long line) {
        boolean shown = date.dayFirst() != null;
        if (evidence == null) {
            dayFirst = shown;
            evidence = Errors.quote(date.text()) + " on line " + line;
        } else if (shown != dayFirst) {
            throw new UnreadableException(
                    "time",
                    Errors.quote(date.text()) + " has the " + (shown ? "day" : "month") + " first, but " + evidence
                            + " has not");
        }
    }

    private String advice(String text) {
        if (format != null) {
            return " that fits the timeFormat " + Errors.quote(format.text());
        }
        if (!Double.isNaN(Values.toNumber(text.replace(',', '.')))) {
            return "; if it counts from a start, set the input's timeFormat to epoch-seconds, epoch-millis or spreadsheet";
        }
        return " like 2026-01-05 10:00:00; for another spelling, set the input's timeFormat to a pattern like dd/MM/yy HH:mm";
    }
}
