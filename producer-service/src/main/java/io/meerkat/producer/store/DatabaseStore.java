package io.meerkat.producer.store;

import io.meerkat.bus.Bookmark;
import io.meerkat.bus.Topic;
import io.meerkat.model.Digest;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.execution.Cause;
import io.meerkat.model.execution.Execution;
import io.meerkat.model.message.Position;
import io.meerkat.model.value.Json;
import io.meerkat.support.storage.Bookmarks;
import io.meerkat.support.storage.Database;
import io.meerkat.support.storage.Tables;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** The store in H2. Each {@code order by} spells out a whole index, or H2 would sort the entire backlog. */
@Component
class DatabaseStore implements ProducerStore {
    private static final List<Tables.Rows> SHARED = Stream.of(
                    "final", "floor", "execution", "task", "task_event", "outbox")
            .map(name -> Tables.Rows.of("producer_" + name))
            .toList();
    private static final String ROWS = "select seq, changed_at, state from producer_execution ";
    private static final String TASKS = "select id, lane, place, queue, due_at, timing from producer_task ";

    private final JdbcClient jdbc;
    private final Database database;
    private final Bookmarks bookmarks;
    private final Tables tables;
    private final AtomicLong lastNumber = new AtomicLong();
    private final Recent<Execution> recentExecutions = new Recent<>();
    private final Recent<Task> recentTasks = new Recent<>();

    DatabaseStore(JdbcClient jdbc, Database database, Bookmarks bookmarks, Tables tables) {
        this.jdbc = jdbc;
        this.database = database;
        this.bookmarks = bookmarks;
        this.tables = tables;
        passStoredNumbers();
    }

    @Override
    public void write(Runnable work) {
        boolean done = false;
        try {
            database.write(work);
            done = true;
        } finally {
            if (!done) {
                forgetRecent();
            }
        }
    }

    @Override
    public void flush() {
        database.flush();
    }

    @Override
    public long nextNumber() {
        return lastNumber.incrementAndGet();
    }

    @Override
    public Bookmark bookmark() {
        return bookmarks.load(READER);
    }

    @Override
    public void save(Bookmark bookmark) {
        bookmarks.save(READER, bookmark);
    }

    @Override
    public void writeTo(OutputStream out, Runnable pinned) throws IOException {
        tables.write(SHARED, out, pinned);
    }

    @Override
    public void replaceFrom(InputStream in, Bookmark bookmark, Runnable also) throws IOException {
        try {
            tables.replace(SHARED, in, () -> {
                forgetRecent();
                passStoredNumbers();
                save(bookmark);
                also.run();
            });
        } finally {
            forgetRecent();
        }
    }

    @Override
    public boolean hasFinal(String compositeId) {
        return !numbers("select 1 from producer_final where id = ?", compositeId)
                .isEmpty();
    }

    @Override
    public boolean hasOtherEngineFrom(Position position, String engine) {
        String sql =
                "select 1 from producer_final where epoch = ? and log_offset = ? and log_index >= ? and engine <> ? limit 1";
        return !numbers(sql, position.epoch(), position.offset(), position.index(), engine)
                .isEmpty();
    }

    @Override
    public void addFinal(String compositeId, Position position, String engine, long now) {
        change(
                "insert into producer_final values (?, ?, ?, ?, ?, ?)",
                compositeId,
                position.epoch(),
                position.offset(),
                position.index(),
                engine,
                now);
    }

    @Override
    public List<Position> removeFinals(long before, int atMost) {
        return jdbc.sql("select epoch, log_offset, log_index from old table (delete from producer_final where id in"
                        + " (select id from producer_final where recorded_at < ? order by recorded_at limit ?))")
                .params(before, atMost)
                .query((row, n) -> new Position(row.getLong(1), row.getLong(2), row.getInt(3)))
                .list();
    }

    @Override
    public long floor(long epoch) {
        return numbers("select log_offset from producer_floor where epoch = ?", epoch).stream()
                .findFirst()
                .orElse(-1L);
    }

    @Override
    public void setFloor(long epoch, long offset) {
        change("merge into producer_floor key (epoch) values (?, ?)", epoch, offset);
    }

    @Override
    public Optional<Execution> execution(String id) {
        return recentExecutions.find(
                id,
                () -> jdbc.sql(ROWS + "where id = ?")
                        .param(id)
                        .query(DatabaseStore::row)
                        .optional()
                        .map(Row::execution));
    }

    @Override
    public void put(Execution execution, long now) {
        byte[] state = Json.MAPPER.writeValueAsBytes(execution);
        String status = execution.status().name();
        String update = "update producer_execution set status = ?, changed_at = ?, state = ? where id = ?";
        if (execution(execution.id()).isPresent()) {
            change(update, status, now, state, execution.id());
        } else {
            Cause cause = execution.cause();
            jdbc.sql("insert into producer_execution values (?, ?, ?, ?, ?, ?, ?, ?, ?)")
                    .params(nextNumber(), execution.id(), execution.action(), cause.rule(), digest(cause.key()))
                    .params(cause.compositeId(), status, now, state)
                    .update();
        }
        recentExecutions.note(execution.id(), Optional.of(execution));
    }

    @Override
    public List<Row> list(Filter filter, long afterSeq, int atMost) {
        return list(filter, "seq > ?", afterSeq, "seq", atMost);
    }

    @Override
    public List<Row> listBack(Filter filter, long beforeSeq, int atMost) {
        return list(filter, "seq < ?", beforeSeq, "seq desc", atMost);
    }

    private List<Row> list(Filter filter, String beyond, long seq, String order, int atMost) {
        Map<String, @Nullable String> wanted = new LinkedHashMap<>();
        wanted.put("rule_name", filter.rule());
        wanted.put("key_digest", filter.key() == null ? null : digest(filter.key()));
        wanted.put("action_name", filter.action());
        wanted.put("status", filter.status() == null ? null : filter.status().name());
        wanted.put("composite_id", filter.composite());
        wanted.values().removeIf(Objects::isNull);
        String conditions = wanted.keySet().stream()
                .map(column -> " and " + column + " = ?")
                .collect(Collectors.joining());
        return jdbc.sql(ROWS + "where " + beyond + conditions + " order by " + order + " limit ?")
                .param(seq)
                .params(new ArrayList<>(wanted.values()))
                .param(atMost)
                .query(DatabaseStore::row)
                .list();
    }

    @Override
    public List<Row> latest(int atMost) {
        return jdbc.sql(ROWS + "order by changed_at desc limit ?")
                .param(atMost)
                .query(DatabaseStore::row)
                .list();
    }

    @Override
    public int removeExecutions(long before, int atMost) {
        recentExecutions.forget();
        return jdbc.sql("delete from producer_execution e where changed_at < ?"
                        + " and not exists (select 1 from producer_task t where t.id = e.id) fetch first ? rows only")
                .params(before, atMost)
                .update();
    }

    @Override
    public void redate(long before, long now) {
        change("update producer_final set recorded_at = ? where recorded_at < ?", now, before);
        change("update producer_execution set changed_at = ? where changed_at < ?", now, before);
    }

    @Override
    public Optional<Task> task(String id) {
        return recentTasks.find(id, () -> tasks("where id = ?", id).stream().findFirst());
    }

    @Override
    public void add(Task task, CompositeEvent event) {
        update(task);
        change("insert into producer_task_event values (?, ?)", task.id(), Json.MAPPER.writeValueAsBytes(event));
    }

    @Override
    public void update(Task task) {
        jdbc.sql("merge into producer_task key (id) values (?, ?, ?, ?, ?, ?)")
                .params(task.id(), task.lane(), task.place(), task.queue())
                .param(task.dueAt())
                .param(Json.MAPPER.writeValueAsBytes(task.timing()))
                .update();
        recentTasks.note(task.id(), Optional.of(task));
    }

    @Override
    public void removeTask(String id) {
        change("delete from producer_task where id = ?", id);
        change("delete from producer_task_event where id = ?", id);
        recentTasks.note(id, Optional.empty());
    }

    @Override
    public CompositeEvent eventOf(String taskId) {
        return jdbc.sql("select event from producer_task_event where id = ?")
                .param(taskId)
                .query((row, n) -> Json.MAPPER.readValue(row.getBytes(1), CompositeEvent.class))
                .single();
    }

    @Override
    public Optional<Task> firstOf(String lane) {
        return tasks("where lane = ? order by lane, place, id limit 1", lane).stream()
                .findFirst();
    }

    @Override
    public List<Task> tasksAfter(String id, int atMost) {
        return tasks("where id > ? order by id limit ?", id, atMost);
    }

    /** Leaps along the index from name to name, however many tasks each has. */
    @Override
    public List<String> queues() {
        List<String> names = new ArrayList<>();
        for (Optional<String> name = queueFrom(""); name.isPresent(); name = queueFrom(name.get() + '\0')) {
            names.add(name.get());
        }
        return names;
    }

    @Override
    public List<Task> due(String queue, long by, int atMost) {
        return tasks(
                "where queue = ? and due_at between ? and ? order by queue, due_at, place, id limit ?",
                queue,
                Long.MIN_VALUE,
                by,
                atMost);
    }

    @Override
    public void post(Topic topic, byte[] body) {
        change("insert into producer_outbox values (?, ?, ?)", topic.name(), nextNumber(), body);
    }

    @Override
    public List<Letter> letters(Topic topic, long afterSeq, int atMost) {
        return jdbc.sql(
                        "select seq, message from producer_outbox where topic = ? and seq > ? order by topic, seq limit ?")
                .params(topic.name(), afterSeq, atMost)
                .query((row, n) -> new Letter(row.getLong(1), row.getBytes(2)))
                .list();
    }

    @Override
    public void removeLetters(Topic topic, long upToSeq) {
        change("delete from producer_outbox where topic = ? and seq <= ?", topic.name(), upToSeq);
    }

    @Override
    public List<String> own(Own set) {
        return jdbc.sql("select id from producer_own where kind = ? order by seq")
                .param(set.name())
                .query((row, n) -> row.getString(1))
                .list();
    }

    @Override
    public void addOwn(Own set, String id) {
        change("merge into producer_own key (kind, id) values (?, ?, ?)", set.name(), id, nextNumber());
    }

    @Override
    public void removeOwn(Own set, String id) {
        change("delete from producer_own where kind = ? and id = ?", set.name(), id);
    }

    long countTasks() {
        return numbers("select count(*) from producer_task").get(0);
    }

    private void forgetRecent() {
        recentExecutions.forget();
        recentTasks.forget();
    }

    private void passStoredNumbers() {
        numbers("select max(seq) from producer_execution union all select max(place) from producer_task"
                        + " union all select max(seq) from producer_outbox union all select max(seq) from producer_own")
                .forEach(stored -> lastNumber.accumulateAndGet(stored, Math::max));
    }

    private Optional<String> queueFrom(String least) {
        return jdbc.sql("select queue from producer_task where queue >= ? order by queue limit 1")
                .param(least)
                .query((row, n) -> row.getString(1))
                .optional();
    }

    private void change(String sql, Object... values) {
        jdbc.sql(sql).params(values).update();
    }

    private List<Long> numbers(String sql, Object... values) {
        return jdbc.sql(sql).params(values).query((row, n) -> row.getLong(1)).list();
    }

    private List<Task> tasks(String which, Object... values) {
        return jdbc.sql(TASKS + which)
                .params(values)
                .query((row, n) -> new Task(
                        row.getString(1),
                        row.getString(2),
                        row.getLong(3),
                        row.getString(4),
                        row.getObject(5, Long.class),
                        Json.MAPPER.readValue(row.getBytes(6), Task.Timing.class)))
                .list();
    }

    private static Row row(ResultSet row, int number) throws SQLException {
        return new Row(row.getLong(1), row.getLong(2), Json.MAPPER.readValue(row.getBytes(3), Execution.class));
    }

    /** A key may be far longer than an index should hold. */
    private static String digest(String key) {
        return new Digest().add(key).toId();
    }
}
