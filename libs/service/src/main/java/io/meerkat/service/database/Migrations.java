package io.meerkat.service.database;

import static java.util.Objects.requireNonNull;

import io.meerkat.host.CannotStartException;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;

/** Brings a database's schemas up to this release. */
final class Migrations {
    private Migrations() {}

    /**
     * Returns whether there is anything to apply. It changes nothing, and refuses a database from a later release. Every start
     * asks this, so it does without Flyway, which is slow to load.
     */
    static boolean arePending(DataSource database, List<Schema> schemas, Path file) throws IOException, SQLException {
        boolean pending = false;
        for (Schema schema : schemas) {
            int stored = storedVersion(database, schema);
            int latest = latestVersion(schema);
            if (stored > latest) {
                throw new CannotStartException(
                        "The database " + file + " was written by a later release of Meerkat: its " + schema.name()
                                + " tables have version " + stored + ".",
                        "Run that release or a later one, or set meerkat.data-dir to another folder.");
            }
            pending |= stored < latest;
        }
        return pending;
    }

    /** Returns 0 for a schema that the database does not have yet. */
    private static int storedVersion(DataSource database, Schema schema) throws SQLException {
        try (Connection connection = database.getConnection();
                Statement statement = connection.createStatement();
                ResultSet table = connection.getMetaData().getTables(null, null, historyOf(schema), null)) {
            if (!table.next()) {
                return 0;
            }
            try (ResultSet row =
                    statement.executeQuery("select max(cast(\"version\" as int)) from \"" + historyOf(schema) + "\"")) {
                row.next();
                return row.getInt(1);
            }
        }
    }

    /** A migration is a file with a whole number, such as {@code V2__history.sql}. */
    private static int latestVersion(Schema schema) throws IOException {
        return Stream.of(new PathMatchingResourcePatternResolver(Migrations.class.getClassLoader())
                        .getResources("classpath:db/" + schema.name() + "/V*__*.sql"))
                .map(migration -> requireNonNull(migration.getFilename()))
                .mapToInt(name -> Integer.parseInt(name.substring(1, name.indexOf('_'))))
                .max()
                .orElseThrow();
    }

    private static String historyOf(Schema schema) {
        return schema.name() + "_schema_history";
    }

    static void apply(DataSource database, List<Schema> schemas) {
        schemas.forEach(schema -> flyway(database, schema).migrate());
    }

    private static Flyway flyway(DataSource database, Schema schema) {
        return Flyway.configure(Migrations.class.getClassLoader())
                .dataSource(database)
                .locations("classpath:db/" + schema.name())
                .failOnMissingLocations(true)
                .table(historyOf(schema))
                // Another service's tables may be there already, and are no reason to skip this one's first migration.
                .baselineOnMigrate(true)
                .baselineVersion("0")
                .load();
    }
}
