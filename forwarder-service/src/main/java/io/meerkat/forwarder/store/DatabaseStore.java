package io.meerkat.forwarder.store;

import static java.util.Objects.requireNonNull;

import io.meerkat.bus.Bookmark;
import io.meerkat.messages.Message;
import io.meerkat.messages.Position;
import io.meerkat.messages.Wire;
import io.meerkat.model.Digest;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.replication.following.Bookmarks;
import io.meerkat.service.database.Database;
import io.meerkat.service.database.Tables;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;

/** The store in H2. It uses plain SQL, as it lies on the path of every composite event. */
@Component
public final class DatabaseStore implements ForwarderStore {
    private static final List<Tables.Rows> SHARED =
            List.of(Tables.Rows.of("forwarder_composite"), Tables.Rows.of("forwarder_note"));

    private record Condition(String sql, List<Object> values) {}

    private final Database database;
    private final JdbcTemplate jdbc;
    private final Bookmarks bookmarks;
    private final Tables tables;

    DatabaseStore(Database database, DataSource source, Bookmarks bookmarks, Tables tables) {
        this.database = database;
        this.jdbc = new JdbcTemplate(source);
        this.bookmarks = bookmarks;
        this.tables = tables;
    }

    @Override
    public void append(long firstSeq, List<Message.Composite> composites, long storedAt, Map<String, byte[]> notes) {
        List<Object[]> rows = new ArrayList<>();
        for (Message.Composite composite : composites) {
            Position position = composite.position();
            CompositeEvent event = composite.event();
            rows.add(new Object[] {
                firstSeq + rows.size(),
                event.id(),
                position.epoch(),
                position.offset(),
                position.index(),
                event.rule(),
                digest(event.key()),
                event.time(),
                storedAt,
                Wire.encode(composite)
            });
        }
        database.write(() -> {
            jdbc.batchUpdate("insert into forwarder_composite values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows);
            putNotes(notes);
        });
    }

    @Override
    public Map<String, Long> seqsOf(Collection<String> ids) {
        Map<String, Long> seqs = new HashMap<>();
        jdbc.query(
                "select composite_id, seq from forwarder_composite where composite_id = any(?)",
                statement -> statement.setObject(1, ids.toArray(String[]::new)),
                row -> {
                    seqs.put(row.getString(1), row.getLong(2));
                });
        return seqs;
    }

    @Override
    public OptionalLong firstFrom(Position position) {
        return jdbc
                .query(
                        "select seq from forwarder_composite where (log_epoch, log_offset, log_index) >= (?, ?, ?)"
                                + " order by seq limit 1",
                        (row, n) -> row.getLong(1),
                        position.epoch(),
                        position.offset(),
                        position.index())
                .stream()
                .mapToLong(Long::longValue)
                .findFirst();
    }

    @Override
    public List<Message.Composite> read(CompositeFilter filter, long after, long upTo, int atMost) {
        return read(matching(filter, after, upTo), "seq", atMost);
    }

    @Override
    public List<Message.Composite> readBack(CompositeFilter filter, long upTo, int atMost) {
        return read(matching(filter, 0, upTo), "seq desc", atMost);
    }

    private List<Message.Composite> read(Condition where, String order, int atMost) {
        where.values().add(atMost);
        return jdbc.query(
                "select message" + where.sql() + " order by " + order + " limit ?",
                (row, n) -> (Message.Composite) Wire.decode(row.getBytes(1)),
                where.values().toArray());
    }

    @Override
    public long count(CompositeFilter filter, long after) {
        Condition where = matching(filter, after, Long.MAX_VALUE);
        return requireNonNull(jdbc.queryForObject(
                "select count(*)" + where.sql(), Long.class, where.values().toArray()));
    }

    @Override
    public NavigableMap<Long, Long> oldest(int atMost) {
        NavigableMap<Long, Long> times = new TreeMap<>();
        jdbc.query(
                "select seq, stored_at from forwarder_composite order by seq limit ?",
                row -> {
                    times.put(row.getLong(1), row.getLong(2));
                },
                atMost);
        return times;
    }

    @Override
    public void removeUpTo(long seq) {
        jdbc.update("delete from forwarder_composite where seq <= ?", seq);
    }

    @Override
    public Map<String, byte[]> notes(String prefix) {
        Map<String, byte[]> notes = new TreeMap<>();
        jdbc.query(
                "select name, content from forwarder_note where locate(?, name) = 1",
                row -> {
                    notes.put(row.getString(1), row.getBytes(2));
                },
                prefix);
        return notes;
    }

    @Override
    public Optional<byte[]> note(String name) {
        return jdbc
                .query("select content from forwarder_note where name = ?", (row, n) -> row.getBytes(1), name)
                .stream()
                .findAny();
    }

    @Override
    public void putNotes(Map<String, byte[]> notes) {
        database.write(() -> notes.forEach(
                (name, content) -> jdbc.update("merge into forwarder_note key (name) values (?, ?)", name, content)));
    }

    @Override
    public void removeNote(String name) {
        jdbc.update("delete from forwarder_note where name = ?", name);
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
    public void flush() {
        database.flush();
    }

    @Override
    public void writeTo(OutputStream out, Runnable pinned) throws IOException {
        tables.write(SHARED, out, pinned);
    }

    @Override
    public void replaceFrom(InputStream in, Bookmark bookmark, Consumer<byte[]> check) throws IOException {
        tables.replace(SHARED, in, () -> {
            jdbc.query("select content from forwarder_note", row -> {
                check.accept(row.getBytes(1));
            });
            save(bookmark);
        });
    }

    private static Condition matching(CompositeFilter filter, long after, long upTo) {
        var sql = new StringBuilder(" from forwarder_composite where seq > ? and seq <= ?");
        List<Object> values = new ArrayList<>(List.of(after, upTo));
        if (!filter.rules().isEmpty()) {
            sql.append(" and rule_name in (?")
                    .append(", ?".repeat(filter.rules().size() - 1))
                    .append(')');
            values.addAll(filter.rules());
        }
        if (filter.key() != null) {
            sql.append(" and key_digest = ?");
            values.add(digest(filter.key()));
        }
        if (filter.since() != null) {
            sql.append(" and event_time >= ?");
            values.add(filter.since());
        }
        return new Condition(sql.toString(), values);
    }

    /** A key may be far longer than an index should hold. */
    private static String digest(String key) {
        return new Digest().add(key).toId();
    }
}
