package io.meerkat.model;

import java.util.function.Supplier;

/** The caller's input is at fault, and nothing has been applied. Becomes a 400 response or exit code 2. */
public class BadInputException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient Problem problem;

    public BadInputException(Problem problem) {
        super(problem.describe());
        this.problem = problem;
    }

    public BadInputException(String cause) {
        this(Problem.of(cause));
    }

    public BadInputException(String field, String cause) {
        this(Problem.of(cause).under(field));
    }

    public Problem problem() {
        return problem;
    }

    /** Runs a reader of a nested value, so that its errors carry the whole path. */
    public static <T> T under(String field, Supplier<T> reader) {
        try {
            return reader.get();
        } catch (BadInputException e) {
            throw e.problem().under(field).toException();
        }
    }
}
