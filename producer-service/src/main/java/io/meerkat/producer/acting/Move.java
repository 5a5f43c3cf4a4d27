package io.meerkat.producer.acting;

import io.meerkat.messages.execution.Attempt;
import io.meerkat.messages.execution.ExecutionStatus;
import io.meerkat.model.definition.Call;
import org.jspecify.annotations.Nullable;

/** What an execution needs next. */
sealed interface Move {
    /** The time from which it may be made. */
    long at();

    /**
     * Starts an attempt at a step. With a round, the step is one of {@code finally}. For overtime, see {@link Attempt}.
     */
    record Start(
            long at,
            int step,
            @Nullable String round,
            Call call,
            @Nullable Integer overtime) implements Move {
        Start(long at, int step, @Nullable String round, Call call) {
            this(at, step, round, call, null);
        }
    }

    /** Starts an action whose first step is a wait. */
    record Begin(long at) implements Move {}

    /** Gives up on an attempt that is under way. That may come sooner if its replica is gone. */
    record Interrupt(long at, Attempt attempt) implements Move {}

    /** Ends the main steps, so that {@code finally} can begin. */
    record Close(long at, ExecutionStatus status, @Nullable String reason) implements Move {}

    /** Ends the execution. */
    record Conclude(
            long at, ExecutionStatus status, @Nullable String reason) implements Move {}

    /** Nothing can be done before then. */
    record Rest(long at) implements Move {}
}
