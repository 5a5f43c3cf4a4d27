package io.meerkat.formats;

import io.meerkat.model.BadInputException;
import io.meerkat.model.Problem;

/** An error in the data as a whole, such as a damaged encoding or ambiguous dates. Skipping a row would not fix it. */
public final class UnreadableException extends BadInputException {
    private static final long serialVersionUID = 1L;

    public UnreadableException(Problem problem) {
        super(problem);
    }

    public UnreadableException(String field, String cause) {
        this(Problem.of(cause).under(field));
    }
}
