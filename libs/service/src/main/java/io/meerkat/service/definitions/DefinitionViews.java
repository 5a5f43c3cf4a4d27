package io.meerkat.service.definitions;

import io.meerkat.model.definition.Kind;
import io.meerkat.replication.definitions.Definitions;
import io.meerkat.replication.following.Bookmarks;
import io.meerkat.replication.following.Followers;
import io.meerkat.replication.following.Publisher;
import io.meerkat.service.database.Database;
import io.meerkat.service.database.Tables;
import io.meerkat.service.recovery.RebuildReport;
import io.meerkat.service.settings.Settings;
import java.nio.file.Path;
import java.util.Set;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * Opens a service's {@link Definitions}. Each service has one, as a bean that it injects by its qualifier:
 *
 * <pre>{@code
 * @Bean
 * Definitions clusteringDefinitions(DefinitionViews views) {
 *     return views.open("clustering", Kind.MODEL, Kind.INPUT);
 * }
 * }</pre>
 */
public final class DefinitionViews {
    private final Database database;
    private final Bookmarks bookmarks;

    private final JdbcClient jdbc;
    private final Tables tables;
    private final Publisher publisher;
    private final Followers followers;
    private final RebuildReport rebuild;
    private final Path copies;

    DefinitionViews(
            Database database,
            Bookmarks bookmarks,
            JdbcClient jdbc,
            Tables tables,
            Publisher publisher,
            Followers followers,
            RebuildReport rebuild,
            Settings settings) {
        this.jdbc = jdbc;
        this.tables = tables;
        this.database = database;
        this.bookmarks = bookmarks;

        this.publisher = publisher;
        this.followers = followers;
        this.rebuild = rebuild;
        this.copies = settings.dataDir().resolve("definitions");
    }

    /** The view holds what was stored as soon as this returns, and follows the log once the application starts. */
    public Definitions open(String service, Kind... kinds) {
        var store = new StoredDefinitions(service, database, bookmarks, jdbc, tables);
        var backup = new DefinitionBackup(service, store, copies, followers.host());
        boolean hasCopy = backup.restoreIfAhead();
        var definitions = new Definitions(store, Set.of(kinds), publisher, followers);
        definitions.onChange(applied -> backup.changed());
        followers.runBeside(backup.worker());
        followers.runAround(() -> {}, backup::finish);
        if (!hasCopy) {
            rebuild.mayLose(
                    definitions.follower(), "older definitions of the " + service + ", which must be applied again");
        }
        return definitions;
    }
}
