package io.meerkat.producer.store;

import io.meerkat.bus.Bookmark;
import io.meerkat.bus.Topic;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.execution.Execution;
import io.meerkat.model.execution.Status;
import io.meerkat.model.message.Position;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** All that a producer keeps. It decides nothing. Thread-safe, for one writer at a time. */
public interface ProducerStore {
    /** The follower whose bookmark goes with it. */
    String READER = "producer.signals";

    /** Which executions to list. Null matches everything. */
    record Filter(
            @Nullable String rule,
            @Nullable String key,
            @Nullable String action,
            @Nullable Status status,
            @Nullable String composite) {
        public static final Filter ALL = new Filter(null, null, null, null, null);
    }

    /** An execution, its number in the order of arrival, and when this replica last changed it. */
    record Row(long seq, long changedAt, Execution execution) {}

    /** A message in the outbox. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Letter(long seq, byte[] body) {}

    /** Sets of ids that a SYNC leaves alone. */
    enum Own {
        /** The replica ids that this data folder has had. */
        LIVES,
        /** Executions with news that has not come back through the stream. */
        UNPUBLISHED
    }

    /** Runs the work as one transaction, which a crash may undo as a whole until the next flush. */
    void write(Runnable work);

    void flush();

    /** Greater than every number in the store. */
    long nextNumber();

    Bookmark bookmark();

    void save(Bookmark bookmark);

    /** Writes all but the {@link Own} sets, for a peer. */
    void writeTo(OutputStream out, Runnable pinned) throws IOException;

    /** Takes what a peer wrote, and runs {@code also} in the same durable transaction. */
    void replaceFrom(InputStream in, Bookmark bookmark, Runnable also) throws IOException;

    boolean hasFinal(String compositeId);

    /** Whether another engine gave the FINAL at this position, or a later one of the same log record. */
    boolean hasOtherEngineFrom(Position position, String engine);

    void addFinal(String compositeId, Position position, String engine, long now);

    /** Removes FINALs that were recorded before the time, oldest first, and returns their positions. */
    List<Position> removeFinals(long before, int atMost);

    /** -1 if none was set. */
    long floor(long epoch);

    void setFloor(long epoch, long offset);

    Optional<Execution> execution(String id);

    void put(Execution execution, long now);

    /** In the order of arrival. */
    List<Row> list(Filter filter, long afterSeq, int atMost);

    /** The newest first. */
    List<Row> listBack(Filter filter, long beforeSeq, int atMost);

    /** The last changed first. */
    List<Row> latest(int atMost);

    /** Removes executions that have no task and last changed before the time. Returns how many. */
    int removeExecutions(long before, int atMost);

    /** Gives the time {@code now} to the FINALs and executions that were recorded or changed before the other. */
    void redate(long before, long now);

    Optional<Task> task(String id);

    void add(Task task, CompositeEvent event);

    void update(Task task);

    void removeTask(String id);

    CompositeEvent eventOf(String taskId);

    /** By place, and then by id. */
    Optional<Task> firstOf(String lane);

    /** In order of id. */
    List<Task> tasksAfter(String id, int atMost);

    /** Those that have tasks, in order of name. */
    List<String> queues();

    /** The tasks that have a due time no later than the given one, earliest first, and then by place. */
    List<Task> due(String queue, long by, int atMost);

    void post(Topic topic, byte[] body);

    /** In order. */
    List<Letter> letters(Topic topic, long afterSeq, int atMost);

    void removeLetters(Topic topic, long upToSeq);

    /** In the order of their last addition. */
    List<String> own(Own set);

    void addOwn(Own set, String id);

    void removeOwn(Own set, String id);
}
