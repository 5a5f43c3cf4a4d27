package io.meerkat.connectors.core;

import java.io.IOException;

/** One open connection for outgoing messages. Only the thread of its server's queue uses it. */
public interface MessageSender<M> extends AutoCloseable {
    /** Once this is false, it stays false. */
    boolean isOpen();

    /** Sends the message once, if the attempt may still begin, and sees to it that the attempt gets its result. */
    void send(M message, SendAttempt attempt) throws IOException, InterruptedException;

    /** Sends nothing more, and ends its threads. */
    @Override
    void close();
}
