package io.meerkat.standalone.cli;

import org.jspecify.annotations.Nullable;

/** The call was right but could not be carried out. The message says all that the user needs. */
public class CommandFailedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public CommandFailedException(String message) {
        super(message);
    }

    public CommandFailedException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    /** Whether it turned out to be a wrong call after all, whose exit code is 2 and not 1. */
    public boolean blamesInput() {
        return false;
    }
}
