package io.meerkat.connectors.core;

import io.meerkat.model.definition.Call;

/** Makes the calls of one protocol. It starts no thread before its first call. Thread-safe. */
public interface ProtocolCaller extends Caller, AutoCloseable {
    /** Whether the call is of this protocol. No other call may be passed to it. */
    boolean accepts(Call call);

    /** Returns at once. Calls that are still waiting are not sent. */
    @Override
    void close();
}
