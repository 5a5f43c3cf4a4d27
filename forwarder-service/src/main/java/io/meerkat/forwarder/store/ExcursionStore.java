package io.meerkat.forwarder.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.meerkat.jpa.HistoryIndexes;
import io.meerkat.messages.Message;
import io.meerkat.messages.Wire;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.service.database.Database;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * The alarm history in H2, with one row for each alarm. It is made from the stored composite events, in batches and away
 * from the path of their delivery. So the history of an earlier release becomes alarm history with no migration of its own.
 * Thread-safe.
 */
@Component
public final class ExcursionStore {
    private static final String NOTE = "excursions";
    private static final int BATCH_ROWS = 2_000;

    /** Selects the excursions that overlap a period. A null matches all. */
    public record Filter(@Nullable String rule, @Nullable String key, long since, long until) {}

    /** The place of an excursion in the order of their starts. */
    public record Place(long start, String alarmId) {}

    /**
     * How far the history reaches.
     *
     * @param readUpTo the last row of the composite events that it has taken in
     * @param begins when this site began to keep it
     * @param removedUpTo by rule, the latest end of an excursion that has been removed
     */
    public record Extent(long readUpTo, long begins, Map<String, Long> removedUpTo) {}

    private record Arrival(CompositeEvent event, long storedAt) {}

    private record Closed(String rule, long count, long oldest) {}

    private final Database database;
    private final JdbcTemplate template;
    private final JdbcClient jdbc;

    ExcursionStore(Database database, DataSource source) {
        this.database = database;
        this.template = new JdbcTemplate(source);
        this.jdbc = JdbcClient.create(source);
    }

    /** Takes in every composite event that is stored by now. */
    public Extent catchUp(long now) {
        long last = lastRow();
        Extent extent;
        do {
            extent = step(now);
        } while (extent.readUpTo() < Math.min(last, lastRow()));
        return extent;
    }

    /** Takes in one batch, and says whether more composite events are waiting. */
    public boolean advance(long now) {
        return step(now).readUpTo() < lastRow();
    }

    /** Takes in these rows of the composite events, which are about to be removed. */
    void takeInUpTo(long seq) {
        while (extent().map(Extent::readUpTo).orElse(0L) < Math.min(seq, lastRow())) {
            step(Long.MAX_VALUE);
        }
    }

    public List<StoredExcursion> read(Filter filter, @Nullable Place after, boolean oldestFirst, int atMost) {
        Place from = after != null ? after : new Place(oldestFirst ? Long.MIN_VALUE : Long.MAX_VALUE, "");
        String past = oldestFirst ? ">" : "<";
        // In one query, H2 would go through all the alarms of a flood that began together, again for each page.
        List<StoredExcursion> found = new ArrayList<>(
                select("started_at = :start and alarm_id " + past + " :alarmId", filter, from, oldestFirst, atMost));
        if (found.size() < atMost) {
            found.addAll(select("started_at " + past + " :start", filter, from, oldestFirst, atMost - found.size()));
        }
        return found;
    }

    private List<StoredExcursion> select(String range, Filter filter, Place from, boolean oldestFirst, int atMost) {
        return jdbc.sql("""
                        select content from forwarder_excursion use index (forwarder_excursion_start)
                        where %1$s
                            and started_at < :until and (ended_at > :since or started_at >= :since)
                            and (:rule is null or rule_name = :rule) and (:key is null or key_digest = :key)
                        order by started_at %2$s, alarm_id %2$s limit :atMost
                        """.formatted(range, oldestFirst ? "asc" : "desc"))
                .param("start", from.start())
                .param("alarmId", from.alarmId())
                .param("since", filter.since())
                .param("until", filter.until())
                .param("rule", filter.rule())
                .param("key", filter.key() == null ? null : HistoryIndexes.digestOf(filter.key()))
                .param("atMost", atMost)
                .query((row, n) -> StoredNotes.decode(row.getBytes(1), StoredExcursion.class))
                .list();
    }

    public long count() {
        return jdbc.sql("select count(*) from forwarder_excursion")
                .query(Long.class)
                .single();
    }

    /**
     * Removes some cleared excursions that are too old or too many, and says whether it found any. The rule that has the most
     * gives way first, so that one which chatters cannot push out the others' history.
     */
    public synchronized boolean prune(long closedBefore, int most) {
        long dated = RecordAges.earliestKnown(closedBefore);
        List<Closed> rules = jdbc.sql("""
                        select rule_name, count(closed_at), min(case when closed_at >= ? then closed_at else ? end)
                        from forwarder_excursion group by rule_name having count(closed_at) > 0 order by 2 desc, 1
                        """)
                .params(dated, closedBefore)
                .query((row, n) -> new Closed(row.getString(1), row.getLong(2), row.getLong(3)))
                .list();
        List<Closed> aged =
                rules.stream().filter(rule -> rule.oldest() < closedBefore).toList();
        aged.forEach(rule -> remove(rule.rule(), dated, closedBefore, BATCH_ROWS));
        if (!aged.isEmpty()) {
            return true;
        }
        long excess = count() - most;
        if (excess <= 0 || rules.isEmpty()) {
            return false;
        }
        // Rules that have equally many give way by turns, a tenth at a time.
        long lead = rules.get(0).count() - (rules.size() > 1 ? rules.get(1).count() : 0);
        long share = Math.max(lead, rules.get(0).count() / 10 + 1);
        remove(rules.get(0).rule(), Long.MIN_VALUE, Long.MAX_VALUE, Math.min(Math.min(excess, share), BATCH_ROWS));
        return true;
    }

    private void remove(String rule, long closedFrom, long closedBefore, long atMost) {
        database.write(() -> {
            long latest = jdbc.sql("""
                            select max(ended_at) from old table (delete from forwarder_excursion where alarm_id in (
                                select alarm_id from forwarder_excursion where rule_name = ?
                                and closed_at >= ? and closed_at < ? order by rule_name, closed_at limit ?))
                            """)
                    .params(rule, closedFrom, closedBefore, atMost)
                    .query(Long.class)
                    .single();
            Extent extent = extent().orElseThrow();
            Map<String, Long> removedUpTo = new TreeMap<>(extent.removedUpTo());
            removedUpTo.merge(rule, latest, Math::max);
            save(new Extent(extent.readUpTo(), extent.begins(), removedUpTo));
        });
    }

    private synchronized Extent step(long now) {
        Extent before = extent().orElseGet(() -> save(first(now)));
        long upTo = Math.min(before.readUpTo() + BATCH_ROWS, lastRow());
        if (upTo <= before.readUpTo()) {
            return before;
        }
        var after = new Extent(upTo, before.begins(), before.removedUpTo());
        database.write(() -> {
            takeIn(alarmEvents(before.readUpTo(), upTo));
            save(after);
        });
        return after;
    }

    private Extent first(long now) {
        return jdbc.sql("select seq, stored_at from forwarder_composite order by seq limit 1")
                .query((row, n) -> new Extent(row.getLong(1) - 1, Math.min(now, row.getLong(2)), Map.of()))
                .optional()
                .orElse(new Extent(0, now, Map.of()));
    }

    private List<Arrival> alarmEvents(long after, long upTo) {
        List<Arrival> arrivals = new ArrayList<>();
        jdbc.sql("select message, stored_at from forwarder_composite where seq > ? and seq <= ? order by seq")
                .params(after, upTo)
                .query(row -> {
                    byte[] message = row.getBytes(1);
                    // This spares decoding a flood of matches, which have no such property.
                    if (new String(message, ISO_8859_1).contains("\"alarmId\"")) {
                        var composite = (Message.Composite) Wire.decode(message);
                        if (composite.notice() == null) {
                            arrivals.add(new Arrival(composite.event(), row.getLong(2)));
                        }
                    }
                });
        arrivals.removeIf(arrival -> arrival.event().alarmId() == null);
        return arrivals;
    }

    private void takeIn(List<Arrival> arrivals) {
        Map<String, StoredExcursion> known = new HashMap<>();
        template.query(
                "select alarm_id, content from forwarder_excursion where alarm_id = any(?)",
                statement -> statement.setObject(
                        1, arrivals.stream().map(each -> each.event().alarmId()).toArray(String[]::new)),
                row -> {
                    known.put(row.getString(1), StoredNotes.decode(row.getBytes(2), StoredExcursion.class));
                });
        Map<String, Arrival> changed = new HashMap<>();
        for (Arrival arrival : arrivals) {
            String id = requireNonNull(arrival.event().alarmId());
            StoredExcursion next = StoredExcursion.after(known.get(id), arrival.event());
            if (!next.equals(known.put(id, next))) {
                changed.put(id, arrival);
            }
        }
        List<Object[]> rows = new ArrayList<>();
        changed.forEach((id, last) -> {
            StoredExcursion excursion = requireNonNull(known.get(id));
            rows.add(new Object[] {
                id,
                excursion.rule(),
                HistoryIndexes.digestOf(last.event().key()),
                excursion.start(),
                requireNonNullElse(excursion.end(), Long.MAX_VALUE),
                excursion.end() == null ? null : last.storedAt(),
                StoredNotes.encode(excursion)
            });
        });
        template.batchUpdate("merge into forwarder_excursion key (alarm_id) values (?, ?, ?, ?, ?, ?, ?)", rows);
    }

    private long lastRow() {
        return jdbc.sql("select coalesce(max(seq), 0) from forwarder_composite")
                .query(Long.class)
                .single();
    }

    private Optional<Extent> extent() {
        return jdbc.sql("select content from forwarder_note where name = ?")
                .param(NOTE)
                .query((row, n) -> StoredNotes.decode(row.getBytes(1), Extent.class))
                .optional();
    }

    private Extent save(Extent extent) {
        jdbc.sql("merge into forwarder_note key (name) values (?, ?)")
                .params(NOTE, StoredNotes.encode(extent))
                .update();
        return extent;
    }
}
