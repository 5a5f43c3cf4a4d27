package io.meerkat.forwarder.store;

import io.meerkat.messages.AuditEntry;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** The audit list in H2, in order of time. Thread-safe. */
@Component
public final class AuditStore {
    private static final int REMOVED_AT_ONCE = 1_000;

    /** Selects entries. A null matches all, and a target such as {@code rules} also matches each {@code rules/NAME}. */
    public record Filter(
            @Nullable String author,
            @Nullable String operation,
            @Nullable String target,
            long since,
            long until) {}

    private final JdbcClient jdbc;

    AuditStore(DataSource source) {
        this.jdbc = JdbcClient.create(source);
    }

    /** An entry may come twice, and the word that a change is unconfirmed never replaces its outcome. */
    void put(AuditEntry entry) {
        if (entry.phase() == AuditEntry.Phase.WITHDRAWN) {
            jdbc.sql("delete from forwarder_audit where id = ?")
                    .param(entry.id())
                    .update();
        } else if (entry.phase() == AuditEntry.Phase.DONE || !has(entry.id())) {
            jdbc.sql("merge into forwarder_audit key (id) values (?, ?, ?, ?, ?, ?)")
                    .params(entry.id(), entry.author(), entry.operation(), entry.target())
                    .params(entry.time(), StoredNotes.encode(entry))
                    .update();
        }
    }

    /** Returns the matching entries that follow the one with the id {@code after} in the given direction. */
    public List<AuditEntry> read(Filter filter, @Nullable String after, boolean oldestFirst, int atMost) {
        return jdbc.sql("""
                        select content from forwarder_audit
                        where id %s :after and made_at >= :since and made_at < :until
                            and (:author is null or author = :author)
                            and (:operation is null or operation = :operation)
                            and (:target is null or locate(:target || '/', target || '/') = 1)
                        order by id %s limit :atMost
                        """.formatted(oldestFirst ? ">" : "<", oldestFirst ? "asc" : "desc"))
                .param("after", after != null ? after : oldestFirst ? "" : "~")
                .param("since", filter.since())
                .param("until", filter.until())
                .param("author", filter.author())
                .param("operation", filter.operation())
                .param("target", filter.target())
                .param("atMost", atMost)
                .query((row, n) -> StoredNotes.decode(row.getBytes(1), AuditEntry.class))
                .list();
    }

    /**
     * Removes some of the entries that are too old or too many, and says whether more may be left. The commonest operation
     * gives way first, so that a program which rewrites a table all day does not push out who changed a rule.
     */
    public boolean prune(long madeBefore, int most) {
        int old = jdbc.sql("""
                        delete from forwarder_audit where made_at < ?
                            and id in (select id from forwarder_audit where made_at >= ? order by id limit ?)
                        """)
                .params(madeBefore, RecordAges.earliestKnown(madeBefore), REMOVED_AT_ONCE)
                .update();
        long excess = jdbc.sql("select count(*) from forwarder_audit")
                        .query(Long.class)
                        .single()
                - most;
        if (excess > 0) {
            jdbc.sql("""
                            delete from forwarder_audit where id in (
                                select id from forwarder_audit where operation = (
                                    select operation from forwarder_audit
                                    group by operation order by count(*) desc, operation limit 1)
                                order by id limit ?)
                            """).param(Math.min(excess, REMOVED_AT_ONCE)).update();
        }
        return old == REMOVED_AT_ONCE || excess > 0;
    }

    private boolean has(String id) {
        return jdbc.sql("select count(*) from forwarder_audit where id = ?")
                        .param(id)
                        .query(Long.class)
                        .single()
                > 0;
    }
}
