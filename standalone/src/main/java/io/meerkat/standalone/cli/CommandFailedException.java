package io.meerkat.standalone.cli;

import org.jspecify.annotations.Nullable;

/** The call was right but could not be carried out. The message says all that the user needs; the exit code is 1. */
public final class CommandFailedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public CommandFailedException(String message) {
        super(message);
    }

    public CommandFailedException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
