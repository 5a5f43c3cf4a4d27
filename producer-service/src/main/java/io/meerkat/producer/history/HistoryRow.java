package io.meerkat.producer.history;

import io.meerkat.messages.execution.Execution;
import io.meerkat.messages.execution.ExecutionStatus;
import io.meerkat.producer.backlog.Task;

/** An execution, its number in the order of arrival, and when this replica last changed it. */
public record HistoryRow(long seq, long changedAt, ExecutionStatus status, Execution execution) {
    public static HistoryRow of(Task task) {
        return new HistoryRow(task.seq(), task.changedAt(), task.status(), task.execution());
    }
}
