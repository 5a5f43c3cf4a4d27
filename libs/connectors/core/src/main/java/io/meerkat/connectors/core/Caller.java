package io.meerkat.connectors.core;

import io.meerkat.host.Worker;
import io.meerkat.model.definition.Call;
import io.meerkat.model.event.CompositeEvent;
import java.util.concurrent.CompletableFuture;

/** Makes calls about composite events. */
public interface Caller {
    /** The name under which every protocol with headers carries the key. */
    String IDEMPOTENCY_KEY = "Idempotency-Key";

    /** Returns at once, and sends the request at most once. The result comes within the call's timeout and never fails. */
    CompletableFuture<CallResult> call(Call call, CompositeEvent composite, String idempotencyKey);

    /** Returns a caller that also wakes the worker with each result. */
    default Caller waking(Worker worker) {
        return (call, composite, key) -> worker.wokenBy(call(call, composite, key));
    }
}
