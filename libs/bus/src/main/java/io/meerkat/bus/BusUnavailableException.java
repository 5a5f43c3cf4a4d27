package io.meerkat.bus;

import io.meerkat.host.RefusedException;
import org.jspecify.annotations.Nullable;

/** A message could not be confirmed as stored. */
public final class BusUnavailableException extends RefusedException {
    private static final long serialVersionUID = 1L;

    public BusUnavailableException(String message, @Nullable Throwable cause) {
        super(Reason.UNAVAILABLE, message, cause);
    }
}
