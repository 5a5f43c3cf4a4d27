package io.meerkat.connectors.jdbc;

import static java.util.stream.Collectors.joining;

import io.meerkat.model.definition.JdbcCall;
import io.meerkat.model.definition.JdbcDatabase;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.value.Json;
import io.meerkat.model.value.Node;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** A composite event as a row of its table. Names are quoted and values are bound, so neither is ever read as SQL. */
public final class TableRow {
    private enum Type {
        TEXT,
        TIME,
        JSON
    }

    private record Column(String name, Type type, Function<CompositeEvent, @Nullable Object> value) {}

    private static final List<Column> COLUMNS = List.of(
            new Column("id", Type.TEXT, CompositeEvent::id),
            new Column("rule", Type.TEXT, CompositeEvent::rule),
            new Column("rule_key", Type.TEXT, CompositeEvent::key),
            new Column("source", Type.TEXT, CompositeEvent::source),
            new Column("state", Type.TEXT, event -> Node.spelling(event.state())),
            new Column("severity", Type.TEXT, CompositeEvent::severity),
            new Column("message", Type.TEXT, CompositeEvent::message),
            new Column("alarm_id", Type.TEXT, CompositeEvent::alarmId),
            new Column("event_time", Type.TIME, CompositeEvent::time),
            new Column("detected_at", Type.TIME, CompositeEvent::detectedAt),
            new Column("data", Type.JSON, event -> event.data().toMap()),
            new Column("document", Type.JSON, CompositeEvent::toDocument));

    private static final Set<String> NO_SUCH_TABLE = Set.of("42P01", "42S02", "42S03", "42S04");

    /** When two sinks create one table at once, the slower gets one of these states. */
    private static final Set<String> TABLE_EXISTS = Set.of("23505", "42P07", "42710", "42S01");

    /** The user may not read the id, or it is unique only together with another column, as in a partitioned table. */
    private static final Set<String> CANNOT_ASK_FOR_ID = Set.of("42501", "42P10");

    private static final Pattern JSON_ESCAPE = Pattern.compile("\\\\(u0000|.)");

    private final JdbcCall call;
    private final CompositeEvent event;
    private final boolean postgres;

    TableRow(JdbcCall call, CompositeEvent event) {
        this.call = call;
        this.event = event;
        this.postgres = call.database() instanceof JdbcDatabase.Postgres;
    }

    JdbcDatabase database() {
        return call.database();
    }

    /**
     * Writing the row twice is harmless. The table is created only if it is missing, so a user who may only insert can
     * write.
     */
    void writeTo(Connection connection) throws SQLException {
        // The statement's own timeout comes first, which leaves nothing running on the server.
        connection.setNetworkTimeout(Runnable::run, (seconds() + 5) * 1000);
        try {
            insert(connection);
        } catch (SQLException e) {
            if (!NO_SUCH_TABLE.contains(JdbcCaller.stateOf(e))) {
                throw e;
            }
            create(connection);
            insert(connection);
        }
        if (call.database() instanceof JdbcDatabase.H2File) {
            // H2 commits in memory, and the sink is about to move on.
            execute(connection, "checkpoint sync");
        }
    }

    private void insert(Connection connection) throws SQLException {
        String into = table() + each(column -> quote(column.name()));
        String values = " values" + each(column -> postgres && column.type() == Type.JSON ? "?::jsonb" : "?");
        if (!postgres) {
            update(connection, "merge into " + into + " key (" + quote("id") + ")" + values);
            return;
        }
        // Naming the conflict's column takes the right to read it, so that is done only after a conflict.
        // It fails if the conflict was with another of the table's constraints, and the row is no repeat.
        if (update(connection, "insert into " + into + values + " on conflict do nothing") == 0) {
            try {
                update(connection, "insert into " + into + values + " on conflict (id) do nothing");
            } catch (SQLException e) {
                if (!CANNOT_ASK_FOR_ID.contains(JdbcCaller.stateOf(e))) {
                    throw e;
                }
                insertUnlessRepeat(connection, "insert into " + into + values);
            }
        }
    }

    /** A plain insert fails with the name of the index that it breaks, and any user may look up that index's columns. */
    private void insertUnlessRepeat(Connection connection, String insert) throws SQLException {
        try {
            update(connection, insert);
        } catch (PSQLException e) {
            ServerErrorMessage error = e.getServerErrorMessage();
            if (error == null || !"23505".equals(e.getSQLState()) || !indexHasId(connection, error)) {
                throw e;
            }
        }
    }

    private boolean indexHasId(Connection connection, ServerErrorMessage conflict) throws SQLException {
        String sql = """
        select 1 from pg_class c
            join pg_namespace n on n.oid = c.relnamespace
            join pg_attribute a on a.attrelid = c.oid
        where n.nspname = ? and c.relname = ? and a.attname = 'id'
        """;
        try (PreparedStatement query = connection.prepareStatement(sql)) {
            query.setQueryTimeout(seconds());
            query.setString(1, conflict.getSchema());
            query.setString(2, conflict.getConstraint());
            try (ResultSet found = query.executeQuery()) {
                return found.next();
            }
        }
    }

    /** Says which rights a sink needs, for a user who lacks one. */
    String rightsNeeded() {
        return "does not let this user write to the table; GRANT INSERT ON " + table()
                + " and USAGE on its schema or, if the table does not exist yet, CREATE on the schema";
    }

    private int update(Connection connection, String sql) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            statement.setQueryTimeout(seconds());
            for (int i = 0; i < COLUMNS.size(); i++) {
                bind(statement, i + 1, COLUMNS.get(i));
            }
            return statement.executeUpdate();
        }
    }

    /** PostgreSQL cannot store the character 0, in text or in JSON. */
    private void bind(PreparedStatement statement, int index, Column column) throws SQLException {
        Object value = column.value().apply(event);
        if (column.type() == Type.JSON) {
            statement.setString(
                    index,
                    JSON_ESCAPE
                            .matcher(Json.write(value))
                            .replaceAll(escape -> escape.group(1).length() > 1
                                    ? "\uFFFD"
                                    : Matcher.quoteReplacement(escape.group())));
        } else if (value instanceof Long millis) {
            statement.setObject(index, Instant.ofEpochMilli(millis).atOffset(ZoneOffset.UTC));
        } else {
            statement.setString(index, value == null ? null : value.toString().replace('\0', '\uFFFD'));
        }
    }

    private void create(Connection connection) throws SQLException {
        String columns = each(column ->
                quote(column.name()) + " " + typeOf(column) + (column.name().equals("id") ? " primary key" : ""));
        try {
            execute(connection, "create table if not exists " + table() + columns);
        } catch (SQLException e) {
            if (!TABLE_EXISTS.contains(JdbcCaller.stateOf(e))) {
                throw e;
            }
        }
    }

    private void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.setQueryTimeout(seconds());
            statement.execute(sql);
        }
    }

    private String typeOf(Column column) {
        if (column.type() == Type.TIME) {
            return "timestamp with time zone";
        }
        return !postgres ? "varchar" : column.type() == Type.JSON ? "jsonb" : "text";
    }

    private String table() {
        return call.table().stream().map(this::quote).collect(joining("."));
    }

    /** A plain name gets the letter case that the database gives it without quotes, so that people's queries find it. */
    private String quote(String name) {
        if (name.matches("[A-Za-z_]\\w*")) {
            name = postgres ? name.toLowerCase(Locale.ROOT) : name.toUpperCase(Locale.ROOT);
        }
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    private int seconds() {
        return (int) call.timeout().plusMillis(999).toSeconds();
    }

    private static String each(Function<Column, String> text) {
        return COLUMNS.stream().map(text).collect(joining(", ", " (", ")"));
    }
}
