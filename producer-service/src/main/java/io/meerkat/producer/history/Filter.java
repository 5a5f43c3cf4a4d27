package io.meerkat.producer.history;

import io.meerkat.model.execution.Cause;
import io.meerkat.model.execution.Execution;
import io.meerkat.model.execution.Status;
import org.jspecify.annotations.Nullable;

/** Which executions to list. Null matches everything. */
public record Filter(
        @Nullable String rule,
        @Nullable String key,
        @Nullable String action,
        @Nullable Status status,
        @Nullable String composite) {
    public static final Filter ALL = new Filter(null, null, null, null, null);

    public boolean matches(Execution execution, Status itsStatus) {
        Cause cause = execution.cause();
        return (status == null || status == itsStatus)
                && (rule == null || rule.equals(cause.rule()))
                && (key == null || key.equals(cause.key()))
                && (action == null || action.equals(execution.action()))
                && (composite == null || composite.equals(cause.compositeId()));
    }
}
