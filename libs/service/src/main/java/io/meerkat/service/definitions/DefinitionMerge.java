package io.meerkat.service.definitions;

import io.meerkat.bus.Bookmark;
import io.meerkat.bus.Delivery;
import io.meerkat.bus.protocol.ReadPosition;
import io.meerkat.model.definition.Kind;
import io.meerkat.replication.definitions.Definitions;
import io.meerkat.service.database.Bookmarks;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * Makes one owner's definitions out of those that were stored under other names. A process that runs all the services keeps
 * one set of definitions, while separate services keep one each, and either can be restored from the other's backup.
 * Release 0.1.0 kept a set for each service even in one process.
 *
 * <p>The sets may be from different places in the log. The follower goes on from the earliest, so each kind has a further
 * bookmark up to which its changes are passed over.
 */
final class DefinitionMerge {

    static final Comparator<Bookmark> LOG_ORDER = Comparator.comparing(
            (Bookmark bookmark) -> bookmark.equals(Bookmark.START) ? null : ReadPosition.of(bookmark),
            Comparator.nullsFirst(
                    Comparator.comparingLong(ReadPosition::epoch).thenComparingLong(ReadPosition::offset)));

    private final String owner;
    private final JdbcClient jdbc;
    private final Bookmarks bookmarks;

    DefinitionMerge(String owner, JdbcClient jdbc, Bookmarks bookmarks) {
        this.owner = owner;
        this.jdbc = jdbc;
        this.bookmarks = bookmarks;
    }

    /**
     * Takes each name of these kinds from the furthest set that knows it, and removes all else. The furthest set alone would
     * not do: a service that joined a site late lacks whatever had left the log by then. Call it in a transaction.
     */
    void merge(Set<Kind> kinds, Bookmark start) {
        for (Kind kind : kinds) {
            List<String> sources = jdbc
                    .sql(
                            "select service from support_definition where kind = ? union select service from support_deletion where kind = ?")
                    .params(kind.spelling(), kind.name())
                    .query((row, n) -> row.getString(1))
                    .list()
                    .stream()
                    .sorted(Comparator.comparing(this::bookmarkOf, LOG_ORDER).reversed())
                    .toList();
            if (!sources.isEmpty() && LOG_ORDER.compare(bookmarkOf(sources.get(0)), start) > 0) {
                bookmarks.save(markOf(kind), bookmarkOf(sources.get(0)));
            }
            sources.stream().filter(source -> !source.equals(owner)).forEach(source -> take(kind, source));
        }
        jdbc.sql("merge into support_restating key (service) select ? from support_restating limit 1")
                .param(owner)
                .update();
        for (String table : List.of("support_definition", "support_deletion", "support_restating")) {
            jdbc.sql("delete from " + table + " where service <> ?")
                    .param(owner)
                    .update();
        }
        jdbc.sql("delete from support_bookmark where reader like ?")
                .param("%" + Definitions.FOLLOWER_SUFFIX)
                .update();
        bookmarks.save(owner + Definitions.FOLLOWER_SUFFIX, start);
    }

    boolean includes(Kind kind, Delivery change) {
        Bookmark upTo = bookmarks.load(markOf(kind));
        return !upTo.equals(Bookmark.START) && LOG_ORDER.compare(change.bookmark(), upTo) <= 0;
    }

    void forgetBookmarksOfKinds() {
        jdbc.sql("delete from support_bookmark where reader like ?")
                .param(owner + Definitions.FOLLOWER_SUFFIX + ".%")
                .update();
    }

    Bookmark bookmarkOf(String service) {
        return bookmarks.load(service + Definitions.FOLLOWER_SUFFIX);
    }

    /** Gives the owner the source's definitions and deletions, except under names that the owner has already. */
    private void take(Kind kind, String source) {
        Map<String, String> kindByTable =
                Map.of("support_definition", kind.spelling(), "support_deletion", kind.name());
        String known = """
    select name from support_definition where service = ? and kind = ?
    union select name from support_deletion where service = ? and kind = ?
    """;
        kindByTable.forEach((table, stored) -> jdbc.sql(
                        "delete from " + table + " where service = ? and kind = ? and name in (" + known + ")")
                .params(source, stored, owner, kind.spelling(), owner, kind.name())
                .update());
        kindByTable.forEach(
                (table, stored) -> jdbc.sql("update " + table + " set service = ? where service = ? and kind = ?")
                        .params(owner, source, stored)
                        .update());
    }

    private String markOf(Kind kind) {
        return owner + Definitions.FOLLOWER_SUFFIX + "." + kind.spelling();
    }
}
