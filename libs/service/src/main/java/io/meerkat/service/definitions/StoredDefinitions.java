package io.meerkat.service.definitions;

import io.meerkat.bus.Bookmark;
import io.meerkat.host.CannotStartException;
import io.meerkat.messages.catalog.Registered;
import io.meerkat.model.BadInputException;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.value.Json;
import io.meerkat.model.value.Node;
import io.meerkat.replication.definitions.DefinitionStore;
import io.meerkat.replication.definitions.DefinitionVersion;
import io.meerkat.replication.following.Bookmarks;
import io.meerkat.service.database.Database;
import io.meerkat.service.database.Tables;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.jdbc.core.simple.JdbcClient;

/** One service's definitions and their earlier versions, in the database. */
final class StoredDefinitions implements DefinitionStore {
    private static final int DELETIONS_KEPT = 10_000;
    private static final int VERSIONS_KEPT = 50;
    private static final String ONE_NAME = " from support_definition where service = ? and kind = ? and name = ?";

    private final String service;
    private final Database database;
    private final Bookmarks bookmarks;

    private final JdbcClient jdbc;
    private final Tables tables;
    private final List<Tables.Rows> rows;

    StoredDefinitions(String service, Database database, Bookmarks bookmarks, JdbcClient jdbc, Tables tables) {
        this.jdbc = jdbc;
        this.tables = tables;
        this.rows = Stream.of("support_definition", "support_deletion")
                .map(table -> new Tables.Rows(table, "service = '" + service + "'"))
                .toList();
        this.service = service;
        this.database = database;
        this.bookmarks = bookmarks;
    }

    @Override
    public String reader() {
        return service + ".definitions";
    }

    @Override
    public List<Registered> inForce() {
        String newest = """
                select * from support_definition d where service = ? and version = (
                    select max(version) from support_definition same
                    where same.service = d.service and same.kind = d.kind and same.name = d.name)
                order by kind, name
                """;
        return jdbc.sql(newest)
                .param(service)
                .query((row, n) -> registered(row))
                .list();
    }

    @Override
    public List<DefinitionVersion> versions(Kind kind, String name, int below, int limit) {
        return jdbc.sql("select *" + ONE_NAME + " and version < ? order by version desc limit ?")
                .params(service, kind.spelling(), name, below, limit)
                .query((row, n) -> new DefinitionVersion(
                        row.getInt("version"),
                        row.getString("revision"),
                        Node.root(Json.parse(row.getString("document"))).object()))
                .list();
    }

    @Override
    public List<Deletion> deletions() {
        return jdbc.sql("select kind, name, revision from support_deletion where service = ? order by revision")
                .param(service)
                .query((row, n) -> new Deletion(Kind.valueOf(row.getString(1)), row.getString(2), row.getString(3)))
                .list();
    }

    @Override
    public Optional<Deletion> deletion(Kind kind, String name) {
        return jdbc.sql("select revision from support_deletion where service = ? and kind = ? and name = ?")
                .params(service, kind.name(), name)
                .query((row, n) -> new Deletion(kind, name, row.getString(1)))
                .optional();
    }

    @Override
    public void put(Registered entry, Bookmark bookmark) {
        Definition definition = entry.definition();
        commit(bookmark, () -> {
            // A restated entry can be of another incarnation, or have a version that was given twice.
            String kind = definition.kind().spelling();
            jdbc.sql("delete" + ONE_NAME + " and (version <= ? or version >= ? or incarnation <> ?)")
                    .params(service, kind, definition.name())
                    .params(entry.version() - VERSIONS_KEPT, entry.version(), entry.incarnation())
                    .update();
            jdbc.sql("insert into support_definition values (?, ?, ?, ?, ?, ?, ?)")
                    .params(service, kind, definition.name(), entry.version())
                    .params(entry.revision(), entry.incarnation(), Json.write(definition.document()))
                    .update();
            jdbc.sql("delete from support_deletion where service = ? and kind = ? and name = ? and revision < ?")
                    .params(service, definition.kind().name(), definition.name(), entry.revision())
                    .update();
        });
    }

    @Override
    public void delete(Deletion deletion, Bookmark bookmark) {
        commit(bookmark, () -> {
            jdbc.sql("delete" + ONE_NAME)
                    .params(service, deletion.kind().spelling(), deletion.name())
                    .update();
            jdbc.sql("merge into support_deletion key (service, kind, name) values (?, ?, ?, ?)")
                    .params(service, deletion.kind().name(), deletion.name(), deletion.revision())
                    .update();
            jdbc.sql(
                            "delete from support_deletion where service = ? and revision < (select revision from support_deletion where service = ? order by revision desc offset ? rows fetch first row only)")
                    .params(service, service, DELETIONS_KEPT)
                    .update();
        });
    }

    @Override
    public boolean owesRestating() {
        return !jdbc.sql("select 1 from support_restating where service = ?")
                .param(service)
                .query()
                .singleColumn()
                .isEmpty();
    }

    @Override
    public void owesRestating(boolean owes) {
        jdbc.sql(
                        owes
                                ? "merge into support_restating key (service) values (?)"
                                : "delete from support_restating where service = ?")
                .param(service)
                .update();
    }

    @Override
    public void writeTo(OutputStream out, Runnable pinned) throws IOException {
        tables.write(rows, out, pinned);
    }

    @Override
    public void replaceFrom(InputStream in, Bookmark bookmark) throws IOException {
        tables.replace(rows, in, () -> {
            // Reading them refuses, and so undoes, definitions that only a later release understands.
            inForce();
            bookmarks.save(reader(), bookmark);
        });
    }

    /** Of any definition or deletion, or empty if there has been none. Revisions sort by time. */
    String newestRevision() {
        String newest = """
                select coalesce(max(revision), '') from (
                    select revision from support_definition where service = ?
                    union all select revision from support_deletion where service = ?)
                """;
        return jdbc.sql(newest).params(service, service).query(String.class).single();
    }

    /** Writes the definitions together with the place in the log that they are from. */
    void backUp(OutputStream out) throws IOException {
        tables.write(rowsWithBookmark(), out, () -> {});
    }

    void restore(InputStream in) throws IOException {
        tables.replace(rowsWithBookmark(), in, () -> {});
    }

    private List<Tables.Rows> rowsWithBookmark() {
        var bookmark = new Tables.Rows("support_bookmark", "reader = '" + reader() + "'");
        return Stream.concat(rows.stream(), Stream.of(bookmark)).toList();
    }

    private void commit(Bookmark bookmark, Runnable work) {
        database.writeDurably(() -> {
            work.run();
            bookmarks.save(reader(), bookmark);
        });
    }

    private static Registered registered(ResultSet row) throws SQLException {
        try {
            return new Registered(
                    Definition.parseAccepted(Json.parse(row.getString("document"))),
                    row.getInt("version"),
                    row.getString("revision"),
                    row.getString("incarnation"));
        } catch (BadInputException e) {
            throw new CannotStartException(
                    "This release cannot read the stored " + row.getString("kind") + " '" + row.getString("name")
                            + "': " + e.getMessage(),
                    "Run the release that wrote it, or a later one.",
                    e);
        }
    }
}
