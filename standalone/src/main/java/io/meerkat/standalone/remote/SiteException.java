package io.meerkat.standalone.remote;

import io.meerkat.standalone.cli.CommandFailedException;
import java.time.Duration;

/** A request that did not succeed. */
public final class SiteException extends CommandFailedException {
    private static final long serialVersionUID = 1L;

    /** What happened, as far as it bears on trying again. */
    public enum Reason {
        /** No connection was made, so nothing was done. */
        UNREACHABLE,
        /** Another service, or something other than Meerkat, answered at that address. */
        NOT_HERE,
        /** The site did nothing, and asks the client to try again later. */
        BUSY,
        /** There was no answer, or one that leaves open whether the request took effect. */
        IN_DOUBT,
        /** The site did nothing, and would answer the same again. */
        REFUSED
    }

    private final Reason reason;
    private final int status;
    private final Duration retryAfter;

    SiteException(Reason reason, String message) {
        this(reason, message, 0, Duration.ZERO);
    }

    SiteException(Reason reason, String message, int status, Duration retryAfter) {
        super(message);
        this.reason = reason;
        this.status = status;
        this.retryAfter = retryAfter;
    }

    public Reason reason() {
        return reason;
    }

    /** 0 if there was no answer. */
    public int status() {
        return status;
    }

    Duration retryAfter() {
        return retryAfter;
    }

    @Override
    public boolean blamesInput() {
        return reason == Reason.REFUSED && (status == 400 || status == 404 || status == 413);
    }
}
