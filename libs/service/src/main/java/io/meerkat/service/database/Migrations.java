package io.meerkat.service.database;

import io.meerkat.host.CannotStartException;
import java.nio.file.Path;
import java.util.List;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.MigrationInfo;
import org.flywaydb.core.api.MigrationState;

/** Brings a database's schemas up to this release. */
final class Migrations {
    private Migrations() {}

    /** Returns whether there is anything to apply. It changes nothing, and refuses a database from a later release. */
    static boolean arePending(DataSource database, List<Schema> schemas, Path file) {
        boolean pending = false;
        for (Schema schema : schemas) {
            for (MigrationInfo migration : flyway(database, schema).info().all()) {
                MigrationState state = migration.getState();
                if (state == MigrationState.FUTURE_SUCCESS || state == MigrationState.FUTURE_FAILED) {
                    throw new CannotStartException(
                            "The database " + file + " was written by a later release of Meerkat: its " + schema.name()
                                    + " tables have version " + migration.getVersion() + ".",
                            "Run that release or a later one, or set meerkat.data-dir to another folder.");
                }
                pending |= state == MigrationState.PENDING;
            }
        }
        return pending;
    }

    static void apply(DataSource database, List<Schema> schemas) {
        schemas.forEach(schema -> flyway(database, schema).migrate());
    }

    private static Flyway flyway(DataSource database, Schema schema) {
        return Flyway.configure(Migrations.class.getClassLoader())
                .dataSource(database)
                .locations("classpath:db/" + schema.name())
                .failOnMissingLocations(true)
                .table(schema.name() + "_schema_history")
                // Another service's tables may be there already, and are no reason to skip this one's first migration.
                .baselineOnMigrate(true)
                .baselineVersion("0")
                .load();
    }
}
