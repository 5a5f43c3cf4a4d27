package io.meerkat.model;

import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What is wrong with some input, and where. Parts of the place that are not known are empty or 0.
 *
 * @param field a path such as {@code pattern[0].where}
 * @param column counted from 1: within the field's text if there is a field, otherwise within the line
 */
public record Problem(String file, long line, String field, int column, String cause) {
    public static Problem of(String cause) {
        return new Problem("", 0, "", 0, cause);
    }

    public Problem inFile(String name) {
        return new Problem(name, line, field, column, cause);
    }

    public Problem atLine(long number) {
        return new Problem(file, number, field, column, cause);
    }

    public Problem atColumn(int number) {
        return new Problem(file, line, field, number, cause);
    }

    /** Puts the path of an enclosing value before the field. */
    public Problem under(String parent) {
        String dot = parent.isEmpty() || field.isEmpty() || field.startsWith("[") ? "" : ".";
        return new Problem(file, line, parent + dot + field, column, cause);
    }

    public BadInputException toException() {
        return new BadInputException(this);
    }

    /** For example {@code rules.yaml, line 7, pattern[0].where, column 12: expected a value}. */
    public String describe() {
        String place = Stream.of(file, line > 0 ? "line " + line : "", field, column > 0 ? "column " + column : "")
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining(", "));
        return place.isEmpty() ? cause : place + ": " + cause;
    }
}
