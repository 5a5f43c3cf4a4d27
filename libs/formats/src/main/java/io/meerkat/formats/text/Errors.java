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

    /**
     * Spells out controls, line separators and direction overrides, which a terminal or a log would otherwise act on. It
     * does so as JSON does, so that JSON keeps its meaning.
     */
    public static String printable(String text) {
        int plain = 0;
        while (plain < text.length() && !isControl(text.charAt(plain))) {
            plain++;
        }
        if (plain == text.length()) {
            return text;
        }
        var shown = new StringBuilder();
        text.chars().forEach(c -> shown.append(isControl(c) ? "\\u%04x".formatted(c) : (char) c));
        return shown.toString();
    }

    private static boolean isControl(int c) {
        return Character.isISOControl(c) || (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
    }
}
