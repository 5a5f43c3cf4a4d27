package io.meerkat.support.outbound;

/** The call must not be made. The message is safe to show. */
final class InvalidCallException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    InvalidCallException(String reason) {
        super(reason);
    }
}
