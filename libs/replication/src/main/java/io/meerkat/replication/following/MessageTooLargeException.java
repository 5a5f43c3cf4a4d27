package io.meerkat.replication.following;

import io.meerkat.host.RefusedException;

/** A message is over {@link Publisher#MAX_MESSAGE_BYTES}, and was not sent.  */
public final class MessageTooLargeException extends RefusedException {
    private static final long serialVersionUID = 1L;

    public MessageTooLargeException() {
        super(
                Reason.TOO_LARGE,
                "once encoded, this is over the limit of " + (Publisher.MAX_MESSAGE_BYTES >> 20)
                        + " MiB for one message; nothing was stored, so send it in smaller parts");
    }
}
