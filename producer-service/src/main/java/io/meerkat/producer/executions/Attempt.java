package io.meerkat.producer.executions;

import io.meerkat.model.definition.ActionDefinition.Delivery;
import io.meerkat.support.outbound.CallResult;
import org.jspecify.annotations.Nullable;

/**
 * One call.
 *
 * @param delivery as it was when the call started, since the action may be changed before a crash is cleared up
 * @param ending null while the call is under way, and for good if the producer stopped before recording it
 */
record Attempt(long startedAt, Delivery delivery, @Nullable Ending ending) {
    record Ending(long at, CallResult result) {}
}
