package io.meerkat.bus;

import org.jspecify.annotations.Nullable;

/** A message could not be confirmed as stored. */
public final class BusUnavailableException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public BusUnavailableException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
