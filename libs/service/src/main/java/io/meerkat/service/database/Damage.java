package io.meerkat.service.database;

import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.h2.api.ErrorCode;
import org.h2.mvstore.DataUtils;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.MVStoreException;

/**
 * Checks whether the content of an H2 file is broken. A check returns the damage as a phrase that can follow "because". It
 * throws if the file is merely locked, unreadable, on a full disk or of a later format, since such a file must be left alone.
 *
 * <p>This is the only class that uses H2's storage API, MVStore, and only on a file that is not open as a database. JDBC neither
 * shows a file's header, nor has an error code for a missing chunk.
 */
final class Damage {
    private static final String CORRUPT = "part of it is corrupt";
    private static final String EMPTY = "it has lost all its tables";
    private static final Set<Integer> BROKEN_CONTENT =
            Set.of(DataUtils.ERROR_FILE_CORRUPT, DataUtils.ERROR_CHUNK_NOT_FOUND, DataUtils.ERROR_BLOCK_NOT_FOUND);

    /** A query for each table, and one for each index that reads nothing else. */
    private static final String READS = """
            select 'select * from ' || quote_ident(table_name)
            from information_schema.tables where table_schema = 'PUBLIC' and table_type = 'BASE TABLE'
            union all
            select 'select ' || quote_ident(column_name) || ' from ' || quote_ident(table_name)
                || ' use index (' || quote_ident(index_name) || ') order by 1'
            from information_schema.index_columns where table_schema = 'PUBLIC' and ordinal_position = 1
            """;

    private Damage() {}

    static boolean isShownBy(Throwable failure) {
        return causes(failure)
                .anyMatch(cause -> cause instanceof MVStoreException store
                        ? BROKEN_CONTENT.contains(store.getErrorCode()) || store.getCause() instanceof EOFException
                        : cause instanceof SQLException sql && sql.getErrorCode() == ErrorCode.FILE_CORRUPTED_1);
    }

    static boolean isLaterFormat(Throwable failure) {
        return causes(failure)
                .anyMatch(cause -> cause instanceof MVStoreException store
                        && store.getErrorCode() == DataUtils.ERROR_UNSUPPORTED_FORMAT);
    }

    /** Opens the file read-only. Opened as a database, an empty file would pass for a new one, and a damaged one be written over. */
    static Optional<String> ofFile(Path file) throws IOException {
        if (Files.size(file) == 0) {
            return Optional.of("it is empty");
        }
        try (MVStore store =
                new MVStore.Builder().fileName("retry:" + file).readOnly().open()) {
            // The header can be trusted only after a clean stop. After a crash, H2 rightly goes back to the last whole
            // version.
            Map<String, Object> header = store.getStoreHeader();
            if (header.containsKey("clean")
                    && DataUtils.readHexLong(header, "version", 0) > store.getCurrentVersion()) {
                return Optional.of("its end is missing");
            }
            return store.getMapNames().isEmpty() ? Optional.of(EMPTY) : Optional.empty();
        } catch (MVStoreException e) {
            if (isShownBy(e)) {
                return Optional.of("its header or its list of contents is corrupt");
            }
            throw new IOException(e.getMessage(), e);
        }
    }

    /** Reads up to {@code maxRows} rows of every table and index. */
    static Optional<String> ofTables(Path database, long maxRows) throws SQLException {
        try (Connection connection = ConnectionPool.connect(database);
                Statement statement = connection.createStatement()) {
            List<String> reads = new ArrayList<>();
            try (ResultSet found = statement.executeQuery(READS)) {
                while (found.next()) {
                    reads.add(found.getString(1));
                }
            }
            // Otherwise H2 gathers a whole table before it gives the first row.
            statement.execute("set lazy_query_execution true");
            for (String read : reads) {
                try (ResultSet rows = statement.executeQuery(read)) {
                    for (long count = 0; count < maxRows && rows.next(); count++) {
                        // Reaching a row reads and checks its page.
                    }
                }
            }
            return reads.isEmpty() ? Optional.of(EMPTY) : Optional.empty();
        } catch (SQLException e) {
            if (isShownBy(e)) {
                return Optional.of(CORRUPT);
            }
            throw e;
        }
    }

    private static Stream<Throwable> causes(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause);
    }
}
