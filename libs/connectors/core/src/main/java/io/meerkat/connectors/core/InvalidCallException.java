package io.meerkat.connectors.core;

/** The call must not be made. The message is safe to show. */
public final class InvalidCallException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final boolean aboutEvent;

    public InvalidCallException(String reason) {
        this(reason, false);
    }

    private InvalidCallException(String reason, boolean aboutEvent) {
        super(reason);
        this.aboutEvent = aboutEvent;
    }

    /** Reports a fault that lies in one composite event, and not in the definition or the environment. */
    public static InvalidCallException aboutEvent(String reason) {
        return new InvalidCallException(reason, true);
    }

    boolean isAboutEvent() {
        return aboutEvent;
    }
}
