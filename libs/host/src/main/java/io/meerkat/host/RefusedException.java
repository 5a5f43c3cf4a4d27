package io.meerkat.host;

import org.jspecify.annotations.Nullable;

/**
 * A request was well formed, but this process cannot serve it. Libraries that know nothing of HTTP throw this, and the
 * web layer turns its reason into a status.
 */
public class RefusedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** Why the request was refused. */
    public enum Reason {
        NOT_FOUND,
        TOO_LARGE,
        /** The process is doing as much of this as it may. The caller can try again. */
        BUSY,
        /** Something that the process needs is away, or not ready. The caller can try again. */
        UNAVAILABLE
    }

    private final Reason reason;

    public RefusedException(Reason reason, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.reason = reason;
    }

    public RefusedException(Reason reason, String message) {
        this(reason, message, null);
    }

    public static RefusedException unavailable(String message) {
        return new RefusedException(Reason.UNAVAILABLE, message);
    }

    public final Reason reason() {
        return reason;
    }
}
