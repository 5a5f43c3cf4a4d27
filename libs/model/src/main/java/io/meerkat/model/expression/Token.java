package io.meerkat.model.expression;

import io.meerkat.model.BadInputException;
import io.meerkat.model.Problem;

/** A word of an expression. {@code value} is what it means: a name without backticks, a text without quotes. */
record Token(Kind kind, String value, int start, int end) {
    enum Kind {
        NAME,
        QUOTED_NAME,
        NUMBER,
        DURATION,
        TEXT,
        SYMBOL,
        END
    }

    boolean is(String symbolOrWord) {
        return (kind == Kind.SYMBOL || kind == Kind.NAME) && value.equals(symbolOrWord);
    }

    BadInputException error(String cause) {
        return Problem.of(cause).atColumn(start + 1).toException();
    }

    BadInputException unexpected(String expected) {
        return error("expected " + expected + ", found " + (kind == Kind.END ? "the end" : "'" + value + "'"));
    }
}
