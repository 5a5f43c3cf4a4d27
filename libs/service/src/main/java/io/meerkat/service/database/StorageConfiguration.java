package io.meerkat.service.database;

import io.meerkat.service.settings.Settings;
import java.util.List;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** The process has one database, which is migrated before any other bean can reach it. */
@Configuration(proxyBeanMethods = false)
@Import({Database.class, Reopening.class, Bookmarks.class, Tables.class})
public class StorageConfiguration {

    @Bean
    DatabaseFile databaseFile(Settings settings) {
        return DatabaseFile.in(settings.dataDir());
    }

    @Bean
    ConnectionPool dataSource(DatabaseFile file, List<Schema> schemas) {
        return file.open(schemas);
    }
}
