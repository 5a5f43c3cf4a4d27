package io.meerkat.connectors.core;

import io.meerkat.model.definition.Call;
import io.meerkat.model.event.CompositeEvent;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Passes each call to the caller of its protocol. A service lists only the protocols that it uses. */
public final class CallRouter implements Caller, AutoCloseable {
    private final List<ProtocolCaller> callers;

    public CallRouter(ProtocolCaller... callers) {
        this.callers = List.of(callers);
    }

    @Override
    public CompletableFuture<CallResult> call(Call call, CompositeEvent composite, String idempotencyKey) {
        for (ProtocolCaller caller : callers) {
            if (caller.accepts(call)) {
                return caller.call(call, composite, idempotencyKey);
            }
        }
        return CompletableFuture.completedFuture(
                CallResult.of(CallResult.Verdict.INVALID, "this service makes no calls of that protocol"));
    }

    @Override
    public void close() {
        callers.forEach(ProtocolCaller::close);
    }
}
