package io.meerkat.producer.executions;

import io.meerkat.model.event.CompositeEvent;
import java.util.List;
import java.util.function.BooleanSupplier;

/** The unfinished executions, which wait on the disk rather than in memory. Each lane offers only its first. */
interface Agenda {
    /** An execution and its place in the order of arrival. */
    record Entry(long seq, Execution execution) {}

    /** Runs the work as one transaction and, if it says that it changed something, flushes that to the disk. */
    void update(BooleanSupplier work);

    /** The names of the actions that have unfinished executions. */
    List<String> actions();

    /** Executions of one action whose turn has come, in the order in which it came. */
    List<Entry> due(String action, long now, int atMost);

    /** When the next execution of this action is due, or {@code Long.MAX_VALUE}. */
    long nextDue(String action);

    List<Entry> running();

    CompositeEvent compositeOf(long seq);

    /** Stores the new state. If it has finished, its outcome goes out and the next of its lane becomes due. */
    void save(long seq, Execution execution);

    /** Makes due what was put off at a time that now lies in the future. */
    void clockWentBack(long now);
}
