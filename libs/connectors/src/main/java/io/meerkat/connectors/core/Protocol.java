package io.meerkat.connectors.core;

import io.meerkat.model.definition.Call;
import java.io.IOException;

/**
 * How calls of one kind are made over a connection that they share.
 *
 * @param <C> the call
 * @param <M> the same with its placeholders filled in. It may hold secrets, and must never be printed.
 */
public interface Protocol<C extends Call, M> {
    /** One connection. Only its lane's thread uses it. */
    interface Outlet<M> extends AutoCloseable {
        /** Once false, it stays so. */
        boolean isOpen();

        /** Sends the message once, if the errand allows it, and sees that the errand gets its result. */
        void send(M message, SendAttempt errand) throws IOException, InterruptedException;

        /** Sends nothing more, and ends its threads. */
        @Override
        void close();
    }

    /** Equal for the calls that can share a connection. */
    Object serverOf(C call);

    /** Such as "the MQTT broker barn:1883". */
    String nameOf(C call);

    /** Must not block. Throws {@link InvalidCallException} if the message cannot be built. */
    M prepare(C call, Placeholders values, String idempotencyKey);

    /** Blocks for a limited time. Throws {@link InvalidCallException} for a missing secret or a forbidden address. */
    Outlet<M> connect(C call) throws IOException, InterruptedException;

    /** Why connecting or sending threw, to follow the server's name. Safe to show. */
    String describe(Throwable failure);
}
