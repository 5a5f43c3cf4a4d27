package io.meerkat.producer.history;

import io.meerkat.bus.Bookmark;
import io.meerkat.model.execution.Status;
import io.meerkat.producer.backlog.Backlog;
import io.meerkat.support.storage.Bookmarks;
import io.meerkat.support.storage.Database;
import io.meerkat.support.storage.Tables;
import io.meerkat.support.web.Order;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.annotation.Lazy;
import org.springframework.data.domain.Limit;
import org.springframework.data.domain.Sort;
import org.springframework.data.jpa.domain.Specification;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** The history in H2. What a start needs of it is plain SQL, so that calls can begin before Hibernate is up. */
@Component
class DatabaseHistory implements History {
    private static final String MARK = "producer.history";
    private static final List<Tables.Rows> TABLE = List.of(Tables.Rows.of("producer_execution"));

    private final ExecutionRepository executions;
    private final ObjectProvider<PlatformTransactionManager> transactions;
    private final JdbcClient jdbc;
    private final Database database;
    private final Bookmarks bookmarks;
    private final Tables tables;
    private final Format1 format1;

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
    }

    @Override
    public String generation() {
        return bookmarks.load(MARK).text();
    }

    @Override
    public void adopt(String generation) {
        database.writeDurably(() -> {
            format1.remove();
            bookmarks.save(MARK, new Bookmark(generation));
        });
    }

    @Override
    public long lastSeq() {
        return jdbc.sql("select coalesce(max(seq), 0) from producer_execution")
                .query(Long.class)
                .single();
    }

    @Override
    public void save(List<Row> rows, List<Long> replaced) {
        write(() -> {
            executions.deleteAllByIdInBatch(replaced);
            executions.saveAll(rows.stream().map(ExecutionEntity::new).toList());
        });
        database.flush();
    }

    @Override
    public List<Row> ofComposites(Collection<String> compositeIds) {
        return executions.findByCompositeIdIn(compositeIds).stream()
                .map(ExecutionEntity::toRow)
                .toList();
    }

    @Override
    public List<Row> list(Filter filter, Order order, long seq, int atMost) {
        // The one that is likely to leave the fewest rows comes first.
        Map<String, @Nullable String> wanted = new LinkedHashMap<>();
        wanted.put("compositeId", filter.composite());
        wanted.put("keyDigest", filter.key() == null ? null : ExecutionEntity.digestOf(filter.key()));
        wanted.put("status", filter.status() == null ? null : filter.status().name());
        wanted.put("ruleName", filter.rule());
        wanted.put("actionName", filter.action());
        wanted.values().removeIf(Objects::isNull);
        if (filter.status() == Status.SUCCEEDED) {
            wanted.put("status", wanted.remove("status"));
        }
        boolean oldest = order == Order.OLDEST;
        Specification<ExecutionEntity> matching = (row, query, is) -> is.and(Stream.concat(
                        Stream.of(oldest ? is.gt(row.get("seq"), seq) : is.lt(row.get("seq"), seq)),
                        wanted.entrySet().stream().map(each -> is.equal(row.get(each.getKey()), each.getValue())))
                .toList());
        // H2 reads in the order of an index, and stops at the limit, only if the order spells that index out.
        String[] index = Stream.concat(wanted.keySet().stream().limit(1), Stream.of("seq"))
                .toArray(String[]::new);
        Sort sort = Sort.by(oldest ? Sort.Direction.ASC : Sort.Direction.DESC, index);
        return executions
                .findBy(matching, query -> query.sortBy(sort).limit(atMost).all())
                .stream()
                .map(ExecutionEntity::toRow)
                .toList();
    }

    @Override
    public int removeBefore(long time, int atMost) {
        List<Long> old = executions.findChangedBefore(time, Limit.of(atMost));
        executions.deleteAllByIdInBatch(old);
        return old.size();
    }

    @Override
    public void redate(long before, long now) {
        write(() -> executions.redate(before, now));
    }

    @Override
    public void writeTo(OutputStream out, Runnable pinned) throws IOException {
        tables.write(TABLE, out, pinned);
    }

    @Override
    public void replaceFrom(InputStream in) throws IOException {
        tables.replace(TABLE, in, () -> bookmarks.save(MARK, Bookmark.START));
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
