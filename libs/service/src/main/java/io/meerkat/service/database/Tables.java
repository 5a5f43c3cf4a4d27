package io.meerkat.service.database;

import io.meerkat.model.value.Json;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;

/**
 * Copies tables row by row, to another replica's database or to a backup. It does not move the counter of an identity column,
 * so a service must number its rows itself. Thread-safe.
 */
public final class Tables {
    private static final int FORMAT = 1;
    private static final int BATCH_ROWS = 100;

    private final DataSource source;
    private final JdbcTemplate jdbc;
    private final Database database;

    Tables(DataSource source, Database database) {
        this.source = source;
        this.jdbc = new JdbcTemplate(source);
        this.database = database;
    }

    /**
     * Names a table, or those of its rows that meet a condition. Both are SQL, and so must never come from a user.
     */
    public record Rows(String table, String condition) {
        public static Rows of(String table) {
            return new Rows(table, "true");
        }

        private String from() {
            return " from " + table + " where " + condition;
        }
    }

    /** Writes the rows as they are committed now. Runs {@code pinned} once later commits can no longer show. */
    public void write(List<Rows> tables, OutputStream target, Runnable pinned) throws IOException {
        var out = new DataOutputStream(target);
        out.writeInt(FORMAT);
        try (Connection connection = source.getConnection();
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            // At this level, H2 fixes its view of every table at the first read of any.
            connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
            statement.executeQuery("select 1 from support_bookmark limit 1").close();
            pinned.run();
            // Otherwise H2 gathers a whole table, in memory or a temporary file, before it gives the first row.
            statement.execute("set lazy_query_execution true");
            try {
                for (Rows rows : tables) {
                    try (ResultSet result = statement.executeQuery("select *" + rows.from())) {
                        write(result, out);
                    }
                }
            } finally {
                statement.execute("set lazy_query_execution false");
            }
            connection.rollback();
        } catch (SQLException e) {
            throw new IOException("the database cannot be read: " + e.getMessage(), e);
        }
        out.flush();
    }

    /** Replaces the rows with those that {@link #write} wrote, and does {@code also} in the same durable transaction. */
    public void replace(List<Rows> tables, InputStream from, Runnable also) throws IOException {
        var in = new DataInputStream(from);
        int format = in.readInt();
        if (format != FORMAT) {
            throw new IOException(
                    "its tables have format " + format + ", which only a later release of Meerkat can read");
        }
        try {
            database.writeDurably(() -> {
                for (Rows rows : tables) {
                    jdbc.update("delete" + rows.from());
                    jdbc.execute((ConnectionCallback<Boolean>) connection -> insert(rows, in, connection));
                }
                also.run();
            });
        } catch (UncheckedIOException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    private static void write(ResultSet result, DataOutputStream out) throws SQLException, IOException {
        ResultSetMetaData columns = result.getMetaData();
        out.writeUTF(describe(columns));
        while (result.next()) {
            out.writeBoolean(true);
            for (int i = 1; i <= columns.getColumnCount(); i++) {
                byte[] value = isBinary(columns, i) ? result.getBytes(i) : bytesOf(result.getString(i));
                out.writeInt(value == null ? -1 : value.length);
                out.write(value == null ? new byte[0] : value);
            }
        }
        out.writeBoolean(false);
    }

    private static boolean insert(Rows rows, DataInputStream in, Connection connection) throws SQLException {
        try (PreparedStatement select = connection.prepareStatement("select *" + rows.from())) {
            ResultSetMetaData columns = select.getMetaData();
            if (!in.readUTF().equals(describe(columns))) {
                throw new IOException("its table " + rows.table() + " is that of another release of Meerkat");
            }
            String places = String.join(", ", Collections.nCopies(columns.getColumnCount(), "?"));
            try (PreparedStatement insert =
                    connection.prepareStatement("insert into " + rows.table() + " values (" + places + ")")) {
                for (long count = 1; in.readBoolean(); count++) {
                    for (int i = 1; i <= columns.getColumnCount(); i++) {
                        byte[] value = readValue(in);
                        insert.setObject(i, value == null || isBinary(columns, i) ? value : textOf(value));
                    }
                    insert.addBatch();
                    if (count % BATCH_ROWS == 0) {
                        insert.executeBatch();
                    }
                }
                insert.executeBatch();
            }
            return true;
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
    }

    private static byte @Nullable [] readValue(DataInputStream in) throws IOException {
        int length = in.readInt();
        byte[] value = length < 0 ? null : in.readNBytes(length);
        if (value != null && value.length < length) {
            throw new EOFException("its tables are cut short");
        }
        return value;
    }

    /** Text is written as JSON, which unlike UTF-8 preserves half of a surrogate pair. */
    private static byte @Nullable [] bytesOf(@Nullable String text) {
        return text == null ? null : Json.MAPPER.writeValueAsBytes(text);
    }

    private static String textOf(byte[] bytes) {
        return Json.MAPPER.readValue(bytes, String.class);
    }

    private static boolean isBinary(ResultSetMetaData columns, int column) throws SQLException {
        return columns.getColumnType(column) == Types.VARBINARY;
    }

    private static String describe(ResultSetMetaData columns) throws SQLException {
        var text = new StringJoiner(",");
        for (int i = 1; i <= columns.getColumnCount(); i++) {
            text.add(columns.getColumnName(i) + " " + columns.getColumnType(i));
        }
        return text.toString();
    }
}
