package io.meerkat.formats.text;

import io.meerkat.formats.LimitExceededException;
import io.meerkat.formats.UnreadableException;
import io.meerkat.model.BadInputException;
import io.meerkat.model.Problem;
import io.meerkat.model.value.Values;
import java.util.Collection;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Adds locations to errors, and quotes users' text safely in their messages. */
public final class Errors {
    private static final int LONGEST_QUOTE = 60;
    private static final int LONGEST_LIST = 20;

    private Errors() {}

    /** Returns an error of the same class, whose problem has been changed by the function. */
    public static BadInputException moved(BadInputException error, UnaryOperator<Problem> move) {
        Problem problem = move.apply(error.problem());
        if (error instanceof UnreadableException) {
            return new UnreadableException(problem);
        }
        return error instanceof LimitExceededException exceeded
                ? new LimitExceededException(exceeded.limit(), problem)
                : problem.toException();
    }

    /** Gives the error a line, unless it has one. */
    public static BadInputException atLine(BadInputException error, long line) {
        return error.problem().line() > 0 ? error : moved(error, problem -> problem.atLine(line));
    }

    public static BadInputException atLine(long line, String cause) {
        return Problem.of(cause).atLine(line).toException();
    }

    /** The text in quotes, cut short and safe to print. */
    public static String quote(String text) {
        return "'" + printable(text.length() > LONGEST_QUOTE ? text.substring(0, LONGEST_QUOTE) + "..." : text) + "'";
    }

    public static String list(Collection<String> names) {
        String first = names.stream().limit(LONGEST_LIST).map(Errors::quote).collect(Collectors.joining(", "));
        return names.size() > LONGEST_LIST ? first + " and " + (names.size() - LONGEST_LIST) + " more" : first;
    }

    public static String describe(@Nullable Object value) {
        return value instanceof String text ? quote(text) : Values.describe(value);
    }

    /** Spells out control characters, which a terminal or a log would otherwise act on. */
    public static String printable(String text) {
        StringBuilder result = new StringBuilder();
        text.chars()
                .forEach(c -> result.append(
                        Character.isISOControl(c) ? String.format("\\u%04x", c) : String.valueOf((char) c)));
        return result.toString();
    }
}
