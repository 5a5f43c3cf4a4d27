package io.meerkat.standalone.cli;

import org.jspecify.annotations.Nullable;

/** The arguments were valid, but the command could not be carried out. The message says all that the user needs. */
public class CommandFailedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public CommandFailedException(String message) {
        super(message);
    }

    public CommandFailedException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    /** Whether the user's arguments or files were at fault after all, which gives exit code 2 in place of 1. */
    public boolean blamesInput() {
        return false;
    }
}
