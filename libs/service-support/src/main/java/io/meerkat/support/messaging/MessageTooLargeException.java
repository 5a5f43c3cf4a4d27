package io.meerkat.support.messaging;

/** A message is over {@link Publisher#MAX_MESSAGE_BYTES}, and was not sent. Becomes a 413 response. */
public final class MessageTooLargeException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public MessageTooLargeException() {
        super("once encoded, this is over the limit of " + (Publisher.MAX_MESSAGE_BYTES >> 20)
                + " MiB for one message; nothing was stored, so send it in smaller parts");
    }
}
