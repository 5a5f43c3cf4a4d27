package io.meerkat.producer.history;

import static io.meerkat.producer.history.ExecutionEntity.PART_SIZE;
import static java.util.Objects.requireNonNull;

import io.meerkat.bus.Bookmark;
import io.meerkat.jpa.HistoryIndexes;
import io.meerkat.messages.execution.ExecutionStatus;
import io.meerkat.producer.backlog.Backlog;
import io.meerkat.service.database.Bookmarks;
import io.meerkat.service.database.Database;
import io.meerkat.service.database.Tables;
import io.meerkat.web.AskedPeriod;
import io.meerkat.web.Order;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.annotation.Lazy;
import org.springframework.data.domain.Sort;
import org.springframework.data.jpa.domain.Specification;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** The history in H2. What the producer needs in order to start is plain SQL, so that calls can begin before Hibernate is up. */
@Component
class DatabaseHistory implements ExecutionHistory {
    private static final String GENERATION = "producer.history";
    private static final List<Tables.Rows> TABLES =
            List.of(Tables.Rows.of("producer_execution"), Tables.Rows.of(AlarmIndex.TABLE));

    /** The row numbers between two others. */
    private record Seqs(long after, long before) {
        boolean contain(long seq) {
            return seq > after && seq < before;
        }
    }

    private final ExecutionRepository executions;
    private final ObjectProvider<PlatformTransactionManager> transactions;
    private final JdbcClient jdbc;
    private final Database database;
    private final Bookmarks bookmarks;
    private final Tables tables;
    private final Format1 format1;
    private final AlarmIndex alarms;

    DatabaseHistory(
            @Lazy ExecutionRepository executions,
            ObjectProvider<PlatformTransactionManager> transactions,
            JdbcClient jdbc,
            Database database,
            Bookmarks bookmarks,
            Tables tables) {
        this.executions = executions;
        this.transactions = transactions;
        this.jdbc = jdbc;
        this.database = database;
        this.bookmarks = bookmarks;
        this.tables = tables;
        this.format1 = new Format1(jdbc, bookmarks);
        this.alarms = new AlarmIndex(jdbc);
    }

    @Override
    public String generation() {
        return bookmarks.load(GENERATION).text();
    }

    @Override
    public void adopt(String generation) {
        database.writeDurably(() -> {
            format1.remove();
            bookmarks.save(GENERATION, new Bookmark(generation));
        });
    }

    @Override
    public long lastSeq() {
        return jdbc.sql("select coalesce(max(seq), 0) from producer_execution")
                .query(Long.class)
                .single();
    }

    @Override
    public void save(List<HistoryRow> rows, List<Long> replaced) {
        write(() -> {
            delete(replaced);
            executions.saveAllAndFlush(rows.stream().map(ExecutionEntity::new).toList());
            alarms.add(rows);
            database.flush();
        });
    }

    @Override
    public List<HistoryRow> ofComposites(Collection<String> compositeIds, long fromSeq) {
        long first = Math.max(firstSeq(), fromSeq) / PART_SIZE;
        String[] ids = compositeIds.stream().distinct().toArray(String[]::new);
        return ids.length == 0 ? List.of() : rowsOf(executions.findOfComposites(ids, first, lastSeq() / PART_SIZE));
    }

    @Override
    public List<HistoryRow> list(ExecutionFilter filter, Order order, long seq, int atMost) {
        boolean oldest = order == Order.OLDEST;
        Seqs asked = oldest ? new Seqs(seq, Long.MAX_VALUE) : new Seqs(0, seq);
        Stream<HistoryRow> rows;
        if (!filter.composites().isEmpty()) {
            rows = ofComposites(filter.composites(), 0).stream()
                    .filter(row -> asked.contain(row.seq()) && filter.matches(row));
        } else if (filter.alarm() != null) {
            rows = ofAlarm(filter.alarm(), filter, asked, oldest, atMost).stream();
        } else {
            Seqs seqs = narrowed(asked, filter.period());
            rows = filter.statuses().isEmpty()
                    ? search(filter, null, seqs, oldest, atMost).stream()
                    : filter.statuses().stream()
                            .flatMap(status -> search(filter, status, seqs, oldest, atMost).stream());
        }
        return rows.sorted(Comparator.comparingLong(row -> oldest ? row.seq() : -row.seq()))
                .limit(atMost)
                .toList();
    }

    /** An alarm that has stood for long has many reminders, so only as many rows are read as the page needs. */
    private List<HistoryRow> ofAlarm(String alarm, ExecutionFilter filter, Seqs asked, boolean oldest, int atMost) {
        List<Long> seqs = alarms.find(alarm, firstSeq() / PART_SIZE, lastSeq() / PART_SIZE).stream()
                .filter(asked::contain)
                .sorted(oldest ? Comparator.naturalOrder() : Comparator.reverseOrder())
                .toList();
        List<HistoryRow> rows = new ArrayList<>();
        for (int from = 0; from < seqs.size() && rows.size() < atMost; from += atMost) {
            rowsOf(executions.findAllById(seqs.subList(from, Math.min(from + atMost, seqs.size())))).stream()
                    .filter(filter::matches)
                    .forEach(rows::add);
        }
        return rows;
    }

    /** Rows are numbered nearly in order of time, so the index of ages spares a search most of those outside the period. */
    private Seqs narrowed(Seqs seqs, AskedPeriod period) {
        if (period.equals(AskedPeriod.ALWAYS)) {
            return seqs;
        }
        return jdbc.sql("""
                        select coalesce(min(seq) - 1, 0), coalesce(max(seq) + 1, 0)
                        from producer_execution use index (producer_execution_age) where changed_at >= ? and changed_at < ?""")
                .params(period.since(), period.until())
                .query((row, number) ->
                        new Seqs(Math.max(seqs.after(), row.getLong(1)), Math.min(seqs.before(), row.getLong(2))))
                .single();
    }

    private List<HistoryRow> search(
            ExecutionFilter filter, @Nullable ExecutionStatus status, Seqs seqs, boolean oldest, int atMost) {
        // The first filter that is given decides which index is used, so those that leave the fewest rows come first.
        Map<String, @Nullable Object> wanted = new LinkedHashMap<>();
        wanted.put("part", null);
        wanted.put("keyDigest", filter.key() == null ? null : HistoryIndexes.digestOf(filter.key()));
        wanted.put("status", status == null ? null : status.name());
        wanted.put("ruleName", filter.rule());
        wanted.put("actionName", filter.action());
        if (status == ExecutionStatus.SUCCEEDED) {
            // Nearly every row has this status, so it moves to the end.
            wanted.put("status", wanted.remove("status"));
        }
        if (filter.key() == null) {
            return find(wanted, filter, 1, seqs, oldest, atMost);
        }
        long first = Math.max(firstSeq(), seqs.after());
        long last = Math.min(lastSeq(), seqs.before());
        List<HistoryRow> rows = new ArrayList<>();
        for (var parts = HistoryIndexes.parts(first, last, PART_SIZE, oldest).iterator();
                parts.hasNext() && rows.size() < atMost; ) {
            wanted.put("part", parts.next());
            rows.addAll(find(wanted, filter, 2, seqs, oldest, atMost - rows.size()));
        }
        return rows;
    }

    /** The index to use consists of the first {@code indexedColumns} columns that have a value, and then {@code seq}. */
    private List<HistoryRow> find(
            Map<String, @Nullable Object> columns,
            ExecutionFilter filter,
            int indexedColumns,
            Seqs seqs,
            boolean oldest,
            int atMost) {
        List<String> given = columns.keySet().stream()
                .filter(column -> columns.get(column) != null)
                .toList();
        Specification<ExecutionEntity> matching = (row, query, is) -> is.and(Stream.concat(
                        Stream.of(is.gt(row.get("seq"), seqs.after()), is.lt(row.get("seq"), seqs.before())),
                        given.stream().map(column -> is.equal(row.get(column), columns.get(column))))
                .toList());
        AskedPeriod period = filter.period();
        if (!period.equals(AskedPeriod.ALWAYS)) {
            // Adding 0 keeps H2 from choosing the index of ages, which is not in the order of a page.
            matching = matching.and((row, query, is) ->
                    is.between(is.sum(row.get("changedAt"), 0L), period.since(), period.until() - 1));
        }
        // H2 reads in the order of an index, and stops at the limit, only if the order spells that index out.
        String[] index = Stream.concat(given.stream().limit(indexedColumns), Stream.of("seq"))
                .toArray(String[]::new);
        Sort sort = Sort.by(oldest ? Sort.Direction.ASC : Sort.Direction.DESC, index);
        return rowsOf(executions.findBy(
                matching, query -> query.sortBy(sort).limit(atMost).all()));
    }

    @Override
    public List<ActionTally> tally(ExecutionStatus status) {
        Map<Long, Long> countByLatest = new HashMap<>();
        jdbc.sql("""
                        select max(seq), count(*) from producer_execution use index (producer_execution_tally)
                        where status = ? group by status, action_name""").param(status.name()).query(row -> {
            countByLatest.put(row.getLong(1), row.getLong(2));
        });
        return rowsOf(executions.findAllById(countByLatest.keySet())).stream()
                .map(row -> new ActionTally(requireNonNull(countByLatest.get(row.seq())), row))
                .toList();
    }

    private long firstSeq() {
        return jdbc.sql("select coalesce(min(seq), 0) from producer_execution")
                .query(Long.class)
                .single();
    }

    private static List<HistoryRow> rowsOf(List<ExecutionEntity> entities) {
        return entities.stream().map(ExecutionEntity::toRow).toList();
    }

    @Override
    public int removeBefore(long time, int atMost) {
        List<Long> old = executions.findChangedBefore(time, atMost);
        write(() -> delete(old));
        return old.size();
    }

    private void delete(List<Long> seqs) {
        if (!seqs.isEmpty()) {
            executions.deleteBySeqs(seqs.toArray(Long[]::new));
        }
    }

    @Override
    public void redate(long before, long now) {
        write(() -> executions.redate(before, now));
    }

    @Override
    public void writeTo(OutputStream out, Runnable pinned) throws IOException {
        tables.write(TABLES, out, pinned);
    }

    @Override
    public void replaceFrom(InputStream in) throws IOException {
        tables.replace(TABLES, in, () -> bookmarks.save(GENERATION, Bookmark.START));
    }

    @Override
    public void replaceFromFormat1(InputStream in, Bookmark bookmark) throws IOException {
        tables.replace(Format1.SHARED, in, () -> bookmarks.save(Format1.READER, bookmark));
    }

    @Override
    public Optional<Backlog> format1() {
        return format1.read();
    }

    private void write(Runnable work) {
        new TransactionTemplate(transactions.getObject()).executeWithoutResult(status -> work.run());
    }
}
