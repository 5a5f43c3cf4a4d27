package io.meerkat.producer.history;

import io.meerkat.model.execution.Execution;
import io.meerkat.model.execution.Status;
import io.meerkat.producer.backlog.Task;

/** An execution, its number in the order of arrival, and when this replica last changed it. */
public record Row(long seq, long changedAt, Status status, Execution execution) {
    public static Row of(Task task) {
        return new Row(task.seq(), task.changedAt(), task.status(), task.execution());
    }
}
