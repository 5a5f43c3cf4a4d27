package io.meerkat.producer.executions;

import io.meerkat.bus.Topic;
import io.meerkat.model.Digest;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.message.Message;
import io.meerkat.model.message.Signal;
import io.meerkat.model.message.Wire;
import io.meerkat.model.value.Json;
import io.meerkat.model.value.Node;
import io.meerkat.producer.ledger.Ledger;
import io.meerkat.producer.ledger.Outbox;
import io.micrometer.core.instrument.MeterRegistry;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Executions in the database. Each {@code order by} spells out a whole index, or H2 would sort the entire backlog. */
@Component
class ExecutionStore implements Agenda {
    private final JdbcClient jdbc;
    private final Ledger ledger;
    private final Outbox outbox;
    private final MeterRegistry meters;

    /** Null matches everything. */
    record Filter(
            @Nullable String rule,
            @Nullable String key,
            @Nullable String action,
            @Nullable Status status,
            @Nullable String composite) {}

    ExecutionStore(JdbcClient jdbc, Ledger ledger, Outbox outbox, MeterRegistry meters) {
        this.jdbc = jdbc;
        this.ledger = ledger;
        this.outbox = outbox;
        this.meters = meters;
    }

    /** Puts the FINAL's executions at the end of their lane, in the caller's transaction. */
    void add(Signal.Final signal, long now) {
        if (signal.actions().isEmpty()) {
            return;
        }
        byte[] composite = Wire.encode(new Message.Composite(signal.position(), signal.composite()));
        Cause cause = Cause.of(signal);
        for (Execution execution : Execution.allOf(signal, now)) {
            long seq = jdbc.sql(
                            "select seq from final table (insert into producer_execution"
                                    + " (action_name, rule_name, key_digest, composite_id, status, state) values (?, ?, ?, ?, ?, ?))")
                    .params(execution.action(), cause.rule(), digest(cause.key()), cause.compositeId())
                    .params(execution.status().name(), Json.MAPPER.writeValueAsBytes(execution))
                    .query(Long.class)
                    .single();
            jdbc.sql("insert into producer_task (seq, lane, action_name, composite) values (?, ?, ?, ?)")
                    .params(seq, cause.lane(), execution.action(), composite)
                    .update();
        }
        offerFirstOf(cause.lane(), now);
    }

    @Override
    public void update(BooleanSupplier work) {
        ledger.writeDurably(work);
    }

    /** Leaps along the index from name to name, however many executions each has. */
    @Override
    public List<String> actions() {
        List<String> names = new ArrayList<>();
        for (Optional<String> name = actionFrom(""); name.isPresent(); name = actionFrom(name.get() + '\0')) {
            names.add(name.get());
        }
        return names;
    }

    private Optional<String> actionFrom(String least) {
        return jdbc.sql("select action_name from producer_task where action_name >= ? order by action_name limit 1")
                .param(least)
                .query((row, n) -> row.getString(1))
                .optional();
    }

    @Override
    public List<Entry> due(String action, long now, int atMost) {
        return jdbc
                .sql("select seq from producer_task where action_name = ? and due_at between 0 and ?"
                        + " order by action_name, due_at, seq limit ?")
                .params(action, now, atMost)
                .query((row, n) -> row.getLong(1))
                .list()
                .stream()
                .map(this::entry)
                .toList();
    }

    @Override
    public long nextDue(String action) {
        return jdbc.sql("select due_at from producer_task where action_name = ? and due_at >= 0"
                        + " order by action_name, due_at, seq limit 1")
                .param(action)
                .query((row, n) -> row.getLong(1))
                .optional()
                .orElse(Long.MAX_VALUE);
    }

    @Override
    public List<Entry> running() {
        return jdbc
                .sql("select seq from producer_task where running order by seq")
                .query((row, n) -> row.getLong(1))
                .list()
                .stream()
                .map(this::entry)
                .toList();
    }

    @Override
    public CompositeEvent compositeOf(long seq) {
        return jdbc.sql("select composite from producer_task where seq = ?")
                .param(seq)
                .query((row, n) -> ((Message.Composite) Wire.decode(row.getBytes(1))).event())
                .single();
    }

    @Override
    public void save(long seq, Execution execution) {
        Status status = execution.status();
        jdbc.sql("update producer_execution set status = ?, finished_at = ?, state = ? where seq = ?")
                .param(status.name())
                .param(status.isFinished() ? execution.changedAt() : null)
                .params(Json.MAPPER.writeValueAsBytes(execution), seq)
                .update();
        if (status.isFinished()) {
            jdbc.sql("delete from producer_task where seq = ?").param(seq).update();
            offerFirstOf(execution.cause().lane(), execution.changedAt());
            outbox.add(Topic.LOG, execution.outcome());
            meters.counter("meerkat.executions", "status", Node.spelling(status))
                    .increment();
        } else {
            boolean running = status == Status.RUNNING;
            jdbc.sql("update producer_task set running = ?, due_at = ?, scheduled_at = ? where seq = ?")
                    .param(running)
                    .param(running ? null : execution.dueAt())
                    .params(execution.changedAt(), seq)
                    .update();
        }
    }

    /** It is due from now rather than from its arrival, so that a long lane cannot keep the others from their turns. */
    private void offerFirstOf(String lane, long now) {
        jdbc.sql("select seq from producer_task where lane = ? order by lane, seq limit 1")
                .param(lane)
                .query((row, n) -> row.getLong(1))
                .optional()
                .ifPresent(first -> jdbc.sql("update producer_task set due_at = ?, scheduled_at = ?"
                                + " where seq = ? and due_at is null and not running")
                        .params(now, now, first)
                        .update());
    }

    @Override
    public void clockWentBack(long now) {
        jdbc.sql("update producer_task set due_at = ?, scheduled_at = ? where due_at is not null and scheduled_at > ?")
                .params(now, now, now)
                .update();
    }

    /** Oldest first. */
    List<Entry> list(Filter filter, long afterSeq, int atMost) {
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
        List<Entry> found = jdbc.sql("select seq, state from producer_execution where seq > ?" + conditions
                        + " order by seq limit ?")
                .param(afterSeq)
                .params(new ArrayList<>(wanted.values()))
                .param(atMost)
                .query(ExecutionStore::read)
                .list();
        ledger.awaitFlush();
        return found;
    }

    /** Returns how many it removed. An unfinished execution stays, however old. */
    int prune(long finishedBefore, int atMost) {
        return jdbc.sql("delete from producer_execution where finished_at between 0 and ? fetch first ? rows only")
                .params(finishedBefore, atMost)
                .update();
    }

    private Entry entry(long seq) {
        return jdbc.sql("select seq, state from producer_execution where seq = ?")
                .param(seq)
                .query(ExecutionStore::read)
                .single();
    }

    private static Entry read(ResultSet row, int number) throws SQLException {
        return new Entry(row.getLong(1), Json.MAPPER.readValue(row.getBytes(2), Execution.class));
    }

    /** A key may be far longer than an index should hold. */
    private static String digest(String key) {
        return new Digest().add(key).toId();
    }
}
